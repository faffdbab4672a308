#include "runtime/mappings.h"

#include <algorithm>

#include "support/arithmetic.h"

namespace claro::runtime {
namespace {

/// The addresses of its rows in rising order, those that touch as one.
std::vector<ByteRange> rows_of(const Mapping& mapping) {
  std::vector<ByteRange> rows;
  for (size_t slice = 0; slice < mapping.region[2]; ++slice) {
    for (size_t row = 0; row < mapping.region[1]; ++row) {
      const size_t start =
          reinterpret_cast<uintptr_t>(mapping.pointer) + slice * mapping.slice_pitch + row * mapping.row_pitch;
      if (rows.empty() || rows.back().end != start) rows.push_back({start, start});
      rows.back().end += mapping.region[0];
    }
  }
  return rows;
}

}  // namespace

size_t extent(const Size3& region, size_t row_pitch, size_t slice_pitch) {
  return volume(region) == 0 ? 0 : (region[2] - 1) * slice_pitch + (region[1] - 1) * row_pitch + region[0];
}

std::vector<ByteRange> bytes_outside(const Mapping& whole, std::span<const Mapping> parts) {
  std::vector<ByteRange> taken, left;
  for (const Mapping& part : parts) std::ranges::copy(rows_of(part), std::back_inserter(taken));
  std::ranges::sort(taken, {}, &ByteRange::begin);
  const auto origin = reinterpret_cast<uintptr_t>(whole.pointer);
  auto next = taken.begin();
  size_t done = 0;  // every address below it is taken or in `left`
  for (const ByteRange& row : rows_of(whole)) {
    for (done = std::max(done, row.begin); done < row.end;) {
      if (next != taken.end() && next->begin <= done) {
        done = std::max(done, next++->end);
        continue;
      }
      const size_t end = next != taken.end() ? std::min(next->begin, row.end) : row.end;
      left.push_back({std::exchange(done, end) - origin, end - origin});
    }
  }
  return left;
}

std::vector<Mapping> Mappings::open(const Mapping& mapping, Owner owner, size_t start) {
  const ByteRange range{start, start + extent(mapping.region, mapping.row_pitch, mapping.slice_pitch)};
  std::vector<Mapping> written;
  const std::scoped_lock lock(mutex_);
  for (const Open& each : open_)
    if (each.is_ahead_of_device && each.mapping.device == mapping.device && each.range.overlaps(range))
      written.push_back(each.mapping);
  open_.push_back({mapping, owner, range, mapping.may_write() && !mapping.device->uses_host_memory()});
  is_empty_ = false;
  return written;
}

std::optional<Mapping> Mappings::close(const void* pointer, Owner owner) {
  const auto is_meant = [&](const Open& each) { return each.mapping.pointer == pointer && each.owner == owner; };
  const std::scoped_lock lock(mutex_);
  const auto newest = std::find_if(open_.rbegin(), open_.rend(), is_meant);
  if (newest == open_.rend()) return std::nullopt;
  Mapping closed = newest->mapping;
  open_.erase(std::next(newest).base());
  is_empty_ = open_.empty();
  for (const Open& each : open_)
    if (is_meant(each) && each.is_ahead_of_device &&
        (!closed.may_write() || volume(each.mapping.region) > volume(closed.region)))
      closed = each.mapping;
  return closed;
}

void Mappings::note_write(ByteRange range) {
  if (is_empty()) return;
  const std::scoped_lock lock(mutex_);
  for (Open& each : open_) each.is_ahead_of_device &= !each.range.overlaps(range);
}

void Mappings::drop(Owner owner, ByteRange range) {
  if (is_empty()) return;
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [&](const Open& each) { return each.owner == owner && each.range.overlaps(range); });
  is_empty_ = open_.empty();
}

bool Mappings::covers(const std::byte* pointer) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(open_, [&](const Open& each) {
    return pointer >= each.mapping.pointer && pointer < each.mapping.pointer + each.mapping.region[0];
  });
}

cl_uint Mappings::count(Owner owner) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::count(open_, owner, &Open::owner);
}

}  // namespace claro::runtime
