#include "layer/order/watchpoints.h"

#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "support/arithmetic.h"
#include "support/files.h"
#include "support/pages.h"

namespace claro::layer {
namespace {

constexpr int kTrapOfPerf = 6;  // TRAP_PERF, which glibc does not name yet
constexpr uint64_t kWordBytes = 8;
/// Tells the layer's signals from those of the program's own perf events.
constexpr uint64_t kSignature = 0x636c61726f;

/// What Linux puts after `si_addr` for TRAP_PERF.
struct PerfDetails {
  uint64_t signature;
  uint32_t type, is_late;  ///< late if the signal was blocked at the time
};

PerfDetails details_of(const siginfo_t& info) {
  PerfDetails details{};
  std::memcpy(&details, &info.si_addr + 1, sizeof details);
  return details;
}

/// The largest aligned word within `row` that holds `address`.
Region word_at(uint64_t address, const Region& row) {
  for (uint64_t bytes = kWordBytes;; bytes /= 2)
    if (const Region word = Region::line(round_down(address, bytes), bytes); row.covers(word)) return word;
}

}  // namespace

bool is_debugged() {
  const FileDescriptor file(open("/proc/self/status", O_RDONLY | O_CLOEXEC));
  std::string status(kPageBytes, '\0');
  return read(file.get(), status.data(), status.size()) > 0 && status.find("TracerPid:\t0\n") == std::string::npos;
}

std::vector<Region> words_to_watch(const Region& addresses, uint32_t turn) {
  const auto row = [&](uint64_t index) { return Region::line(addresses.row_start(index), addresses.row_bytes); };
  std::vector<Region> words;
  for (uint64_t at = addresses.start; at < row(0).end() && words.size() <= kWatchpointsOfThread;
       at = words.back().end())
    words.push_back(word_at(at, row(0)));
  if (addresses.is_line() && words.size() <= kWatchpointsOfThread) return words;

  words.resize(1);
  const Region middle = row(addresses.row_count() / 2);
  for (const Region& word : {word_at(middle.start + middle.row_bytes / 2, middle),
                             word_at(addresses.end() - 1, row(addresses.row_count() - 1)),
                             word_at(addresses.start + (turn + 1) * kWordBytes % addresses.row_bytes, row(0))})
    if (std::ranges::count(words, word) == 0) words.push_back(word);
  return words;
}

void* open_watchpoint(const Region& word) {
  perf_event_attr wanted{};
  wanted.type = PERF_TYPE_BREAKPOINT;
  wanted.size = sizeof wanted;
  wanted.bp_type = HW_BREAKPOINT_RW;
  wanted.bp_addr = word.start;
  wanted.bp_len = word.row_bytes;
  wanted.sample_period = 1;
  wanted.sig_data = kSignature;
  wanted.exclude_kernel = wanted.exclude_hv = wanted.sigtrap = wanted.remove_on_exec = 1;
  const FileDescriptor event(syscall(SYS_perf_event_open, &wanted, 0, -1, -1, PERF_FLAG_FD_CLOEXEC));
  void* mapping = event ? mmap(nullptr, kPageBytes, PROT_READ, MAP_SHARED, event.get(), 0) : MAP_FAILED;
  return mapping == MAP_FAILED ? nullptr : mapping;
}

void close_watchpoint(void* mapping) { munmap(mapping, kPageBytes); }

bool is_from_watchpoint(const siginfo_t& info) {
  return info.si_code == kTrapOfPerf && details_of(info).signature == kSignature;
}

bool was_held_up(const siginfo_t& info) { return details_of(info).is_late != 0; }

}  // namespace claro::layer
