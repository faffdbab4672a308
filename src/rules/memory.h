#pragma once

// Rules for creating buffers and for commands on them.

#include <array>

#include "rules/failure.h"

namespace claro::rules {

constexpr cl_mem_flags kKernelAccessFlags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
constexpr cl_mem_flags kHostAccessFlags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostPointerFlags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

Verdict memory_flags_valid(cl_mem_flags flags);
Verdict host_pointer_valid(cl_mem_flags flags, const void* host_pointer);

/// `max_size` is the largest CL_DEVICE_MAX_MEM_ALLOC_SIZE in the context.
Verdict buffer_size_valid(size_t size, cl_ulong max_size);
Failure allocation_failed(size_t size, std::string_view device_name);

struct BufferFacts {
  cl_mem_flags flags;
  size_t size;
  const void* handle;
  const void* storage;  ///< its parent's handle if it is a sub-buffer, or else its own
  size_t origin;        ///< CL_MEM_OFFSET
};

/// For an object that shares its parent's memory. `view` names it in the message: "a sub-buffer".
Verdict view_flags_valid(std::string_view view, cl_mem_flags parent, cl_mem_flags flags);

struct NewSubBufferFacts {
  BufferFacts parent;
  cl_mem_flags flags;
  cl_buffer_create_type type;
  const cl_buffer_region* region;
  size_t alignment;  ///< the smallest CL_DEVICE_MEM_BASE_ADDR_ALIGN in the context, in bytes
};
Verdict sub_buffer_valid(const NewSubBufferFacts& sub_buffer);

/// `role` names the buffer in the message: "buffer", "source buffer".
Verdict range_in_bounds(std::string_view role, const BufferFacts& buffer, size_t offset, size_t size);
Verdict host_may_read(const BufferFacts& buffer);
Verdict host_may_write(const BufferFacts& buffer);

/// One side of a copy of `region`: bytes, rows and slices.
struct Rectangle {
  std::array<size_t, 3> origin, region;
  size_t row_pitch = 0, slice_pitch = 0;  ///< as passed; 0 means packed

  static Rectangle linear(size_t offset, size_t size) { return {{offset, 0, 0}, {size, 1, 1}}; }

  // All of these saturate.
  [[nodiscard]] size_t row_step() const { return row_pitch ? row_pitch : region[0]; }
  [[nodiscard]] size_t slice_step() const;
  [[nodiscard]] size_t offset_of(const std::array<size_t, 3>& place) const;
  [[nodiscard]] size_t first_byte() const { return offset_of(origin); }
  /// From the first byte to just past the last.
  [[nodiscard]] size_t span() const { return offset_of({region[0], region[1] - 1, region[2] - 1}); }
};
/// `side` is the prefix of the parameters' names: "src", "host". `buffer` is null for host memory.
Verdict rectangle_valid(std::string_view side, const Rectangle& rectangle, const BufferFacts* buffer);

/// Both rectangles are valid.
Verdict copy_valid(const BufferFacts& source, const Rectangle& from, const BufferFacts& destination,
                   const Rectangle& to);
/// `start` is where the fill begins, and `start_name` the parameter that says so.
Verdict pattern_valid(const void* pattern, size_t pattern_size, std::string_view start_name, size_t start, size_t size);
Verdict fill_valid(const BufferFacts& buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size);
Verdict map_valid(const BufferFacts& buffer, cl_map_flags flags, size_t offset, size_t size);
Failure not_mapped(const void* pointer, cl_uint map_count);
Verdict migration_flags_valid(cl_mem_migration_flags flags);
Verdict image_format_query_valid(cl_mem_flags flags, cl_mem_object_type type);

}  // namespace claro::rules
