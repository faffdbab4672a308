#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include "runtime/device.h"
#include "support/fork.h"

namespace claro::runtime {

using Size3 = std::array<size_t, 3>;

struct ByteRange {
  size_t begin, end;

  [[nodiscard]] bool overlaps(const ByteRange& other) const { return begin < other.end && other.begin < end; }
};

/// From a region's first byte to its last.
size_t extent(const Size3& region, size_t row_pitch, size_t slice_pitch);

/// A region that the host may use from its map command to its unmap command.
struct Mapping {
  const Device* device = nullptr;
  cl_map_flags flags = 0;
  size_t offset = 0;  ///< in the buffer
  Size3 region{};     ///< bytes, rows, slices
  size_t row_pitch = 0, slice_pitch = 0;
  std::byte* pointer = nullptr;

  bool operator==(const Mapping&) const = default;
  [[nodiscard]] size_t bytes() const { return extent(region, row_pitch, slice_pitch); }
  [[nodiscard]] ByteRange addresses() const {
    return {reinterpret_cast<uintptr_t>(pointer), reinterpret_cast<uintptr_t>(pointer) + bytes()};
  }
  [[nodiscard]] bool needs_contents() const { return !(flags & CL_MAP_WRITE_INVALIDATE_REGION); }
  [[nodiscard]] bool may_write() const { return flags != CL_MAP_READ; }
};

/// The bytes of `whole` that are in none of `parts`, counted from its pointer.
std::vector<ByteRange> bytes_outside(const Mapping& whole, std::span<const Mapping> parts);

/// Those that are open on one buffer, or on a context's SVM, in the order of the application's calls. Any thread may
/// use it.
class Mappings {
 public:
  struct Closed {
    Mapping mapping;
    bool is_last;  ///< of those with its pointer
  };

  void open(const Mapping& mapping);
  /// Empty if `pointer` is not mapped. Where several have that pointer, the one that may write the most ends.
  std::optional<Closed> close(const void* pointer);
  void drop(ByteRange addresses);

  /// Whether `pointer` lies in the first row of any.
  [[nodiscard]] bool covers(const std::byte* pointer) const;
  [[nodiscard]] cl_uint count() const;

 private:
  mutable ForkSafeMutex mutex_;
  std::vector<Mapping> open_;
};

}  // namespace claro::runtime
