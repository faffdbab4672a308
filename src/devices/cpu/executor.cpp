#include "devices/cpu/executor.h"

#include "devices/cpu/kernel.h"
#include "devices/cpu/run_family.h"
#include "devices/cpu/run_launch.h"
#include "devices/cpu/stack_use.h"
#include "devices/cpu/transfers.h"
#include "runtime/queue.h"
#include "runtime/residency.h"
#include "runtime/shadow_updates.h"
#include "support/lasting_text.h"

namespace claro::cpu {
namespace {

using runtime::Command;

/// Work below these is not worth a wake-up, unless the application flushes.
constexpr uint64_t kSmallBytes = 256 * kKiB, kSmallItems = 16 * kKiB;
constexpr float kSmallNanoseconds = 20'000;

bool is_small(const runtime::Work& work) {
  if (const auto* launch = std::get_if<runtime::Launch>(&work)) {
    // Its size says nothing of its children's, or of its compilation.
    if (launch->nesting || !launch->binding.code) return false;
    const uint64_t items = volume(launch->range.global);
    const float each = static_cast<const Code*>(launch->binding.code)->item_nanoseconds.load(std::memory_order_relaxed);
    return each > 0 ? each * static_cast<float>(items) < kSmallNanoseconds : items < kSmallItems;
  }
  if (const auto* copy = std::get_if<runtime::Copy>(&work)) return volume(copy->region) < kSmallBytes;
  if (const auto* fill = std::get_if<runtime::Fill>(&work)) return volume(fill->region) < kSmallBytes;
  return !std::holds_alternative<runtime::Replay>(work);
}

uint32_t stack_bytes_of(const runtime::Work& work) {
  if (const auto* replay = std::get_if<runtime::Replay>(&work)) {
    uint32_t most = 0;
    for (const runtime::Work& step : replay->recording->steps) most = std::max(most, stack_bytes_of(step));
    return most;
  }
  const auto* launch = std::get_if<runtime::Launch>(&work);
  if (!launch) return 0;
  if (launch->nesting || !launch->binding.code) return UINT32_MAX;  // its code, or its children's, is not made yet
  return std::min<uint64_t>(static_cast<const Code*>(launch->binding.code)->stack_bytes(), UINT32_MAX);
}

/// Tells the launch's series that it gets no time for this binding, and runs `code` instead.
void bind_untimed(runtime::Launch& launch, runtime::LoadedCode* code) {
  if (launch.binding.is_timed) launch.series->report(launch.binding, 0, 1);
  launch.binding = {code};
}

/// A thread of the host has taken the launch for the stack that its code needed when it was enqueued.
void bind(runtime::Launch& launch) {
  runtime::LoadedCode* known = launch.binding.code;
  static_cast<Kernel*>(launch.kernel)->bind(launch);
  if (!known || launch.binding.code == known || WorkerPool::is_worker() ||
      fits_host_stack(static_cast<Code*>(launch.binding.code)->stack_bytes()))
    return;
  bind_untimed(launch, known);
}

/// Tells a launch's series how long it took.
class LaunchTimer {
 public:
  explicit LaunchTimer(const runtime::Launch& launch)
      : launch_(launch.binding.is_timed ? &launch : nullptr), start_(launch_ ? Clock::now() : Clock::time_point()) {}
  LaunchTimer(const LaunchTimer&) = delete;
  ~LaunchTimer() {
    if (!launch_) return;
    const std::chrono::duration<double, std::nano> taken = Clock::now() - start_;
    launch_->series->report(launch_->binding, taken.count(), volume(launch_->range.global));
  }

 private:
  const runtime::Launch* launch_;
  Clock::time_point start_;
};

struct Performer {
  Command& command;
  CommandThread caller;

  [[nodiscard]] std::byte* address_of(const runtime::Buffer& buffer) const {
    return reinterpret_cast<std::byte*>(buffer.address_on(command.queue().device()));
  }
  template <class Byte>
  [[nodiscard]] Pitched<Byte> locate(const runtime::MemoryBox& place) const {
    return {(place.buffer ? address_of(*place.buffer) : place.host) + place.offset, place.row_pitch, place.slice_pitch};
  }

  void note(const runtime::Work& work) const {
    if (abi::checks_in_force() != abi::Checks::none)
      runtime::update_shadows(work, command.context(), command.queue().device());
  }

