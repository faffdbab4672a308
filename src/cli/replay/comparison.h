#pragma once

// Compares two snapshots of one launch, number by number.

#include "cli/replay/tolerance.h"

namespace claro::cli::replay {

struct Difference {
  Element element;  ///< the first that differs
  std::string expected, actual;
  uint64_t count = 0, total = 0;  ///< elements of its argument that differ, and all of them
  uint32_t other_arguments = 0;   ///< that differ too
  bool is_typed = true;
  bool is_finite = true;  ///< both values

  /// "out[5] (uint) is 7 on A and 9 on B; 3 of 256 elements of 'out' differ". The places are words such as "on A".
  [[nodiscard]] std::string describe(std::string_view expected_place, std::string_view actual_place) const;

  static void members(auto& self, auto visit) {
    visit("argument", self.element.argument), visit("index", self.element.index);
    visit("element", self.element.spelling), visit("type", name_of(self.element.number));
    visit("expected", self.expected), visit("actual", self.actual), visit("count", self.count);
    visit("total", self.total), visit("other_arguments", self.other_arguments);
  }
};

class Comparison {
 public:
  Comparison(const Launch& launch, const std::string& expected, const std::string& actual, const Tolerance& tolerance);

  /// What is neither within the tolerance nor excused.
  [[nodiscard]] const std::optional<Difference>& difference() const { return difference_; }
  [[nodiscard]] bool is_exact() const { return is_exact_; }
  /// How many it has excused that are integers, or not small beside their argument's largest number.
  [[nodiscard]] uint64_t large_excuses() const { return large_excuses_; }

  /// `base` and `moved` are results that differ by rounding alone. Each number may differ by a multiple of what it does
  /// there.
  void excuse(const std::string& base, const std::string& moved);

 private:
  struct Movement {
    capture::Snapshot base, moved;
  };
  struct Tally;

  void scan(Movement* movement);
  Tally scan(const View& view, Movement* movement);
  Value largest_in(const View& view);

  const Launch& launch_;
  capture::Snapshot expected_, actual_;
  Tolerance tolerance_;
  std::vector<View> views_;
  std::vector<bool> excused_;  ///< by offset in the snapshot, once there is need
  std::optional<Difference> difference_;
  bool is_exact_ = true;
  uint64_t large_excuses_ = 0;
};

inline bool agree(const Launch& launch, const std::string& first, const std::string& second,
                  const Tolerance& tolerance) {
  return !Comparison(launch, first, second, tolerance).difference();
}

}  // namespace claro::cli::replay
