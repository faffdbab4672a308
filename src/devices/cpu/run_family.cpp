#include "devices/cpu/run_family.h"

#include "devices/cpu/kernel.h"
#include "devices/cpu/run_launch.h"
#include "devices/cpu/workspace.h"
#include "runtime/family.h"
#include "runtime/queue.h"
#include "support/arch/cache_line.h"
#include "support/lasting_text.h"

namespace claro::cpu {
namespace {

using runtime::Family;

/// A family that is done sooner than this wakes no thread for its small children.
constexpr std::chrono::microseconds kSoloTime{30};
/// An idle thread looks for a large child this often, since the start of one does not always wake it.
constexpr std::chrono::microseconds kNap{500};

/// Runs a family's descendants. Each thread works depth-first from a stack of its own, which keeps few children
/// pending, and a thread that runs out takes the older half of another's. A child with many work-groups is a loop on
/// the runner's own board, which idle threads join.
class DescendantRunner {
 public:
  DescendantRunner(Family& family, const runtime::Launch& root, WorkerPool& pool, Family::Ready first)
      : family_(family), root_(root), board_(pool), stacks_(pool.size()) {
    stacks_.front().size = first.size();
    stacks_.front().children = std::move(first);
  }

  /// Returns when the family is complete.
  void take_part(Share& share) noexcept {
    Member self{share, share.is_owners() ? 0 : ++joined_};
    if (self.place >= stacks_.size()) return;
    if (share.is_owners()) work_off_stack(self);
    while (busy_ > 0)
      if (!board_.help(self.place, nullptr) && !steal(self)) idle();
  }

 private:
  struct alignas(arch::kCacheLineBytes) Stack {
    SpinLock lock;
    Family::Ready children;
    std::atomic<size_t> size = 0;  ///< for a look without the lock
  };

  struct Member {
    Share& share;
    unsigned place;
    Family::Ready released;
    PrintfBuffer printed;
  };

  /// Only a stack's own thread adds to it, so nothing is left when no thread is busy.
  void work_off_stack(Member& self) {
    while (const std::optional<Family::Child> child = next_child(self)) {
      if (self.share.is_owners()) call_for_help(self.share);
      if (sleepers_.load(std::memory_order_relaxed) > 0 && stacks_[self.place].size > 0) wake_sleepers();
      family_.begin(*child);
      uint64_t number = 0;
      const abi::Outbox* outbox = family_.is_abandoned() ? nullptr : try_to_run(*child, self, number);
      family_.end(*child, outbox, self.released, number);
      if (outbox) Workspace::of_this_thread().trim_outbox(outbox->used);
    }
    stop_being_busy();
  }

  void stop_being_busy() {
    if (--busy_ == 0 && sleepers_ > 0) wake_sleepers();
  }

  /// Takes the newest child, and puts the others that the thread has just released on its stack.
  std::optional<Family::Child> next_child(Member& self) {
    Stack& stack = stacks_[self.place];
    if (self.released.size() == 1) return pop(self.released);
    const std::scoped_lock lock(stack.lock);
    try {
      if (stack.children.empty())
        stack.children.swap(self.released);
      else
        stack.children.insert(stack.children.end(), self.released.begin(), self.released.end());
      self.released.clear();
    } catch (const std::bad_alloc&) {
      return pop(self.released);  // this thread runs them all
    }
    const std::optional<Family::Child> child = pop(stack.children);
    stack.size.store(stack.children.size(), std::memory_order_relaxed);
    return child;
  }

  static std::optional<Family::Child> pop(Family::Ready& children) {
    if (children.empty()) return std::nullopt;
    const Family::Child child = children.back();
    children.pop_back();
    return child;
  }

  void call_for_help(Share& share) {
    share.next();  // posts the runner, if the board was taken before
    if (called_ || stacks_.front().size == 0 || Clock::now() - start_ < kSoloTime) return;
    called_ = true;
    board_.pool().recruit(stacks_.size() - 1);
  }

