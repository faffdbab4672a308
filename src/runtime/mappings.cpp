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

void Mappings::open(const Mapping& mapping) {
  const std::scoped_lock lock(mutex_);
  open_.push_back(mapping);
}

std::optional<Mappings::Closed> Mappings::close(const void* pointer) {
  const std::scoped_lock lock(mutex_);
  const auto meant = std::ranges::max_element(open_, {}, [&](const Mapping& each) {
    return std::tuple(each.pointer == pointer, each.may_write(), each.bytes());
  });
  if (meant == open_.end() || meant->pointer != pointer) return std::nullopt;
  const Closed closed{*meant, std::ranges::count(open_, pointer, &Mapping::pointer) == 1};
  open_.erase(meant);
  return closed;
}

void Mappings::drop(ByteRange addresses) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(open_, [&](const Mapping& each) { return each.addresses().overlaps(addresses); });
}

bool Mappings::covers(const std::byte* pointer) const {
  const std::scoped_lock lock(mutex_);
  return std::ranges::any_of(
      open_, [&](const Mapping& each) { return pointer >= each.pointer && pointer < each.pointer + each.region[0]; });
}

cl_uint Mappings::count() const {
  const std::scoped_lock lock(mutex_);
  return open_.size();
}

}  // namespace claro::runtime