  void operator()(const runtime::Launch& work) const {
    const LaunchTimer timer(work);
    if (!work.nesting) {
      PrintfBuffer printed;
      run_launch(caller, view_of(work), printed);
    } else if (const char* fault = run_family(caller, work, command)) {
      throw runtime::DeviceError(fault);
    }
  }
  void operator()(const runtime::Replay& work) const {
    for (const runtime::Work& step : work.recording->steps) {
      note(step);
      if (const auto* recorded = std::get_if<runtime::Launch>(&step)) {
        runtime::Launch launch = *recorded;  // other replays may be running it with other code
        bind(launch);
        (*this)(launch);
      } else {
        std::visit(*this, step);
      }
    }
    command.end_own_work();
  }
  void operator()(const runtime::Copy& work) const {
    copy(caller, locate<const std::byte>(work.from), locate<std::byte>(work.to), work.region);
  }
  void operator()(const runtime::Fill& work) const {
    fill(caller, locate<std::byte>(work.target), work.region, {work.pattern.data(), work.pattern_bytes});
  }
  void operator()(const runtime::HostCall& work) const { work.function(); }
  // Buffers are host memory, so these have only to keep their place in the order.
  void operator()(const runtime::Map&) const {}
  void operator()(const runtime::Unmap&) const {}
  void operator()(const runtime::Migrate&) const {}
  void operator()(const runtime::NoWork&) const {}
};

}  // namespace

void Executor::finalize(runtime::Recording& recording) {
  for (runtime::Work& step : recording.steps) {
    auto* launch = std::get_if<runtime::Launch>(&step);
    if (!launch || launch->binding.code) continue;
    static_cast<Kernel*>(launch->kernel)->bind(*launch);
    bind_untimed(*launch, launch->binding.code);
  }
}

void Executor::submit(Command& command, bool awaited) noexcept {
  const bool can_wait = is_small(command.work) && !command.has_callbacks() && runtime::has_buffers_at_hand(command);
  command.stack_bytes.store(stack_bytes_of(command.work), std::memory_order_relaxed);
  {
    const std::scoped_lock lock(lock_);
    ready_.push_back(command);
    command.listed_by_device.store(true, std::memory_order_relaxed);
    has_ready_ = true;
  }
  if (awaited) return;
  if (can_wait)
    pool_.notify_eventually();
  else
    pool_.notify_soon();
}

void Executor::flush() noexcept {
  if (has_ready_) pool_.notify_now();
}

Command* Executor::claim(Command* wanted) {
  if (!(wanted ? wanted->listed_by_device : has_ready_)) return nullptr;
  const std::scoped_lock lock(lock_);
  Command* command = wanted ? wanted : ready_.front();
  if (!command || !command->listed_by_device.load(std::memory_order_relaxed)) return nullptr;
  ready_.remove(*command);
  command->listed_by_device.store(false, std::memory_order_relaxed);
  has_ready_.store(!ready_.empty(), std::memory_order_relaxed);
  return command;
}

void Executor::execute(Command& command, unsigned home) {
  const CommandThread caller{board_, home, &command};
  const char* fault = nullptr;
  try {
    if (auto* launch = std::get_if<runtime::Launch>(&command.work)) bind(*launch);
    command.begin();
    runtime::gather_buffers(command);
    const Performer performer{command, caller};
    performer.note(command.work);
    std::visit(performer, command.work);
  } catch (const runtime::DeviceError& error) {
    fault = lasting(error.what());
  } catch (const std::bad_alloc&) {
    fault = "there was not enough memory for a kernel's private variables, its printf output or its children";
  }
  if (fault)
    command.fail(fault);
  else
    command.end();
}

bool Executor::work(unsigned worker) noexcept {
  if (board_.has_room()) {
    flush();  // the loop may be long, and this may be the worker that was to see to the ready commands
    if (board_.help(worker, nullptr)) return true;
  }
  Command* command = claim(nullptr);
  if (!command) return false;
  flush();
  execute(*command, worker);
  return true;
}

bool Executor::take_part(Command& command) {
  // Callbacks are left to the workers: the waiting thread may hold a lock that they take.
  const auto join_in = [&] {
    // A worker gets here from a callback that waits, and may be the only one.
    if (!fits_host_stack(command.stack_bytes.load(std::memory_order_relaxed)) && !WorkerPool::is_worker())
      return command.finished();
    if (command.has_callbacks() || !claim(&command)) return command.finished() || board_.help(board_.guest(), &command);
    execute(command, board_.guest());
    return true;
  };
  if (join_in()) return true;

  if (command.status() != CL_RUNNING) flush();
  bool took_part = false;
  spin_until([&] { return (took_part = join_in()) || board_.is_saturated(); });
  return took_part;
}

bool Executor::assist(Command& command) noexcept {
  if (admits_guests_ && take_part(command)) return true;

  flush();
  if (pool_.has_threads()) return false;
  // The system gives us no thread, so this one cannot sleep: it must run whatever becomes ready.
  if (!work(board_.guest())) futex_wait(FutexWord{}, 0, std::chrono::milliseconds(1));
  return true;
}

}  // namespace claro::cpu
