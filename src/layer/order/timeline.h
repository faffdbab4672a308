#pragma once

// Which commands the program has ordered, by vector clocks. Commands lie on chains, in which each follows the one
// before it. The host counts as one thread: what any thread has waited for comes before every later command.

#include <cstdint>
#include <vector>

namespace claro::layer {

struct Stamp {
  uint32_t chain = 0;
  uint64_t position = 0;  ///< from 1

  bool operator==(const Stamp&) const = default;
};

/// The last position on each chain that a command follows, or is. Those that the host has waited for are left out.
class VectorClock {
 public:
  [[nodiscard]] bool includes(Stamp stamp) const;
  void include(Stamp stamp);
  [[nodiscard]] const std::vector<Stamp>& stamps() const { return stamps_; }

 private:
  std::vector<Stamp> stamps_;
};

class Timeline {
 public:
  struct Placed {
    Stamp stamp;
    bool is_exact;  ///< if not, there were too many chains, and it was put behind a command that it does not follow
  };

  void merge(VectorClock& clock, const VectorClock& earlier) const;
  /// Gives a new command its place, and adds that to its `clock`.
  Placed append(VectorClock& clock);

  /// The host knows that a command has ended, and with it all that the command follows.
  void learn_ended(const VectorClock& clock);
  void learn_started(const VectorClock& clock, Stamp own);
  void learn_all_ended();

  [[nodiscard]] bool is_awaited(Stamp stamp) const { return stamp.position <= chains_[stamp.chain].awaited; }
  /// Whether the command of `stamp` ends before that of `clock` starts.
  [[nodiscard]] bool precedes(Stamp stamp, const VectorClock& clock) const {
    return is_awaited(stamp) || clock.includes(stamp);
  }

 private:
  struct Chain {
    uint64_t length = 0, awaited = 0;
  };

  void learn(Stamp stamp);

  std::vector<Chain> chains_;
};

}  // namespace claro::layer
