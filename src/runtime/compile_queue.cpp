#include "runtime/compile_queue.h"

#include <pthread.h>

#include <algorithm>
#include <list>
#include <mutex>
#include <system_error>

#include "runtime/device.h"
#include "support/cancellation.h"
#include "support/channel.h"
#include "support/fork.h"
#include "support/threads.h"

namespace claro::runtime {
namespace {

using namespace std::chrono_literals;
using Stage = Compilation::Stage;
using Process = std::unique_ptr<ChildProcess>;
using Lock = std::unique_lock<ForkSafeMutex>;

/// Each may take gigabytes.
constexpr unsigned kMostCompilers = 8;
/// How long a compiler or a thread waits for another job.
constexpr auto kLinger = 250ms;
/// A launch that follows its kernel's creation at once says exactly what code it needs.
constexpr auto kDelayOfGuess = 2ms;
/// How often a waiting thread looks whether background work gets a processor.
constexpr auto kPatience = 8ms;
/// A host that keeps forking would otherwise keep starting the same work.
constexpr unsigned kMostAbandonments = 4;

constinit ForkSafeMutex mutex;
constinit std::atomic<unsigned> compilers = 1;

bool is_guess(Urgency urgency) { return urgency == Urgency::next || urgency == Urgency::possible; }

}  // namespace

struct Compilation::State {
  State(CompileSettings in_force, Work given) : work(std::move(given)), settings(std::move(in_force)) {}

  /// What was under way in the parent is not in a forked child.
  [[nodiscard]] Stage current_stage() const {
    const Stage seen = stage;
    return (seen == Stage::queued || seen == Stage::running) && depth != fork_depth() ? Stage::unwanted : seen;
  }

  const Work work;
  const CompileSettings settings;
  std::atomic<Stage> stage = Stage::unwanted;
  std::atomic<uint32_t> depth = 0;
  Urgency urgency = Urgency::possible;
  Clock::time_point due;
  Attempt* attempt = nullptr;
  unsigned abandonments = 0;
  Compiled result;
  std::exception_ptr failure;
};

/// One lock guards it and every compilation. A forked child gets a new one.
class CompileQueue {
 public:
  using State = Compilation::State;

  /// These need the lock.
  static CompileQueue& get() {
    if (!current || current->depth_ != fork_depth()) current = new CompileQueue;
    return *current;
  }

  void enter(Attempt& attempt) { attempts_.push_back(&attempt); }
  void leave(Attempt& attempt) {
    std::erase(attempts_, &attempt);
    announce();
  }

  void add(const std::shared_ptr<State>& state, Urgency urgency) {
    const Stage stage = state->current_stage();
    if (stage == Stage::done || stage == Stage::failed) return;
    if (stage != Stage::unwanted) urgency = std::min(urgency, state->urgency);
    if (stage == Stage::unwanted) waiting_.push_back(state);
    state->urgency = urgency;
    if (stage == Stage::running) return;
    state->due = Clock::now() + (urgency == Urgency::possible ? kDelayOfGuess : 0ms);
    state->depth = depth_;
    state->stage = Stage::queued;
    provide_thread();
  }

  void abandon(State& state) {
    if (state.current_stage() == Stage::running) abandon(*state.attempt);
    if (state.current_stage() == Stage::queued)
      waiting_.remove_if([&](const auto& each) { return each.get() == &state; });
    state.attempt = nullptr;
    if (state.stage == Stage::queued || state.stage == Stage::running) state.stage = Stage::unwanted;
  }

  void await(State& state, Lock& lock) {
    while (state.current_stage() == Stage::running && gets_on(state, lock)) {
    }
    if (state.stage == Stage::done) return;
    // Background work may have failed only for want of memory or time.
    if (state.stage != Stage::failed || state.urgency != Urgency::awaited) {
      abandon(state);
      state.urgency = Urgency::awaited;
      run(state, lock);
    }
    if (state.stage != Stage::failed) return;
    state.stage = Stage::unwanted;
    std::rethrow_exception(std::exchange(state.failure, nullptr));
  }

