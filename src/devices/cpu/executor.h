#pragma once

#include <atomic>

#include "devices/cpu/parallel_loop.h"
#include "devices/cpu/worker_pool.h"
#include "runtime/event.h"
#include "support/arch/cache_line.h"

namespace claro::cpu {

/// Runs ready commands, each on whichever thread claims it first: a worker, or a thread that is waiting for it.
class Executor final : private WorkerPool::Source {
 public:
  /// `processors` is as for WorkerPool. Without `admits_guests`, only the workers run commands.
  Executor(unsigned threads, const cpu_set_t* processors, bool admits_guests)
      : pool_(*this, threads, processors), board_(pool_), admits_guests_(admits_guests) {}

  // As in runtime::Device.
  static void finalize(runtime::Recording& recording);
  void submit(runtime::Command& command, bool awaited) noexcept;
  void flush() noexcept;
  bool assist(runtime::Command& command) noexcept;

  /// For work that belongs to no command.
  CommandThread guest_thread() { return {board_, board_.guest(), this}; }

 private:
  bool work(unsigned worker) noexcept override;
  [[nodiscard]] bool has_work() const noexcept override { return has_ready_ || board_.has_room(); }

  /// Takes `wanted` off the ready list, or the oldest if it is null. Returns null if there is no such command.
  runtime::Command* claim(runtime::Command* wanted);
  void execute(runtime::Command& command, unsigned home);

  /// Runs `command`, or a share of it, on the calling thread. False if there was no chance to.
  bool take_part(runtime::Command& command);

  WorkerPool pool_;
  LoopBoard board_;
  bool admits_guests_;
  alignas(arch::kCacheLineBytes) SpinLock lock_;
  IntrusiveList<runtime::Command, &runtime::Command::device_link> ready_;
  std::atomic<bool> has_ready_ = false;
};

}  // namespace claro::cpu
