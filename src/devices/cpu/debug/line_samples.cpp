#include "devices/cpu/debug/line_samples.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "abi/debugging.h"
#include "support/arch/signal_context.h"
#include "support/cancellation.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cpu {
namespace {

/// What was left of the period when this thread's last launch ended, so that short launches get their share.
constinit thread_local timespec until_next_sample{};

void take_sample(int, siginfo_t* info, void* context) {
  // After an overrun the thread has been waiting for a processor.
  if (info->si_code == SI_TIMER && info->si_overrun == 0)
    static_cast<const LineCounts*>(info->si_value.sival_ptr)->add(arch::interrupted_at(context));
}

/// The highest real-time signal that the host does not use, or 0. SIGPROF may belong to a profiler of the host.
int claim_signal() {
  for (int signal = SIGRTMAX; signal >= SIGRTMIN; --signal) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_sigaction = take_sample;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK;
    if (sigaction(signal, &action, nullptr) == 0) return signal;
  }
  return 0;
}

/// Returns whether it was blocked before.
bool change_mask(int how, int signal) {
  sigset_t only, before;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(how, &only, &before);
  return sigismember(&before, signal) == 1;
}

}  // namespace

std::unique_ptr<LineCounts> LineCounts::open(const std::string& kernel, const abi::LineTable& lines,
                                             std::span<const std::byte> image) {
  const DeferCancellation deferred;
  const std::optional<std::string> run = settings::kRunFolder.get();
  const std::string folder = cat(run.value_or(""), '/', abi::kLinesFolder);
  if (!run || access(folder.c_str(), W_OK) != 0) return nullptr;
  // Processes that run the same code share its counts.
  const Bytes table = encode(abi::SampledCode{kernel, lines});
  const std::string path = cat(folder, '/', digest_of(table).hex());
  if (access(path.c_str(), F_OK) != 0 && !replace_file(path, table)) return nullptr;
  const size_t bytes = lines.rows.size() * sizeof(uint64_t);
  const FileDescriptor file(::open(cat(path, abi::kCountsSuffix).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  // Real blocks, since a full disk would otherwise show as SIGBUS.
  if (!file || posix_fallocate(file.get(), 0, bytes) != 0) return nullptr;
  void* counts = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  return counts == MAP_FAILED ? nullptr : std::make_unique<LineCounts>(lines, image, static_cast<uint64_t*>(counts));
}

LineCounts::LineCounts(const abi::LineTable& lines, std::span<const std::byte> image, uint64_t* mapped_counts)
    : image_(image), counts_(mapped_counts) {
  starts_.reserve(lines.rows.size());
  for (const abi::LineTable::Row& row : lines.rows) starts_.push_back(row.start);
}

LineCounts::~LineCounts() { munmap(counts_, starts_.size() * sizeof(uint64_t)); }

void LineCounts::add(uintptr_t address) const noexcept {
  const uint64_t offset = address - reinterpret_cast<uintptr_t>(image_.data());
  const size_t rows_so_far = std::ranges::upper_bound(starts_, offset) - starts_.begin();
  if (offset < image_.size() && rows_so_far > 0)
    std::atomic_ref(counts_[rows_so_far - 1]).fetch_add(1, std::memory_order_relaxed);
}

void Sampling::start(LineCounts& counts) {
  static const int signal = claim_signal();
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = signal;
  event.sigev_value.sival_ptr = &counts;
  event._sigev_un._tid = gettid();
  // A timer of the thread's own processor time would fire only at the system's ticks.
  if (signal == 0 || timer_create(CLOCK_MONOTONIC, &event, &timer_) != 0) return;
  signal_ = signal;
  was_blocked_ = change_mask(SIG_UNBLOCK, signal);
  constexpr timespec kPeriod{0, abi::kSamplePeriod.count()};
  const itimerspec times{kPeriod, until_next_sample.tv_nsec != 0 ? until_next_sample : kPeriod};
  timer_settime(timer_, 0, &times, nullptr);
}

void Sampling::stop() {
  if (itimerspec left{}; timer_gettime(timer_, &left) == 0) until_next_sample = left.it_value;
  timer_delete(timer_);
  if (was_blocked_) change_mask(SIG_BLOCK, signal_);
}

}  // namespace claro::cpu