  /// Null if none is ready. One that has run on idle processors cannot get its priority back.
  Process take_compiler(bool for_guess) {
    const auto found = std::ranges::find(spares_, for_guess, &Spare::is_for_guesses);
    if (found == spares_.end()) return nullptr;
    Process process = std::move(found->process);
    spares_.erase(found);
    return process;
  }

  [[nodiscard]] bool has_compiler() const { return std::ranges::count(spares_, false, &Spare::is_for_guesses) > 0; }

  /// Leaves `process` as it is if there is no use for it.
  void keep_compiler(Process& process, bool is_for_guesses) {
    if (is_closed_ || std::ranges::count(spares_, is_for_guesses, &Spare::is_for_guesses) >= compilers) return;
    if (threads_ == 0) provide_thread();  // it ends them in time
    if (threads_ == 0) return;
    spares_.push_back({std::move(process), is_for_guesses});
    last_use_ = Clock::now();
  }

  [[nodiscard]] const Environment& environment() const { return environment_; }

  /// A host that forks may then wait for any child, and must not find one of these.
  static void end_background_work(bool for_good) {
    constexpr auto kTimeToDie = 20ms;
    Lock lock(mutex);
    if (!current || current->depth_ != fork_depth()) return;
    CompileQueue& queue = *current;
    queue.is_closed_ |= for_good;
    const auto goes = [&](Urgency urgency) { return for_good || urgency != Urgency::awaited; };
    for (auto next = queue.waiting_.begin(); next != queue.waiting_.end();) {
      if (goes((*next)->urgency)) (*next)->stage = Stage::unwanted;
      next = goes((*next)->urgency) ? queue.waiting_.erase(next) : std::next(next);
    }
    for (Attempt* attempt : queue.attempts_)
      // One that a launch waits for starts again, and is then no child of the host's.
      if (attempt->urgency_ != Urgency::awaited || (!for_good && !attempt->outlasts_forks_)) abandon(*attempt);
    for (const Spare& spare : queue.spares_) spare.process->hang_up();
    queue.last_use_ = {};
    queue.announce();
    const auto is_dying = [&] {
      return queue.closing_ > 0 || !queue.spares_.empty() ||
             std::ranges::any_of(queue.attempts_, &Attempt::is_abandoned_);
    };
    for (const auto deadline = Clock::now() + kTimeToDie; is_dying() && Clock::now() < deadline;)
      queue.sleep(lock, deadline - Clock::now());
  }

  void sleep(Lock& lock, Clock::duration most) {
    const int32_t seen = changes_;
    lock.unlock();
    futex_wait(changes_, seen, std::max(most, Clock::duration::zero()));
    lock.lock();
  }

 private:
  struct Spare {
    Process process;
    bool is_for_guesses;
  };

  static void abandon(Attempt& attempt) {
    attempt.is_abandoned_ = true;
    if (attempt.process_) attempt.process_->hang_up();
  }

  void announce() {
    ++changes_;
    futex_wake(changes_);
  }

  /// Waits a while for a compilation that is running. False if it got hardly any processor time.
  bool gets_on(State& state, Lock& lock) {
    const Attempt* attempt = state.attempt;
    const auto time_used = [&] { return attempt->process_ ? attempt->process_->processor_time() : Clock::duration(); };
    const Clock::duration before = time_used();
    const auto is_running = [&] { return state.stage == Stage::running && state.attempt == attempt; };
    state.urgency = Urgency::awaited;
    for (const auto deadline = Clock::now() + kPatience; is_running() && Clock::now() < deadline;)
      sleep(lock, deadline - Clock::now());
    if (!is_running() || attempt->urgency_ == Urgency::awaited) return true;
    // Time goes back where one process has ended and the next has started.
    return time_used() < before || time_used() - before >= kPatience / 4;
  }

