#include "layer/order/waits.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <thread>

#include "layer/order/tracker.h"
#include "layer/report/locate.h"
#include "layer/report/supervisor.h"
#include "support/text.h"
#include "support/threads.h"

namespace claro::layer {
namespace {

constexpr std::chrono::milliseconds kTick{50};
/// In ticks: how long a call waits before it is told of, and how long a poll counts and the thread stays.
constexpr uint32_t kPatience = 2, kMemory = 30;
constexpr size_t kMostPolled = 4096, kStepsAtEachEnd = 3;

int32_t this_thread_id() {
  static constinit thread_local int32_t id = 0;
  static constinit thread_local uint32_t depth = 0;
  if (id == 0 || std::exchange(depth, fork_depth()) != fork_depth()) id = gettid();
  return id;
}

struct Step {
  std::string what, kernel;
  CallSite site;

  bool operator==(const Step&) const = default;
};

/// A Wait whose sites have not been located.
struct Stuck {
  const CallInfo* call;
  CallSite site;
  int32_t thread;
  std::vector<Step> chain;

  bool operator==(const Stuck&) const = default;
};

/// One that a user event holds back will never end by itself, so it comes first.
const Command* likeliest_obstacle(const std::vector<CommandRef>& commands) {
  const Command* found = nullptr;
  for (const CommandRef& command : commands)
    if (!command->has_finished && (!found || (found->is_placed && !command->is_placed))) found = command.get();
  return found;
}

Step describe(const Command& command, bool is_last) {
  if (command.role == Command::Role::user_event)
    return {"a user event that nobody has set, made", "", command.origin.site};
  const KernelFacts* kernel = command.effects.kernel.get();
  const char* state = !is_last                       ? ","
                      : !command.event               ? ", which may not have finished,"
                      : command.status == CL_RUNNING ? ", which is running,"
                                                     : ", which has not finished,";
  return {cat(command_name(command.origin, kernel), state, " enqueued"), kernel ? kernel->name() : "",
          command.origin.site};
}

std::vector<Step> chain_from(const std::vector<CommandRef>& awaited) {
  std::vector<const Command*> path;
  for (const Command* next = likeliest_obstacle(awaited); next; next = likeliest_obstacle(next->before))
    path.push_back(next);
  std::vector<Step> chain;
  for (size_t index = 0; index < path.size(); ++index) {
    if (index == kStepsAtEachEnd && path.size() > 2 * kStepsAtEachEnd + 1) {
      chain.push_back({counted(path.size() - 2 * kStepsAtEachEnd, "more command")});
      index = path.size() - kStepsAtEachEnd;
    }
    chain.push_back(describe(*path[index], index + 1 == path.size()));
  }
  return chain;
}

}  // namespace

/// A thread that exists only while the program waits now and then. The tracker's lock guards its lists.
class WaitWatcher {
 public:
  struct Poll {
    Origin call;
    CommandRef command;
    int32_t thread = 0;
    uint32_t ticks = 0, ticks_since_last = 0;
    bool is_repeated = false;
  };

  static WaitWatcher& instance() {
    static WaitWatcher& only = *new WaitWatcher;
    return only;
  }

  /// Call it under the lock.
  void wake() {
    idle_ticks_ = 0;
    if (is_running) return;
    // Registered after the driver has started, so that it runs before the driver's own exit handlers.
    [[maybe_unused]] static const int once = std::atexit([] {
      instance().is_exiting_ = true;
      const std::scoped_lock lock(instance().polling_);
    });
    is_running = start_thread("claro-waits", [this] { run(); });
  }

  /// Tells of the calls that have waited long enough, unless that is no news.
  void publish() {
    const std::scoped_lock lock(publishing_);
    std::vector<Stuck> stuck;
    track([&](Tracker&, Outbox&) { stuck = find_stuck(); });
    if (stuck == told_) return;
    on_the_side([&] {
      Waits news;
      for (const Stuck& each : stuck) {
        Wait& wait = news.all.emplace_back(std::string(each.call->name), each.thread, locate(each.site));
        for (const Step& step : each.chain) wait.chain.push_back({step.what, step.kernel, locate(step.site)});
      }
      tell_supervisor(std::move(news));
      told_ = std::move(stuck);
    });
  }

  IntrusiveList<Waiting, &Waiting::link_> waiting;
  Poll poll;
  bool is_running = false;

 private:
  [[nodiscard]] std::vector<Stuck> find_stuck() const {
    std::vector<Stuck> stuck;
    for (const Waiting* each = waiting.front(); each; each = waiting.next(*each))
      if (each->ticks_ >= kPatience)
        stuck.push_back({each->call_.call, each->call_.site, each->thread_, chain_from(each->awaited_)});
    if (is_polling() && !poll.command->has_finished)
      stuck.push_back({poll.call.call, poll.call.site, poll.thread, chain_from({poll.command})});
    return stuck;
  }

  [[nodiscard]] bool is_polling() const { return poll.command && poll.is_repeated && poll.ticks >= kPatience; }

  void run() {
    for (bool goes_on = true, was_overdue = false; goes_on && !is_exiting_;) {
      std::this_thread::sleep_for(kTick);
      bool is_overdue = false;
      track([&](Tracker&, Outbox&) {
        for (Waiting* each = waiting.front(); each; each = waiting.next(*each))
          is_overdue |= ++each->ticks_ >= kPatience;
        ++poll.ticks;
        if (++poll.ticks_since_last > kMemory || (poll.command && poll.command->has_finished)) poll = {};
        is_overdue |= is_polling();
        if (!waiting.empty() || poll.command) idle_ticks_ = 0;
        goes_on = is_running = ++idle_ticks_ < kMemory;
      });
      if (std::exchange(was_overdue, is_overdue) != is_overdue) publish();  // first, in case the driver never answers
      if (!is_overdue) continue;
      if (const std::scoped_lock lock(polling_); !is_exiting_) poll_commands(nullptr, kMostPolled);
      publish();
    }
  }

  ForkResetMutex publishing_, polling_;
  std::vector<Stuck> told_;
  uint32_t idle_ticks_ = 0;
  std::atomic<bool> is_exiting_ = false;
};

Waiting::Waiting(const Origin& call, std::vector<CommandRef> awaited) noexcept
    : call_(call), awaited_(std::move(awaited)), thread_(this_thread_id()) {
  track([&](Tracker& tracker, Outbox& outbox) {
    WaitWatcher::instance().waiting.push_back(*this);
    is_linked_ = true;
    WaitWatcher::instance().wake();
    tracker.transfers.check_before_wait(outbox);
  });
}

Waiting::~Waiting() {
  if (!is_linked_) return;
  track([&](Tracker&, Outbox&) { WaitWatcher::instance().waiting.remove(*this); });
  if (ticks_ >= kPatience) WaitWatcher::instance().publish();
}

void note_poll(const Origin& call, const CommandRef& command) noexcept {
  track([&](Tracker&, Outbox&) {
    WaitWatcher& watcher = WaitWatcher::instance();
    if (watcher.poll.command && !watcher.poll.command->has_finished && watcher.poll.ticks_since_last < kPatience &&
        watcher.poll.command != command)
      return;  // of several that are polled in turn, one will do
    if (watcher.poll.command != command) {
      watcher.poll = {call, command, this_thread_id()};
      return;
    }
    watcher.poll.is_repeated = true;
    watcher.poll.ticks_since_last = 0;
    watcher.wake();
  });
}

void forget_waits_in_child() {
  WaitWatcher::instance().waiting = {};
  WaitWatcher::instance().is_running = false;
}

}  // namespace claro::layer
