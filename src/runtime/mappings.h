#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device.h"
#include "support/fork.h"

namespace claro::runtime {

using Size3 = std::array<size_t, 3>;

/// A region that the host may use from its map command to its unmap command.
struct Mapping {
  const Device* device = nullptr;
  cl_map_flags flags = 0;
  size_t offset = 0;  ///< in the buffer
  Size3 region{};     ///< bytes, rows, slices
  size_t row_pitch = 0, slice_pitch = 0;
  std::byte* pointer = nullptr;

  [[nodiscard]] bool needs_contents() const { return !(flags & CL_MAP_WRITE_INVALIDATE_REGION); }
  [[nodiscard]] bool may_write() const { return flags != CL_MAP_READ; }
};

/// Those that are open, in the order of the application's calls. Any thread may use it.
class Mappings {
 public:
  void open(const Mapping& mapping) {
    const std::scoped_lock lock(mutex_);
    open_.push_back(mapping);
  }

  /// Empty if `pointer` is not mapped.
  std::optional<Mapping> close(const void* pointer) {
    const std::scoped_lock lock(mutex_);
    const auto found = std::ranges::find(open_, pointer, &Mapping::pointer);
    if (found == open_.end()) return std::nullopt;
    const Mapping closed = *found;
    open_.erase(found);
    return closed;
  }

  /// Forgets those that start in the `bytes` from `start`.
  void drop(const std::byte* start, size_t bytes) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(open_, [&](const Mapping& each) { return each.pointer >= start && each.pointer < start + bytes; });
  }

  /// Whether `pointer` lies in the first row of any.
  [[nodiscard]] bool covers(const std::byte* pointer) const {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(
        open_, [&](const Mapping& each) { return pointer >= each.pointer && pointer < each.pointer + each.region[0]; });
  }

  [[nodiscard]] cl_uint count() const {
    const std::scoped_lock lock(mutex_);
    return open_.size();
  }

 private:
  mutable ForkSafeMutex mutex_;
  std::vector<Mapping> open_;
};

}  // namespace claro::runtime