  void run(State& state, Lock& lock) {
    std::optional<Attempt> attempt(std::in_place, state.settings, state.urgency);
    attempt->outlasts_forks_ = state.abandonments > 0;
    enter(*attempt);
    state.attempt = &*attempt;
    state.depth = depth_;
    state.stage = Stage::running;
    lock.unlock();
    Compiled result;
    std::exception_ptr failure;
    try {
      result = state.work(*attempt);
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    if (state.attempt == &*attempt) {
      const bool may_repeat = failure && attempt->is_abandoned_ && ++state.abandonments < kMostAbandonments;
      state.attempt = nullptr;
      state.urgency = attempt->urgency_;
      state.result = std::move(result);
      state.failure = failure;
      state.stage = may_repeat ? Stage::unwanted : failure ? Stage::failed : Stage::done;
      announce();
    }
    lock.unlock();
    attempt.reset();
    lock.lock();
  }

  [[nodiscard]] bool has_room_for(Urgency urgency) const {
    const auto count = [&](const auto& holds) {
      return std::ranges::count_if(attempts_, [&](const Attempt* each) { return holds(each->urgency_); });
    };
    if (urgency == Urgency::better && count([](Urgency each) { return each == Urgency::better; }) > 0) return false;
    return count([&](Urgency each) { return is_guess(urgency) || !is_guess(each); }) < compilers;
  }

  std::shared_ptr<State> take_next() {
    const auto now = Clock::now();
    const auto rank = [&](const auto& state) {
      return std::pair(state->due > now || !has_room_for(state->urgency), state->urgency);
    };
    const auto best = std::ranges::min_element(waiting_, {}, rank);
    if (is_closed_ || best == waiting_.end() || rank(*best).first) return nullptr;
    std::shared_ptr<State> state = std::move(*best);
    waiting_.erase(best);
    return state;
  }

  void provide_thread() {
    announce();
    if (!is_closed_ && threads_ < compilers && threads_ - busy_threads_ < std::max<size_t>(waiting_.size(), 1))
      threads_ += start_thread("claro-compile", [this] { serve(); });
  }

  void serve() noexcept {
    Lock lock(mutex);
    for (;;) {
      const Clock::duration lingering = last_use_ + kLinger - Clock::now();
      if (const std::shared_ptr<State> state = take_next()) {
        ++busy_threads_;
        run(*state, lock);
        --busy_threads_;
      } else if (!spares_.empty() && lingering <= 0ms) {
        end_spares(lock);
      } else if (spares_.empty() && (waiting_.empty() || is_closed_)) {
        --threads_;
        return;
      } else if (!waiting_.empty() && has_room_for(Urgency::possible)) {
        sleep(lock, kDelayOfGuess);
      } else {
        sleep(lock, spares_.empty() ? Clock::duration(kLinger) : lingering);
      }
    }
  }

  void end_spares(Lock& lock) {
    std::list<Spare> ended = std::exchange(spares_, {});
    ++closing_;
    lock.unlock();
    ended.clear();
    lock.lock();
    --closing_;
    announce();
  }

  static constinit inline CompileQueue* current = nullptr;

  const uint32_t depth_ = fork_depth();
  const Environment environment_ = environment_for_children();
  std::list<std::shared_ptr<State>> waiting_;
  std::list<Attempt*> attempts_;
  std::list<Spare> spares_;
  Clock::time_point last_use_;
  unsigned threads_ = 0, busy_threads_ = 0, closing_ = 0;
  bool is_closed_ = false;
  FutexWord changes_ = 0;
};

namespace {

// After the handlers of support/fork.cpp, so that it runs before them.
[[gnu::constructor]] void watch_forks() {
  const auto before = [] {
    note_fork(ForkStep::before);
    CompileQueue::end_background_work(false);
  };
  pthread_atfork(before, [] { note_fork(ForkStep::in_parent); }, [] { note_fork(ForkStep::in_child); });
}

[[gnu::destructor]] void close_queue() { CompileQueue::end_background_work(true); }

}  // namespace

Attempt::Attempt(const CompileSettings& given, Urgency urgency) : settings(given), urgency_(urgency) {}

Attempt::~Attempt() {
  Lock lock(mutex);
  Process process = std::move(process_);
  lock.unlock();
  process.reset();
  lock.lock();
  CompileQueue::get().leave(*this);
}

ChildProcess& Attempt::adopt(Process process) {
  Lock lock(mutex);
  std::swap(process_, process);
  outlasts_forks_ |= process_->is_orphan();
  if (is_abandoned_) process_->hang_up();
  lock.unlock();
  return *process_;
}

ChildProcess& Attempt::start(const std::string& program) {
  Lock lock(mutex);
  const Environment& environment = CompileQueue::get().environment();
  lock.unlock();
  auto process = std::make_unique<ChildProcess>(program, std::vector<std::string>(), environment,
                                                ChildProcess::Lifetime::background);
  if (is_guess(urgency_)) process->use_idle_processors_only();
  return adopt(std::move(process));
}

abi::Answer Attempt::ask_compiler(abi::CompilerWork work) {
  // A source is read from the host's folder of the moment, and Clang frees nothing.
  const bool may_reuse = std::holds_alternative<abi::CodeJob>(work);
  const abi::Job job{std::move(work), settings.limits};
  for (;;) {
    Lock lock(mutex);
    Process spare = may_reuse ? CompileQueue::get().take_compiler(is_guess(urgency_)) : nullptr;
    lock.unlock();
    const bool is_new = !spare;
    abi::Answer answer;
    try {
      answer = abi::ask_compiler(is_new ? start(abi::compiler_path()) : adopt(std::move(spare)), job);
    } catch (const std::system_error& error) {
      return abi::without_compiler(error.code());
    }
    lock.lock();
    if (answer.takes_more && !is_abandoned_) CompileQueue::get().keep_compiler(process_, is_guess(urgency_));
    // One that was kept may have been killed meanwhile.
    if (is_new || is_abandoned_ || !answer.is_missing) return answer;
  }
}

Cache::Claim Attempt::claim(const Digest& key) {
  if (urgency_ == Urgency::awaited || !settings.cache) return Cache::Claim();
  for (;;) {
    if (std::optional<Cache::Claim> claim = settings.cache->try_to_claim(key)) return std::move(*claim);
    Lock lock(mutex);
    if (is_abandoned_) throw DeviceError("the compilation was abandoned");
    CompileQueue::get().sleep(lock, kPatience);
  }
}

Compilation::Compilation(const CompileSettings& settings, Work work)
    : state_(std::make_shared<State>(settings, std::move(work))) {}

Compilation::~Compilation() {
  if (stage() != Stage::queued && stage() != Stage::running) return;
  const Lock lock(mutex);
  CompileQueue::get().abandon(*state_);
}

Stage Compilation::stage() const { return state_->current_stage(); }

void Compilation::want(Urgency urgency) {
  if (is_guess(urgency) && compilers == 1) return;
  const Lock lock(mutex);
  CompileQueue::get().add(state_, urgency);
}

void Compilation::withdraw_guess() {
  if (stage() != Stage::queued && stage() != Stage::running) return;
  const Lock lock(mutex);
  if (is_guess(state_->urgency)) CompileQueue::get().abandon(*state_);
}

Compiled& Compilation::await() {
  const DeferCancellation deferred;
  Lock lock(mutex);
  while (state_->stage != Stage::done) CompileQueue::get().await(*state_, lock);
  return state_->result;
}

void set_compiler_count(unsigned count) { compilers = std::clamp(count, 1U, kMostCompilers); }

unsigned compiler_count() { return compilers; }

void prepare_compiler(const std::string& target) {
  Lock lock(mutex);
  CompileQueue& queue = CompileQueue::get();
  if (compilers == 1 || queue.has_compiler()) return;
  lock.unlock();
  Process process;
  try {
    process = std::make_unique<ChildProcess>(abi::compiler_path(), std::vector<std::string>{"--ready-for", target},
                                             queue.environment(), ChildProcess::Lifetime::background);
  } catch (const std::system_error&) {
    return;  // the job that needs one will say why
  }
  lock.lock();
  queue.keep_compiler(process, false);
  lock.unlock();
}

}  // namespace claro::runtime
