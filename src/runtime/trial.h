#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <vector>

namespace claro::runtime {

/// Finds out from a program's own launches whether a challenger is faster than the best code so far. Launches differ
/// and machines are noisy, so it compares neighbouring launches, and keeps the incumbent unless it loses clearly.
class Trial {
 public:
  enum class Side : uint8_t { incumbent, challenger };
  enum class Verdict : uint8_t { open, incumbent, challenger };

  struct Turn {
    Side side;
    bool counts;
  };

  /// Who runs the next launch.
  Turn next();
  /// For each turn that counts, in any order. A `cost` of 0 means that it did not run so.
  void report(Side side, double cost);

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  /// The median of the incumbent's cost over the challenger's; 1 before the first pair.
  [[nodiscard]] double gain() const;

 private:
  void judge(double gain);

  unsigned turns_ = 0, unreported_ = 0;
  std::array<std::deque<double>, 2> unpaired_;
  std::vector<double> gains_;
  int lead_ = 0;
  Verdict verdict_ = Verdict::open;
};

}  // namespace claro::runtime
