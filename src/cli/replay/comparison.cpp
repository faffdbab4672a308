#include "cli/replay/comparison.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "support/text.h"

namespace claro::cli::replay {
namespace {

using capture::Snapshot;

/// One trial moves a number by a random share of what rounding can do to it.
constexpr Value kMovementFactor = 16;
constexpr uint64_t kNeighbours = 4;  // on each side
constexpr Value kMuch = 1.0 / 64;

/// Infinite if only one is finite. All NaNs are alike.
Value distance(Value left, Value right) {
  if (left == right || (std::isnan(left) && std::isnan(right))) return 0;
  return std::isfinite(left) && std::isfinite(right) ? std::fabs(left - right) : HUGE_VALL;
}

}  // namespace

std::string Difference::describe(std::string_view expected_place, std::string_view actual_place) const {
  return cat(element.spelling, " (", name_of(element.number), ") is ", expected, ' ', expected_place, " and ", actual,
             ' ', actual_place, "; ", count, " of ", counted(total, "element"), " of '", element.argument,
             count == 1 ? "' differs" : "' differ",
             other_arguments == 0 ? "" : cat(", and some of ", counted(other_arguments, "other argument")));
}

struct Comparison::Tally {
  uint64_t count = 0;  ///< of elements
  uint64_t first = 0, last_element = UINT64_MAX;
  Value expected = 0, actual = 0;

  void add(const View& view, uint64_t offset, Value left, Value right) {
    if (count == 0) first = offset, expected = left, actual = right;
    count += std::exchange(last_element, offset / view.type.bytes) != offset / view.type.bytes;
  }
};

Comparison::Comparison(const Launch& launch, const std::string& expected, const std::string& actual,
                       const Tolerance& tolerance)
    : launch_(launch),
      expected_(Snapshot::to_read(expected)),
      actual_(Snapshot::to_read(actual)),
      tolerance_(tolerance),
      views_(views_of(launch)) {
  scan(nullptr);
}

void Comparison::excuse(const std::string& base, const std::string& moved) {
  excused_.resize(start_in_snapshot(launch_, launch_.memories.size()));
  Movement movement{Snapshot::to_read(base), Snapshot::to_read(moved)};
  scan(&movement);
}

void Comparison::scan(Movement* movement) {
  difference_.reset();
  std::erase_if(views_, [&](const View& view) {
    const Tally tally = scan(view, movement);
    if (tally.count == 0) return true;
    if (difference_) {
      ++difference_->other_arguments;
      return false;
    }
    const Element element = view.element_at(launch_, tally.first);
    difference_ = {element,
                   format_number(element.number, tally.expected),
                   format_number(element.number, tally.actual),
                   tally.count,
                   divide_up(view.bytes, view.type.bytes),
                   0,
                   view.is_typed,
                   std::isfinite(tally.expected) && std::isfinite(tally.actual)};
    return false;
  });
}

Comparison::Tally Comparison::scan(const View& view, Movement* movement) {
  const Value largest = movement || tolerance_.of_largest > 0 ? largest_in(view) : 0;
  Tally tally;
  view.for_each_block([&](uint64_t block, uint64_t bytes) {
    const uint64_t start = view.start + block;
    const char *expected = expected_.read(start, bytes).data(), *actual = actual_.read(start, bytes).data();
    if (std::memcmp(expected, actual, bytes) == 0) return;
    const char* base = movement ? movement->base.read(start, bytes).data() : nullptr;
    const char* moved = movement ? movement->moved.read(start, bytes).data() : nullptr;
    for_each_number(view.type, bytes, [&](uint64_t at, Number number) {
      if (std::memcmp(expected + at, actual + at, bytes_of(number)) == 0 || (movement && excused_[start + at])) return;
      is_exact_ = false;
      const Value left = read_number(number, expected + at), right = read_number(number, actual + at);
      const Value gap = distance(left, right);
      if (gap == 0 || (std::isfinite(gap) && tolerance_.allows(view, number, left, right, largest))) return;
      const auto moves = [&](uint64_t place) {
        return distance(read_number(number, base + place), read_number(number, moved + place));
      };
      // A sum may swallow a trial's change. For a gap that is lost beside the largest number, neighbours may speak.
      const auto do_neighbours_move = [&] {
        if (!is_real(number) || gap > tolerance_.relative_for(number) * largest) return false;
        const uint64_t step = view.type.bytes,
                       end = std::min(at + (kNeighbours + 1) * step, bytes - bytes_of(number) + 1);
        for (uint64_t place = at - std::min(at / step, kNeighbours) * step; place < end; place += step)
          if (const Value movement_there = moves(place); std::isfinite(movement_there) && gap <= 2 * movement_there)
            return true;
        return false;
      };
      if (!movement || (gap > kMovementFactor * moves(at) && !do_neighbours_move()))
        return tally.add(view, block + at, left, right);
      excused_[start + at] = true;
      large_excuses_ += !is_real(number) || gap > kMuch * largest;
    });
  });
  return tally;
}

Value Comparison::largest_in(const View& view) {
  Value largest = 0;
  view.for_each_block([&](uint64_t block, uint64_t bytes) {
    const char* numbers = expected_.read(view.start + block, bytes).data();
    for_each_number(view.type, bytes, [&](uint64_t at, Number number) {
      if ((is_real(number) || view.is_normalized) && is_finite(number, numbers + at))
        largest = std::max(largest, std::fabs(read_number(number, numbers + at)));
    });
  });
  return largest;
}

}  // namespace claro::cli::replay
