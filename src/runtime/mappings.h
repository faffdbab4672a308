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

  [[nodiscard]] bool needs_contents() const { return !(flags & CL_MAP_WRITE_INVALIDATE_REGION); }
  [[nodiscard]] bool may_write() const { return flags != CL_MAP_READ; }
};

/// The bytes of `whole` that are in none of `parts`, counted from its pointer.
std::vector<ByteRange> bytes_outside(const Mapping& whole, std::span<const Mapping> parts);

/// Those that are open on one piece of memory, in the order of the application's calls. Any thread may use it.
class Mappings {
 public:
  /// A buffer, as opposed to its parent and siblings; null for SVM.
  using Owner = const void*;

  /// `start` is the mapping's place as `note_write` counts. Returns the mappings that overlap it, and through which the
  /// host may have written what the device has not got yet.
  std::vector<Mapping> open(const Mapping& mapping, Owner owner, size_t start);

  /// Empty if `pointer` is not mapped. Where several have that pointer the newest ends, and the result is one that
  /// covers what the host may have written through any.
  std::optional<Mapping> close(const void* pointer, Owner owner);

  /// A command writes to memory that is mapped, which a program does that never unmaps. Its next map gets that.
  void note_write(ByteRange range);

  /// Forgets those of `owner` that overlap `range`.
  void drop(Owner owner, ByteRange range = {0, SIZE_MAX});

  /// Whether `pointer` lies in the first row of any.
  [[nodiscard]] bool covers(const std::byte* pointer) const;
  [[nodiscard]] cl_uint count(Owner owner) const;
  [[nodiscard]] bool is_empty() const { return is_empty_.load(std::memory_order_relaxed); }

 private:
  struct Open {
    Mapping mapping;
    Owner owner;
    ByteRange range;
    bool is_ahead_of_device;
  };

  mutable ForkSafeMutex mutex_;
  std::vector<Open> open_;
  std::atomic<bool> is_empty_ = true;
};

}  // namespace claro::runtime