  /// Returns the child's outbox, if it has one: what a child enqueued before it failed holds room in its queue too.
  /// An observed child gets a `number`.
  const abi::Outbox* try_to_run(Family::Child child, Member& self, uint64_t& number) noexcept {
    abi::Outbox* outbox = nullptr;
    try {
      runtime::NdRange range = child.range();
      const uint64_t items = volume(range.global);
      if (items == 0) return nullptr;
      Code& code = static_cast<Kernel&>(root_.module->block_kernel(child.launch().block)).prepare_child(range);
      LaunchView view{range, code, child.arguments(), child.launch().local_bytes, root_.program_variables};
      view.checking = root_.checking.get();
      view.is_child = true;
      if (code.kernel.uses_device_enqueue)
        view.outbox = outbox = &family_.open_outbox(Workspace::of_this_thread().outbox(family_.outbox_bytes()));
      if (sleepers_.load(std::memory_order_relaxed) > 0 && items > abi::kUsualMaxWidth &&
          choose_pace(items, code.item_nanoseconds, stacks_.size()).worth_sharing)
        wake_sleepers();
      if (root_.observed)
        number = run_observed(child, view, self);
      else
        run_launch({board_, self.place, nullptr}, view, self.printed);
    } catch (const std::bad_alloc&) {
      family_.abandon("there was not enough memory to run a block that a kernel enqueued");
    } catch (const std::exception& error) {
      family_.abandon(lasting(error.what()));
    }
    return outbox;
  }

  uint64_t run_observed(Family::Child child, LaunchView view, Member& self) {
    abi::ChildFacts facts{.started = runtime::timestamp()};
    std::ranges::copy(view.range.local, facts.launch.local_size);
    view.facts = &facts.launch;
    run_launch({board_, self.place, nullptr}, view, self.printed);
    facts.ended = runtime::timestamp();
    return family_.report(child, facts);
  }

  bool steal(Member& self) {
    for (size_t step = 1; step < stacks_.size(); ++step) {
      Stack& victim = stacks_[(self.place + step) % stacks_.size()];
      if (victim.size == 0) continue;
      ++busy_;
      try {
        const std::scoped_lock lock(victim.lock);
        const auto half = victim.children.begin() + (std::ssize(victim.children) + 1) / 2;
        self.released.assign(victim.children.begin(), half);
        victim.children.erase(victim.children.begin(), half);
        victim.size = victim.children.size();
      } catch (const std::bad_alloc&) {
        self.released.clear();  // they stay with their owner
      }
      work_off_stack(self);
      return true;
    }
    return false;
  }

  void idle() {
    const auto has_news = [this] {
      return busy_ == 0 || board_.has_room() ||
             std::ranges::any_of(stacks_, [](const Stack& stack) { return stack.size > 0; });
    };
    if (spin_until(has_news)) return;
    const int32_t seen = calls_;
    ++sleepers_;
    if (!has_news()) futex_wait(calls_, seen, kNap);
  }

  /// Clears the count, so that a burst of children makes one system call.
  void wake_sleepers() {
    sleepers_ = 0;
    ++calls_;
    futex_wake(calls_);
  }

  Family& family_;
  const runtime::Launch& root_;
  LoopBoard board_;
  std::vector<Stack> stacks_;
  const Clock::time_point start_ = Clock::now();
  bool called_ = false;
  alignas(arch::kCacheLineBytes) std::atomic<unsigned> busy_ = 1, joined_ = 0;
  alignas(arch::kCacheLineBytes) std::atomic<unsigned> sleepers_ = 0;
  FutexWord calls_ = 0;
};

}  // namespace

const char* run_family(const CommandThread& caller, const runtime::Launch& root, runtime::Command& command) {
  Family family(root, command.queue().device());
  Workspace& workspace = Workspace::of_this_thread();
  LaunchView view = view_of(root);
  view.outbox = &family.open_outbox(workspace.outbox(family.outbox_bytes()));
  PrintfBuffer printed;
  try {
    run_launch(caller, view, printed);
  } catch (const runtime::DeviceError& error) {
    family.abandon(lasting(error.what()));  // what it has enqueued must still leave its queue
  }
  command.end_own_work();

  Family::Ready first;
  family.end_root(*view.outbox, first);
  workspace.trim_outbox(view.outbox->used);
  if (!first.empty()) {
    DescendantRunner runner(family, root, caller.board.pool(), std::move(first));
    caller.share(caller.board.threads(), {.worth_sharing = false, .grain = 1},
                 [&](Share& share) { runner.take_part(share); });
  }
  return family.conclude();
}

}  // namespace claro::cpu
