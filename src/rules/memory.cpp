#include "rules/memory.h"

#include <bit>

#include "rules/calls.h"
#include "rules/flags.h"
#include "rules/int_sizes.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::rules {
namespace {

constexpr size_t kMaxPatternBytes = sizeof(cl_long16);

constexpr NamedFlag kMemoryFlags[] = {
    CLARO_NAMED_FLAG(CL_MEM_READ_WRITE),      CLARO_NAMED_FLAG(CL_MEM_WRITE_ONLY),
    CLARO_NAMED_FLAG(CL_MEM_READ_ONLY),       CLARO_NAMED_FLAG(CL_MEM_USE_HOST_PTR),
    CLARO_NAMED_FLAG(CL_MEM_ALLOC_HOST_PTR),  CLARO_NAMED_FLAG(CL_MEM_COPY_HOST_PTR),
    CLARO_NAMED_FLAG(CL_MEM_HOST_WRITE_ONLY), CLARO_NAMED_FLAG(CL_MEM_HOST_READ_ONLY),
    CLARO_NAMED_FLAG(CL_MEM_HOST_NO_ACCESS),
};
constexpr NamedFlag kMapFlags[] = {CLARO_NAMED_FLAG(CL_MAP_READ), CLARO_NAMED_FLAG(CL_MAP_WRITE),
                                   CLARO_NAMED_FLAG(CL_MAP_WRITE_INVALIDATE_REGION)};
constexpr NamedFlag kMigrationFlags[] = {CLARO_NAMED_FLAG(CL_MIGRATE_MEM_OBJECT_HOST),
                                         CLARO_NAMED_FLAG(CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)};

std::string names(cl_mem_flags flags) { return flag_names(flags, kMemoryFlags); }

Verdict size_not_zero(size_t size) {
  if (size > 0) return std::nullopt;
  return Failure{"buffer-empty", "size is 0", "allocate at least one byte, or pass NULL as the kernel's argument"};
}

Verdict host_may(std::string_view verb, const BufferFacts& buffer, cl_mem_flags forbidding) {
  if (!(buffer.flags & forbidding)) return std::nullopt;
  return Failure{"host-access-denied",
                 cat("the host may not ", verb, " a buffer that was created with ", names(buffer.flags & forbidding)),
                 "create the buffer without that flag, or copy through another buffer"};
}

/// The rows of a rectangle, as addresses in its storage. They ascend and do not overlap.
class Rows {
 public:
  Rows(const BufferFacts& buffer, const Rectangle& rectangle)
      : rectangle_(rectangle), first_(buffer.origin + rectangle.first_byte()) {}

  [[nodiscard]] bool done() const { return slice_ == rectangle_.region[2]; }
  [[nodiscard]] size_t begin() const {
    return first_ + slice_ * rectangle_.slice_step() + row_ * rectangle_.row_step();
  }
  [[nodiscard]] size_t end() const { return begin() + rectangle_.region[0]; }
  [[nodiscard]] size_t last_end() const { return first_ + rectangle_.span(); }
  void advance() {
    if (++row_ < rectangle_.region[1]) return;
    row_ = 0;
    ++slice_;
  }

 private:
  const Rectangle& rectangle_;
  size_t first_, row_ = 0, slice_ = 0;
};

std::optional<size_t> first_shared_byte(Rows left, Rows right) {
  if (left.last_end() <= right.begin() || right.last_end() <= left.begin()) return std::nullopt;
  while (!left.done() && !right.done()) {
    if (left.end() <= right.begin())
      left.advance();
    else if (right.end() <= left.begin())
      right.advance();
    else
      return std::max(left.begin(), right.begin());
  }
  return std::nullopt;
}

}  // namespace

Verdict memory_flags_valid(cl_mem_flags flags) {
  if (auto failure = flags_known("flags", flags, kMemoryFlags)) return failure;
  for (const cl_mem_flags exclusive : {kKernelAccessFlags, kHostAccessFlags, kHostPointerFlags & ~CL_MEM_COPY_HOST_PTR,
                                       kHostPointerFlags & ~CL_MEM_ALLOC_HOST_PTR})
    if (auto failure = flags_exclusive(flags, exclusive, kMemoryFlags)) return failure;
  return std::nullopt;
}

Verdict buffer_size_valid(size_t size, cl_ulong max_size) {
  if (size <= max_size) return size_not_zero(size);
  return Failure{"buffer-too-large", cat("size is ", size, " bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is ", max_size),
                 cat("split the data into ", divide_up(size, std::max<cl_ulong>(max_size, 1)),
                     " buffers, or check the size for an overflow")};
}

