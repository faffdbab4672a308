#include "layer/order/region.h"

#include <algorithm>

namespace claro::layer {

Region Region::box(uint64_t base, const Size3& origin, const Size3& size, uint64_t row_pitch, uint64_t slice_pitch) {
  if (std::ranges::count(size, 0) != 0) return {};
  if (row_pitch == 0) row_pitch = size[0];
  if (slice_pitch == 0) slice_pitch = size[1] * row_pitch;
  const uint64_t start = base + origin[0] + origin[1] * row_pitch + origin[2] * slice_pitch;
  Region box{start, size[0], size[1], row_pitch, size[2], slice_pitch};
  // Rows without gaps become one, and then the slices are the rows.
  for (int level = 0; level < 2 && (box.rows == 1 || box.row_pitch == box.row_bytes); ++level)
    box = {start, box.row_bytes * box.rows, box.slices, box.slices == 1 ? 0 : box.slice_pitch};
  return box;
}

bool Region::rows_meet(const Region& other) const {
  if (row_count() > other.row_count()) return other.rows_meet(*this);
  for (uint64_t row = 0; row < row_count(); ++row)
    if (other.meets_line(row_start(row), row_start(row) + row_bytes)) return true;
  return false;
}

bool Region::meets_line(uint64_t from, uint64_t to) const {
  // The first row that ends after `from` is the last that starts at or before it, or else the next.
  uint64_t row = 0;
  if (from > start) {
    const uint64_t slice = slice_pitch == 0 ? 0 : std::min((from - start) / slice_pitch, slices - 1);
    const uint64_t within = from - start - slice * slice_pitch;
    row = slice * rows + (row_pitch == 0 ? 0 : std::min(within / row_pitch, rows - 1));
  }
  if (row_start(row) + row_bytes <= from) ++row;
  return row < row_count() && row_start(row) < to;
}

}  // namespace claro::layer
