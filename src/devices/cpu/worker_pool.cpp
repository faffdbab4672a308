#include "devices/cpu/worker_pool.h"

#include <algorithm>

#include "devices/cpu/stack_use.h"
#include "support/threads.h"

namespace claro::cpu {
namespace {

constexpr std::chrono::microseconds kWatchPeriod{500};
/// The watch ends after this many periods without new work, so an idle process has no timer running.
constexpr int kWatches = 40;

constinit thread_local bool this_thread_serves = false;

}  // namespace

bool WorkerPool::is_worker() { return this_thread_serves; }

void WorkerPool::notify_eventually() noexcept {
  if (watches_left_.load(std::memory_order_relaxed) != kWatches)
    watches_left_.store(kWatches, std::memory_order_relaxed);
  if (!watching_) notify_soon();
}

void WorkerPool::notify_soon() noexcept {
  if (spinning_ == 0) notify_now();  // a spinner looks once more before it sleeps
}

void WorkerPool::notify_now() noexcept {
  if (!summoned_ && !summoned_.exchange(true)) recruit(1);
}

void WorkerPool::recruit(unsigned workers) noexcept {
  const unsigned spinning = spinning_;
  ++epoch_;
  if (workers <= spinning) return;
  const unsigned missing = workers - spinning, sleeping = sleeping_;
  if (sleeping > 0) futex_wake(epoch_, missing);
  if (missing <= sleeping || started_ == size_) return;
  wanted_ = std::min(size_, started_ + missing - sleeping);
  if (next_index_ == started_) start_thread();  // or else one that is just starting will
}

void WorkerPool::start_thread() noexcept {
  unsigned started = started_;
  do {
    if (started >= wanted_) return;
  } while (!started_.compare_exchange_weak(started, started + 1));

  if (claro::start_thread("claro-worker", [this] { serve(); }, kWorkerStackBytes)) return;
  --started_;
  summoned_ = false;
}

void WorkerPool::serve() noexcept {
  this_thread_serves = true;
  const unsigned index = next_index_++;
  if (processors_) sched_setaffinity(0, sizeof *processors_, processors_);
  start_thread();  // new threads start the rest, so that whoever wanted them can get on with the work
  start_thread();

  const bool may_spin = index + 1 < size_;  // one processor is left to the application's thread
  for (bool warm = false;;) {
    if (summoned_) summoned_ = false;
    const int32_t seen = epoch_;
    if (source_.work(index)) {
      warm = true;
    } else if (!(warm && may_spin && spin(seen))) {
      sleep(seen);
      warm = epoch_ != seen;  // called too late for this work, it may be in time for the next
    }
  }
}

bool WorkerPool::spin(int32_t seen) {
  ++spinning_;
  const bool called = spin_until([&] { return epoch_.load(std::memory_order_relaxed) != seen; });
  --spinning_;
  return called;
}

void WorkerPool::sleep(int32_t seen) {
  const bool keeps_watch = watches_left_ > 0 && !watching_.exchange(true);
  ++sleeping_;
  if (!source_.has_work() && !summoned_)
    futex_wait(epoch_, seen, keeps_watch ? std::optional(kWatchPeriod) : std::nullopt);
  --sleeping_;
  if (!keeps_watch) return;
  --watches_left_;
  watching_ = false;
}

}  // namespace claro::cpu