Verdict host_pointer_valid(cl_mem_flags flags, const void* host_pointer) {
  const cl_mem_flags needing_pointer = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
  if (needing_pointer && !host_pointer)
    return Failure{"buffer-host-pointer", cat("host_ptr is NULL, but flags has ", names(needing_pointer)),
                   "pass the data, or leave out that flag"};
  if (!needing_pointer && host_pointer)
    return Failure{"buffer-host-pointer", "host_ptr is set, but no flag says what to do with it",
                   "add CL_MEM_COPY_HOST_PTR or CL_MEM_USE_HOST_PTR, or pass NULL"};
  return std::nullopt;
}

Failure allocation_failed(size_t size, std::string_view device_name) {
  return {"buffer-allocation-failed", cat("device '", device_name, "' has no room for ", size, " more bytes"),
          "release buffers that are no longer needed, or work on the data in parts"};
}

Verdict view_flags_valid(std::string_view view, cl_mem_flags parent, cl_mem_flags flags) {
  if (auto failure = memory_flags_valid(flags)) return failure;
  if (flags & kHostPointerFlags)
    return Failure{"sub-buffer-flags", cat(view, " cannot have ", names(flags & kHostPointerFlags)),
                   "leave that out: it is inherited from the parent"};
  const auto widens = [&](cl_mem_flags restrictions, cl_mem_flags asked) {
    return (parent & restrictions) && asked && asked != (parent & restrictions);
  };
  if (!widens(CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, flags & kKernelAccessFlags) &&
      !widens(kHostAccessFlags, flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY)))
    return std::nullopt;
  return Failure{"sub-buffer-flags", cat(names(flags), " allows more than the parent's ", names(parent)),
                 "pass 0 to inherit the parent's access"};
}

Verdict sub_buffer_valid(const NewSubBufferFacts& sub_buffer) {
  const auto& [parent, flags, type, region, alignment] = sub_buffer;
  if (parent.storage != parent.handle)
    return Failure{"sub-buffer-nested", "buffer is itself a sub-buffer",
                   cat("make the new one from its parent, and add ", parent.origin, " to the origin")};
  if (auto failure = view_flags_valid("a sub-buffer", parent.flags, flags)) return failure;
  if (type != CL_BUFFER_CREATE_TYPE_REGION)
    return Failure{"sub-buffer-type", cat("buffer_create_type is ", hex(type)), "pass CL_BUFFER_CREATE_TYPE_REGION"};
  if (auto failure = pointer_given("buffer_create_info", region)) return failure;
  if (auto failure = range_in_bounds("parent buffer", parent, region->origin, region->size)) return failure;
  if (auto failure = size_not_zero(region->size)) return failure;
  const size_t excess = region->origin % alignment;
  if (excess == 0) return std::nullopt;
  return Failure{
      "sub-buffer-misaligned",
      cat("the origin, ", region->origin, ", is not a multiple of ", alignment,
          " bytes (CL_DEVICE_MEM_BASE_ADDR_ALIGN)"),
      cat("start at ", region->origin - excess, ", and pass an offset of ", counted(excess, "byte"), " to the kernel")};
}

Verdict range_in_bounds(std::string_view role, const BufferFacts& buffer, size_t offset, size_t size) {
  if (saturating_add(offset, size) <= buffer.size) return std::nullopt;
  return Failure{
      "range-out-of-bounds",
      cat(size, " bytes at offset ", offset, " reach past the end of the ", role, ", which has ", buffer.size),
      offset < buffer.size ? cat("use at most ", buffer.size - offset, " bytes from there, or a larger buffer")
                           : cat("use an offset below ", buffer.size, ", counted in bytes")};
}

