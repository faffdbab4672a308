#include "devices/cpu/parallel_loop.h"

#include <algorithm>
#include <ctime>

namespace claro::cpu {
namespace {

/// A thread takes this fraction of what is left of its fair share. Chunks thus shrink, and all threads end together.
constexpr uint64_t kChunksPerThread = 16;

/// A chunk that took less has not lost a time slice.
constexpr std::chrono::microseconds kShortestStall{500};
constexpr int kPausePerStall = 4;
constexpr std::chrono::seconds kLongestPause{1};

/// Grows while the calling thread does not run.
Clock::duration time_off_processor() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return Clock::now().time_since_epoch() - std::chrono::seconds(used.tv_sec) - std::chrono::nanoseconds(used.tv_nsec);
}

/// Moves the calling thread to another of its processors, if it has one, and leaves it free to run on any of them.
void leave_processor(int processor) {
  cpu_set_t all;
  if (sched_getaffinity(0, sizeof all, &all) != 0) return;
  cpu_set_t others = all;
  CPU_CLR(processor, &others);
  if (sched_setaffinity(0, sizeof others, &others) == 0) sched_setaffinity(0, sizeof all, &all);
}

}  // namespace

void ParallelLoop::divide(unsigned threads) {
  helpers_ = std::min<uint64_t>(threads, count_) - 1;
  part_count_ = pace_.worth_sharing && !pace_.in_order ? std::min(helpers_ + 1, kMaxParts) : 1;
  chunks_per_part_ = kChunksPerThread * (helpers_ + 1) / part_count_;
  const uint64_t each = count_ / part_count_, spare = count_ % part_count_;
  uint64_t begin = 0;
  for (unsigned part = 0; part < part_count_; ++part) {
    const uint64_t end = begin + each + (part < spare);
    parts_[part] = {begin, end};
    begin = end;
  }
}

std::optional<Chunk> ParallelLoop::take_from(unsigned part) {
  const std::atomic_ref next(parts_[part].next);
  const uint64_t end = parts_[part].end;
  for (uint64_t begin = next.load(std::memory_order_relaxed); begin < end;) {
    const uint64_t left = end - begin;
    const uint64_t size = helpers_ == 0 ? left : std::min(left, std::max(pace_.grain, left / chunks_per_part_));
    if (next.compare_exchange_weak(begin, begin + size, std::memory_order_relaxed)) return Chunk{begin, begin + size};
  }
  return std::nullopt;
}

// Chunks stay small, since one that waits for its predecessor waits for the whole chunk before it.
std::optional<Chunk> ParallelLoop::take_in_order() {
  const uint64_t begin = std::atomic_ref(parts_[0].next).fetch_add(pace_.grain, std::memory_order_relaxed);
  if (begin < count_) return Chunk{begin, std::min(begin + pace_.grain, count_)};
  is_exhausted_ = 1;
  if (has_paused_) futex_wake(is_exhausted_);
  return std::nullopt;
}

void ParallelLoop::pause(Clock::duration time) {
  has_paused_ = true;
  futex_wait(is_exhausted_, 0, time);
}

// With more threads than free processors, a chain advances by one chunk in each time slice: whoever runs spins on a
// thread that does not. So a helper that has held up the others stays out for a while, with no chunk in hand.
void Share::give_way_if_preempted() {
  if (!time_off_processor_) {
    time_off_processor_ = time_off_processor();
  } else if (const Clock::duration taken = Clock::now() - chunk_start_; taken > kShortestStall) {
    const Clock::duration lost = std::min(time_off_processor() - *time_off_processor_, taken);
    const uint64_t taken_by_others = std::atomic_ref(loop_.parts_[0].next).load(std::memory_order_relaxed) - chunk_end_;
    if (lost > taken / 4 && taken_by_others <= 2 * loop_.pace_.grain * loop_.helpers_)
      loop_.pause(std::min<Clock::duration>(kPausePerStall * taken, kLongestPause));
    time_off_processor_ = time_off_processor();
  }
  chunk_start_ = Clock::now();
}

std::optional<Chunk> Share::next() {
  if (post_to_ && post_to_->try_post(loop_)) post_to_ = nullptr;
  if (loop_.pace_.in_order && loop_.helpers_ > 0) {
    if (!is_owners_) give_way_if_preempted();
    const std::optional<Chunk> chunk = loop_.take_in_order();
    if (chunk) chunk_end_ = chunk->end;
    return chunk;
  }
  for (; parts_left_ > 0; --parts_left_) {
    if (const std::optional<Chunk> chunk = loop_.take_from(part_)) return chunk;
    if (++part_ == loop_.part_count_) part_ = 0;
  }
  return std::nullopt;
}

void LoopBoard::run(ParallelLoop& loop, unsigned home) {
  loop.divide(threads());
  const bool shared = loop.helpers_ > 0;
  Share share(loop, home, true);
  if (shared) share.post_to_ = this;
  loop.participate(share);
  if (shared && !share.post_to_) take_down();
}

bool LoopBoard::try_post(ParallelLoop& loop) {
  int32_t free = 0;
  if (state_.load(std::memory_order_relaxed) != free || !state_.compare_exchange_strong(free, kTaken)) return false;
  loop_ = &loop;
  seats_.store(loop.helpers_, std::memory_order_relaxed);
  owners_processor_.store(loop.pace_.worth_sharing ? sched_getcpu() : -1, std::memory_order_relaxed);
  subject_.store(loop.subject_, std::memory_order_relaxed);
  loop.recruited_.store(loop.pace_.worth_sharing, std::memory_order_relaxed);
  state_ = kTaken | kOpen;
  // A loop that should be short is posted all the same. If it proves long, the watch finds it and calls the others.
  if (loop.pace_.worth_sharing)
    pool_.recruit(loop.helpers_);
  else
    pool_.notify_eventually();
  return true;
}

void LoopBoard::take_down() {
  state_ &= ~kOpen;
  if (!spin_until([this] { return (state_ & kHelpers) == 0; }))
    for (int32_t state = state_ |= kOwnerAsleep; state & kHelpers; state = state_) futex_wait(state_, state);
  state_.store(0, std::memory_order_release);
}

bool LoopBoard::help(unsigned home, const void* subject) {
  const auto is_wanted = [&] { return !subject || subject == subject_.load(std::memory_order_relaxed); };
  // Linux often wakes a thread on its waker's processor while another is idle, and takes milliseconds to move it.
  if (const int taken = owners_processor_.load(std::memory_order_relaxed);
      taken >= 0 && WorkerPool::is_worker() && has_room() && taken == sched_getcpu())
    leave_processor(taken);
  int32_t state = state_;
  do {
    if (!has_room(state) || !is_wanted()) return false;
  } while (!state_.compare_exchange_weak(state, state + 1));

  const bool joins = is_wanted();  // another loop may have been posted in between
  if (joins) {
    if (!loop_->recruited_ && !loop_->recruited_.exchange(true)) pool_.recruit(loop_->helpers_ - 1);
    Share share(*loop_, home, false);
    loop_->participate(share);
    if (state_ & kOpen) state_ &= ~kOpen;  // nothing is left for a newcomer
  }
  if (--state_ == (kTaken | kOwnerAsleep)) futex_wake(state_);
  return joins;
}

}  // namespace claro::cpu
