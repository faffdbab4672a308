#pragma once

#include <sched.h>

#include <atomic>

#include "support/arch/cache_line.h"
#include "support/waiting.h"

namespace claro::cpu {

/// Threads that look for work, spin briefly when there is none, and then sleep. Each is started when first needed.
///
/// Waking a thread costs more than a small launch, and the thread that posts one usually comes back to run it itself.
/// So while work keeps coming, one sleeper keeps watch: it wakes on a timer to pick up whatever was left.
class WorkerPool {
 public:
  class Source {
   public:
    /// Does one piece of work. False if there was none.
    virtual bool work(unsigned worker) noexcept = 0;
    [[nodiscard]] virtual bool has_work() const noexcept = 0;

   protected:
    ~Source() = default;
  };

  /// The pool and `source` must never be destroyed: the threads run until the process ends.
  /// They run on `processors`, or on those of the process if that is null.
  WorkerPool(Source& source, unsigned size, const cpu_set_t* processors = nullptr)
      : source_(source), size_(size), processors_(processors) {}

  /// Whether the calling thread belongs to any pool.
  [[nodiscard]] static bool is_worker();

  [[nodiscard]] unsigned size() const { return size_; }
  /// False if no thread is running or can be started.
  [[nodiscard]] bool has_threads() const { return started_ > 0; }

  // Each is called after the source has published work with a sequentially consistent store.
  /// Some worker will look within a millisecond.
  void notify_eventually() noexcept;
  /// Some worker will look within the time that a wake-up takes.
  void notify_soon() noexcept;
  /// Some worker will look as soon as it can.
  void notify_now() noexcept;
  /// Asks `workers` workers to look at once.
  void recruit(unsigned workers) noexcept;

 private:
  void start_thread() noexcept;
  [[noreturn]] void serve() noexcept;
  bool spin(int32_t seen);
  void sleep(int32_t seen);

  Source& source_;
  const unsigned size_;
  const cpu_set_t* const processors_;
  alignas(arch::kCacheLineBytes) FutexWord epoch_ = 0;  ///< changes to call the idle workers
  alignas(arch::kCacheLineBytes) std::atomic<unsigned> spinning_ = 0;
  std::atomic<unsigned> sleeping_ = 0;
  std::atomic<bool> watching_ = false;
  std::atomic<bool> summoned_ = false;  ///< a worker is on its way, so a burst of posts need wake no more
  std::atomic<int> watches_left_ = 0;
  std::atomic<unsigned> wanted_ = 0, started_ = 0, next_index_ = 0;
};

}  // namespace claro::cpu