Verdict host_may_read(const BufferFacts& buffer) {
  return host_may("read", buffer, CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
}

Verdict host_may_write(const BufferFacts& buffer) {
  return host_may("write", buffer, CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS);
}

size_t Rectangle::slice_step() const { return slice_pitch ? slice_pitch : saturating_multiply(row_step(), region[1]); }

size_t Rectangle::offset_of(const std::array<size_t, 3>& place) const {
  return saturating_add(saturating_add(place[0], saturating_multiply(place[1], row_step())),
                        saturating_multiply(place[2], slice_step()));
}

namespace {

Verdict rectangle_fits(std::string_view side, const Rectangle& rectangle, const BufferFacts* buffer) {
  const auto& region = rectangle.region;
  if (volume(region) == 0)
    return Failure{"region-empty", cat("region is ", braced(region)), "use 1 for a dimension that is unused"};
  const size_t row = rectangle.row_step(), slice = rectangle.slice_step();
  if (row < region[0])
    return Failure{"region-pitch", cat(side, "_row_pitch is ", row, ", but a row has ", region[0], " bytes"),
                   "give the pitch in bytes, or 0 for packed rows"};
  if (rectangle.slice_pitch && (slice < saturating_multiply(row, region[1]) || slice % row != 0))
    return Failure{"region-pitch",
                   cat(side, "_slice_pitch is ", slice, ", for ", region[1], " rows with a pitch of ", row),
                   cat("use a multiple of ", row, " that holds all the rows, or 0 for packed slices")};
  constexpr BufferFacts kAddressSpace{.size = PTRDIFF_MAX};
  return range_in_bounds(buffer ? "buffer" : "address space", buffer ? *buffer : kAddressSpace, rectangle.first_byte(),
                         rectangle.span());
}

}  // namespace

Verdict rectangle_valid(std::string_view side, const Rectangle& rectangle, const BufferFacts* buffer) {
  Verdict failure = rectangle_fits(side, rectangle, buffer);
  if (failure) failure->fix = fix_for_ints("region", rectangle.region).value_or(failure->fix);
  return failure;
}

Verdict copy_valid(const BufferFacts& source, const Rectangle& from, const BufferFacts& destination,
                   const Rectangle& to) {
  if (source.storage != destination.storage) return std::nullopt;
  if (source.handle == destination.handle && (from.row_step() != to.row_step() || from.slice_step() != to.slice_step()))
    return Failure{"copy-pitches-differ",
                   cat("within one buffer, the source's row and slice pitches are ", from.row_step(), " and ",
                       from.slice_step(), ", but the destination's are ", to.row_step(), " and ", to.slice_step()),
                   "use the same pitches, or copy through a second buffer"};
  const std::optional<size_t> shared = first_shared_byte({source, from}, {destination, to});
  if (!shared) return std::nullopt;
  return Failure{"copy-overlap", cat("source and destination both include byte ", *shared, " of the same buffer"),
                 "copy through a second buffer"};
}

Verdict pattern_valid(const void* pattern, size_t pattern_size, std::string_view start_name, size_t start,
                      size_t size) {
  if (auto failure = pointer_given("pattern", pattern)) return failure;
  if (!std::has_single_bit(pattern_size) || pattern_size > kMaxPatternBytes)
    return Failure{"fill-pattern", cat("pattern_size is ", pattern_size),
                   cat("use a power of two up to ", kMaxPatternBytes, ", or fill with a kernel")};
  if (start % pattern_size != 0 || size % pattern_size != 0)
    return Failure{"fill-pattern",
                   cat(start_name, " (", start, ") and size (", size, ") are not both multiples of pattern_size (",
                       pattern_size, ")"),
                   "count both in bytes, and cover whole patterns"};
  return std::nullopt;
}

Verdict fill_valid(const BufferFacts& buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size) {
  if (auto failure = pattern_valid(pattern, pattern_size, "offset", offset, size)) return failure;
  return range_in_bounds("buffer", buffer, offset, size);
}

Verdict map_valid(const BufferFacts& buffer, cl_map_flags flags, size_t offset, size_t size) {
  if (auto failure = flags_known("map_flags", flags, kMapFlags)) return failure;
  for (const cl_map_flags keeping_contents : {CL_MAP_READ, CL_MAP_WRITE})
    if (auto failure = flags_exclusive(flags, keeping_contents | CL_MAP_WRITE_INVALIDATE_REGION, kMapFlags))
      return failure;
  if (size == 0) return Failure{"region-empty", "size is 0", "map at least one byte"};
  if (auto failure = range_in_bounds("buffer", buffer, offset, size)) return failure;
  if (flags & CL_MAP_READ)
    if (auto failure = host_may_read(buffer)) return failure;
  return flags & ~CL_MAP_READ ? host_may_write(buffer) : std::nullopt;
}

Failure not_mapped(const void* pointer, cl_uint map_count) {
  return {"unmap-not-mapped",
          cat("mapped_ptr (", hex(reinterpret_cast<uintptr_t>(pointer)), ") is none of the memory object's ", map_count,
              " current mappings"),
          "pass the very pointer that the map call returned, once"};
}

Verdict migration_flags_valid(cl_mem_migration_flags flags) { return flags_known("flags", flags, kMigrationFlags); }

Verdict image_format_query_valid(cl_mem_flags flags, cl_mem_object_type type) {
  if (auto failure = memory_flags_valid(flags & ~CL_MEM_KERNEL_READ_AND_WRITE)) return failure;
  if (type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER) return std::nullopt;
  return Failure{"image-type-unknown", cat("image_type is ", hex(type)), "pass one of the CL_MEM_OBJECT_IMAGE* types"};
}

}  // namespace claro::rules
