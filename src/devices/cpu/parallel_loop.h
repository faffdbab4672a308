#pragma once

// A loop that one thread owns and others may join.

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "devices/cpu/launch_plan.h"
#include "devices/cpu/worker_pool.h"
#include "support/arch/cache_line.h"

namespace claro::cpu {

class LoopBoard;
class Share;

struct Chunk {
  uint64_t begin, end;
};

/// Each thread has a home part of the indices, the same from one launch to the next, so its data stays in its cache.
/// A thread that has emptied its own part takes from the others.
///
/// A loop that is `in_order` has one part. A thread takes the lowest indices that are left, and only when it has run
/// those that it had, so the lowest unfinished index is always running, however many threads come.
class ParallelLoop {
 public:
  /// `subject` is what the loop belongs to; a waiting thread joins only the loop of what it waits for.
  ParallelLoop(uint64_t count, Pace pace, const void* subject) : count_(count), pace_(pace), subject_(subject) {}

 protected:
  ~ParallelLoop() = default;

  /// Runs chunks until `share` has no more. A thread other than the owner may also leave at once.
  virtual void participate(Share& share) noexcept = 0;

 private:
  friend class LoopBoard;
  friend class Share;

  static constexpr unsigned kMaxParts = 64;
  struct alignas(arch::kCacheLineBytes) Part {
    uint64_t next, end;  ///< `next` is used atomically; as a std::atomic, all parts would be cleared for every launch
  };

  void divide(unsigned threads);
  std::optional<Chunk> take_from(unsigned part);
  std::optional<Chunk> take_in_order();
  /// Sleeps, but not once every index is taken.
  void pause(Clock::duration time);

  const uint64_t count_;
  const Pace pace_;
  const void* const subject_;
  unsigned part_count_ = 1, helpers_ = 0;
  uint64_t chunks_per_part_ = 1;
  std::atomic<bool> recruited_ = false;
  FutexWord is_exhausted_ = 0;
  std::atomic<bool> has_paused_ = false;
  std::array<Part, kMaxParts> parts_;
};

/// One thread's turn at a loop.
class Share {
 public:
  std::optional<Chunk> next();
  [[nodiscard]] bool is_owners() const { return is_owners_; }

 private:
  friend class LoopBoard;

  Share(ParallelLoop& loop, unsigned home, bool is_owners)
      : loop_(loop), part_(home % loop.part_count_), parts_left_(loop.part_count_), is_owners_(is_owners) {}

  void give_way_if_preempted();

  ParallelLoop& loop_;
  unsigned part_, parts_left_;
  bool is_owners_;
  LoopBoard* post_to_ = nullptr;  ///< set while the owner has yet to find the board free
  // For `give_way_if_preempted`.
  Clock::time_point chunk_start_;
  std::optional<Clock::duration> time_off_processor_;
  uint64_t chunk_end_ = 0;
};

/// Where a loop is posted for other threads. It holds one at a time, since one can occupy every processor.
class LoopBoard {
 public:
  explicit LoopBoard(WorkerPool& pool) : pool_(pool) {}

  [[nodiscard]] WorkerPool& pool() const { return pool_; }
  [[nodiscard]] unsigned threads() const { return pool_.size(); }
  /// The home of threads that are not workers.
  [[nodiscard]] unsigned guest() const { return threads() - 1; }

  /// Runs `loop` as its owner, and returns when all of it is done.
  void run(ParallelLoop& loop, unsigned home);
  /// Joins the posted loop, if it has room and belongs to `subject`; null stands for any. False if it did not.
  bool help(unsigned home, const void* subject);

  [[nodiscard]] bool has_room() const { return has_room(state_); }
  /// Every processor is at work on the posted loop.
  [[nodiscard]] bool is_saturated() const { return unsigned(state_ & kHelpers) + 1 >= threads(); }

 private:
  friend class Share;

  static constexpr int32_t kTaken = 1 << 30, kOpen = 1 << 29, kOwnerAsleep = 1 << 28, kHelpers = kOwnerAsleep - 1;

  [[nodiscard]] bool has_room(int32_t state) const { return (state & kOpen) && (state & kHelpers) < seats_; }
  bool try_post(ParallelLoop& loop);
  void take_down();

  WorkerPool& pool_;
  alignas(arch::kCacheLineBytes) FutexWord state_ = 0;
  std::atomic<int32_t> seats_ = 0;
  std::atomic<int> owners_processor_ = -1;  ///< of a loop that is worth sharing
  std::atomic<const void*> subject_ = nullptr;
  ParallelLoop* loop_ = nullptr;
};

/// A thread that is executing a command, and its way to call on the others.
struct CommandThread {
  LoopBoard& board;
  unsigned home;
  const void* subject;

  /// Calls `body(Share&)` on this thread and on each that joins.
  template <class Body>
  void share(uint64_t count, Pace pace, const Body& body) const {
    struct Loop final : ParallelLoop {
      Loop(uint64_t total, Pace speed, const void* owner, const Body& function)
          : ParallelLoop(total, speed, owner), body(function) {}
      void participate(Share& turn) noexcept override { body(turn); }
      const Body& body;
    } loop(count, pace, subject, body);
    board.run(loop, home);
  }
};

}  // namespace claro::cpu
