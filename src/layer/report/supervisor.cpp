#include "layer/report/supervisor.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>

#include "support/cancellation.h"
#include "support/channel.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

constexpr std::chrono::seconds kPatience{60};

FileDescriptor open_folder() { return FileDescriptor(open(run_folder().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC)); }

/// Null if nobody listens.
Counters* counters() {
  static auto* const mapped = static_cast<Counters*>(map_run_file(kCountsFile, sizeof(Counters)));
  return mapped;
}

}  // namespace

std::optional<FindingId> tell_supervisor(decltype(Message::news) news) {
  const DeferCancellation deferred;
  const FileDescriptor folder = open_folder();
  if (!folder) return std::nullopt;
  const FileDescriptor line(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_un address = socket_address(folder);
  while (connect(line.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    if (errno != EINTR) return std::nullopt;
  const Deadline deadline = std::chrono::steady_clock::now() + kPatience;
  const Message message{getpid(), program_invocation_short_name, std::move(news)};
  if (!send_message(line.get(), encode(message), deadline)) return std::nullopt;
  return decode<FindingId>(receive_message(line.get(), deadline).value_or(""));
}

const std::string& run_folder() {
  static const auto& path = *new std::string(settings::kRunFolder.get().value_or(""));
  return path;
}

std::string run_file(std::string_view name) { return run_folder().empty() ? "" : cat(run_folder(), '/', name); }

void* map_run_file(const char* name, size_t bytes) noexcept try {
  const DeferCancellation deferred;
  const int programs_errno = errno;
  const FileDescriptor file(open(run_file(name).c_str(), O_RDWR | O_CLOEXEC));
  void* start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  errno = programs_errno;
  return start == MAP_FAILED ? nullptr : start;
} catch (const std::bad_alloc&) {
  return nullptr;
}

bool run_folder_has(const char* file) {
  const int programs_errno = errno;
  const bool is_there = faccessat(open_folder().get(), file, F_OK, 0) == 0;
  errno = programs_errno;
  return is_there;
}

void count_finding(FindingId id, const Finding& finding) {
  if (!counters() || id >= kMostFindings) return;
  std::atomic_ref(counters()->times[id]).fetch_add(finding.count, std::memory_order_relaxed);
  if (finding.kind != Kind::probe) return;
  std::atomic_ref(counters()->round_of_probe[id]) = std::atomic_ref(counters()->round).load();
  has_probed = true;
}

void end_round_of_probes() {
  if (has_probed.exchange(false)) ++std::atomic_ref(counters()->round);
}

void note_context() noexcept {
  if (counters()) std::atomic_ref(counters()->has_context) = 1;
}

void note_device_type(uint64_t type) noexcept {
  if (counters()) std::atomic_ref(counters()->device_types) |= type;
}

void notify(const std::string& text) {
  if (!tell_supervisor(Notice{text})) print_directly(text);
}

void print_directly(const std::string& text) {
  const DeferCancellation deferred;
  std::fprintf(stderr, "claro: %s\n", printable(text).c_str());
}

}  // namespace claro::layer
