#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace claro::layer {

using Size3 = std::array<uint64_t, 3>;

/// Rows of bytes, by their offsets in a buffer or by their addresses. An image counts pixels instead.
struct Region {
  static Region line(uint64_t start, uint64_t bytes) { return {start, bytes}; }
  static Region at(const void* address, uint64_t bytes) { return line(reinterpret_cast<uintptr_t>(address), bytes); }
  /// As the rectangular commands take it: a pitch of 0 leaves no gap.
  static Region box(uint64_t base, const Size3& origin, const Size3& size, uint64_t row_pitch, uint64_t slice_pitch);

  [[nodiscard]] bool empty() const { return row_bytes == 0; }
  [[nodiscard]] bool is_line() const { return rows == 1 && slices == 1; }
  [[nodiscard]] uint64_t row_count() const { return rows * slices; }
  [[nodiscard]] uint64_t row_start(uint64_t row) const {
    return start + row / rows * slice_pitch + row % rows * row_pitch;
  }
  [[nodiscard]] uint64_t end() const { return start + (slices - 1) * slice_pitch + (rows - 1) * row_pitch + row_bytes; }
  /// With the gaps between its rows.
  [[nodiscard]] Region hull() const { return line(start, empty() ? 0 : end() - start); }

  [[nodiscard]] bool overlaps(const Region& other) const {
    return start < other.end() && other.start < end() && !empty() && !other.empty() && rows_meet(other);
  }
  /// It may say no of two shapes with gaps.
  [[nodiscard]] bool covers(const Region& other) const {
    return !empty() && (is_line() ? start <= other.start && other.end() <= end() : *this == other);
  }
  bool operator==(const Region&) const = default;

  uint64_t start = 0, row_bytes = 0;
  uint64_t rows = 1, row_pitch = 0, slices = 1, slice_pitch = 0;

 private:
  [[nodiscard]] bool rows_meet(const Region& other) const;
  [[nodiscard]] bool meets_line(uint64_t from, uint64_t to) const;
};

inline constexpr Region kAllAddresses{0, UINT64_MAX};

}  // namespace claro::layer
