// Commands on buffers and images: read, write, copy, fill, map and migrate.

#include "rules/check/check.h"
#include "rules/check/memory_objects.h"
#include "support/arithmetic.h"

namespace claro::rules {
namespace {

Extent check_triple(std::string_view parameter, const size_t* sizes) {
  require(pointer_given(parameter, sizes));
  return {sizes[0], sizes[1], sizes[2]};
}

Rectangle check_range(std::string_view role, const BufferFacts& buffer, size_t offset, size_t size) {
  require(range_in_bounds(role, buffer, offset, size));
  return Rectangle::linear(offset, size);
}

/// `side` is the prefix of the parameters' names, and `buffer` is null for host memory.
Rectangle check_rectangle(std::string_view side, const size_t* origin, const size_t* region, size_t row_pitch,
                          size_t slice_pitch, const BufferFacts* buffer) {
  const Rectangle rectangle{check_triple("an origin", origin), check_triple("region", region), row_pitch, slice_pitch};
  require(rectangle_valid(side, rectangle, buffer));
  return rectangle;
}

// The host reads into memory that can be written.
void check_host_side(const BufferFacts& memory, void* host) {
  require(pointer_given("ptr", host));
  require(host_may_read(memory));
}

void check_host_side(const BufferFacts& memory, const void* host) {
  require(pointer_given("ptr", host));
  require(host_may_write(memory));
}

void check_transfer(Facts& facts, const QueueFacts& queue, cl_mem handle, size_t offset, size_t size, auto* host) {
  const MemoryFacts buffer = check_memory(facts, queue, handle, ObjectType::memory);
  check_range("buffer", buffer, offset, size);
  check_host_side(buffer, host);
}

void check_rectangle_transfer(Facts& facts, const QueueFacts& queue, cl_mem handle, const size_t* origin,
                              const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                              size_t host_row_pitch, size_t host_slice_pitch, auto* host) {
  const MemoryFacts buffer = check_memory(facts, queue, handle, ObjectType::memory);
  check_rectangle("buffer", origin, region, row_pitch, slice_pitch, &buffer);
  check_rectangle("host", host_origin, region, host_row_pitch, host_slice_pitch, nullptr);
  check_host_side(buffer, host);
}

/// A valid box of an image's pixels.
struct Box {
  Box(Facts& facts, const QueueFacts& queue, cl_mem handle, std::string_view origin_name, const size_t* origin,
      const size_t* size)
      : image(facts, check_memory(facts, queue, handle, ObjectType::image)) {
    const Extent corner = check_triple(origin_name, origin);
    region = check_triple("region", size);
    require(image_region_valid(origin_name, corner, region, extent_of(image.description)));
    bytes = box_in_image(image.description, image.pixel_bytes, corner, region);
  }

  /// The same pixels with no gaps, from `offset` in `buffer`.
  [[nodiscard]] Rectangle check_packed_in(const BufferFacts& buffer, size_t offset) const {
    check_range("buffer", buffer, offset, volume(bytes.region));
    return {{offset, 0, 0}, bytes.region};
  }

  ImageFacts image;
  Extent region;
  Rectangle bytes;
};

void check_image_transfer(const Box& box, size_t row_pitch, size_t slice_pitch, auto* host) {
  require(
      host_pitches_valid(box.image.description.image_type, box.region, box.image.pixel_bytes, row_pitch, slice_pitch));
  check_host_side(box.image, host);
}

}  // namespace

void check_clEnqueueReadBuffer(Facts& facts, cl_command_queue queue, cl_mem buffer, cl_bool, size_t offset, size_t size,
                               void* host, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_transfer(facts, check_command(facts, queue, waits, wait_list), buffer, offset, size, host);
}

void check_clEnqueueWriteBuffer(Facts& facts, cl_command_queue queue, cl_mem buffer, cl_bool, size_t offset,
                                size_t size, const void* host, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_transfer(facts, check_command(facts, queue, waits, wait_list), buffer, offset, size, host);
}

void check_clEnqueueReadBufferRect(Facts& facts, cl_command_queue queue, cl_mem buffer, cl_bool, const size_t* origin,
                                   const size_t* host_origin, const size_t* region, size_t row_pitch,
                                   size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, void* host,
                                   cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_rectangle_transfer(facts, check_command(facts, queue, waits, wait_list), buffer, origin, host_origin, region,
                           row_pitch, slice_pitch, host_row_pitch, host_slice_pitch, host);
}

void check_clEnqueueWriteBufferRect(Facts& facts, cl_command_queue queue, cl_mem buffer, cl_bool, const size_t* origin,
                                    const size_t* host_origin, const size_t* region, size_t row_pitch,
                                    size_t slice_pitch, size_t host_row_pitch, size_t host_slice_pitch,
                                    const void* host, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_rectangle_transfer(facts, check_command(facts, queue, waits, wait_list), buffer, origin, host_origin, region,
                           row_pitch, slice_pitch, host_row_pitch, host_slice_pitch, host);
}

void check_clEnqueueCopyBuffer(Facts& facts, cl_command_queue handle, cl_mem from, cl_mem to, size_t from_offset,
                               size_t to_offset, size_t size, cl_uint waits, const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  const MemoryFacts source = check_memory(facts, queue, from, ObjectType::memory),
                    destination = check_memory(facts, queue, to, ObjectType::memory);
  const Rectangle read = check_range("source buffer", source, from_offset, size);
  require(copy_valid(source, read, destination, check_range("destination buffer", destination, to_offset, size)));
}

void check_clEnqueueCopyBufferRect(Facts& facts, cl_command_queue handle, cl_mem from, cl_mem to,
                                   const size_t* from_origin, const size_t* to_origin, const size_t* region,
                                   size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch,
                                   size_t to_slice_pitch, cl_uint waits, const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  const MemoryFacts source = check_memory(facts, queue, from, ObjectType::memory),
                    destination = check_memory(facts, queue, to, ObjectType::memory);
  const Rectangle read = check_rectangle("src", from_origin, region, from_row_pitch, from_slice_pitch, &source),
                  written = check_rectangle("dst", to_origin, region, to_row_pitch, to_slice_pitch, &destination);
  require(copy_valid(source, read, destination, written));
}

void check_clEnqueueFillBuffer(Facts& facts, cl_command_queue queue, cl_mem buffer, const void* pattern,
                               size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                               const cl_event* wait_list, cl_event*) {
  require(fill_valid(check_memory(facts, check_command(facts, queue, waits, wait_list), buffer, ObjectType::memory),
                     pattern, pattern_size, offset, size));
}

void check_clEnqueueMapBuffer(Facts& facts, cl_command_queue queue, cl_mem buffer, cl_bool, cl_map_flags flags,
                              size_t offset, size_t size, cl_uint waits, const cl_event* wait_list, cl_event*,
                              cl_int*) {
  require(map_valid(check_memory(facts, check_command(facts, queue, waits, wait_list), buffer, ObjectType::memory),
                    flags, offset, size));
}

void check_clEnqueueUnmapMemObject(Facts& facts, cl_command_queue queue, cl_mem memory, void* pointer, cl_uint waits,
                                   const cl_event* wait_list, cl_event*) {
  check_member(facts, ObjectType::queue, check_command(facts, queue, waits, wait_list).context, memory);
  if (facts.refusal() == CL_INVALID_VALUE)
    throw not_mapped(pointer, ask<cl_uint>(facts.api().clGetMemObjectInfo, memory, CL_MEM_MAP_COUNT).value_or(0));
}

void check_clEnqueueMigrateMemObjects(Facts& facts, cl_command_queue handle, cl_uint count, const cl_mem* list,
                                      cl_mem_migration_flags flags, cl_uint waits, const cl_event* wait_list,
                                      cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  require(list_given({"num_mem_objects", count, "mem_objects", list}));
  expect(facts, migration_flags_valid(flags));
  for (cl_mem memory : std::span(list, count)) check_member(facts, ObjectType::queue, queue.context, memory);
}

void check_clEnqueueReadImage(Facts& facts, cl_command_queue queue, cl_mem image, cl_bool, const size_t* origin,
                              const size_t* region, size_t row_pitch, size_t slice_pitch, void* host, cl_uint waits,
                              const cl_event* wait_list, cl_event*) {
  const Box box(facts, check_command(facts, queue, waits, wait_list), image, "origin", origin, region);
  check_image_transfer(box, row_pitch, slice_pitch, host);
}

void check_clEnqueueWriteImage(Facts& facts, cl_command_queue queue, cl_mem image, cl_bool, const size_t* origin,
                               const size_t* region, size_t row_pitch, size_t slice_pitch, const void* host,
                               cl_uint waits, const cl_event* wait_list, cl_event*) {
  const Box box(facts, check_command(facts, queue, waits, wait_list), image, "origin", origin, region);
  check_image_transfer(box, row_pitch, slice_pitch, host);
}

void check_clEnqueueCopyImage(Facts& facts, cl_command_queue handle, cl_mem source, cl_mem destination,
                              const size_t* from_origin, const size_t* to_origin, const size_t* region, cl_uint waits,
                              const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  const Box from(facts, queue, source, "src_origin", from_origin, region);
  const Box to(facts, queue, destination, "dst_origin", to_origin, region);
  require(image_formats_match(from.image.format, to.image.format));
  require(copy_valid(from.image, from.bytes, to.image, to.bytes));
}

void check_clEnqueueCopyImageToBuffer(Facts& facts, cl_command_queue handle, cl_mem source, cl_mem destination,
                                      const size_t* origin, const size_t* region, size_t offset, cl_uint waits,
                                      const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  const Box from(facts, queue, source, "src_origin", origin, region);
  const MemoryFacts buffer = check_memory(facts, queue, destination, ObjectType::memory);
  require(copy_valid(from.image, from.bytes, buffer, from.check_packed_in(buffer, offset)));
}

void check_clEnqueueCopyBufferToImage(Facts& facts, cl_command_queue handle, cl_mem source, cl_mem destination,
                                      size_t offset, const size_t* origin, const size_t* region, cl_uint waits,
                                      const cl_event* wait_list, cl_event*) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  const MemoryFacts buffer = check_memory(facts, queue, source, ObjectType::memory);
  const Box to(facts, queue, destination, "dst_origin", origin, region);
  require(copy_valid(buffer, to.check_packed_in(buffer, offset), to.image, to.bytes));
}

void check_clEnqueueFillImage(Facts& facts, cl_command_queue queue, cl_mem image, const void* color,
                              const size_t* origin, const size_t* region, cl_uint waits, const cl_event* wait_list,
                              cl_event*) {
  const Box box(facts, check_command(facts, queue, waits, wait_list), image, "origin", origin, region);
  require(pointer_given("fill_color", color));
}

void check_clEnqueueMapImage(Facts& facts, cl_command_queue queue, cl_mem image, cl_bool, cl_map_flags flags,
                             const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                             cl_uint waits, const cl_event* wait_list, cl_event*, cl_int*) {
  const Box box(facts, check_command(facts, queue, waits, wait_list), image, "origin", origin, region);
  require(pointer_given("image_row_pitch", row_pitch));
  require(pointer_given("image_slice_pitch", slice_pitch || !has_slices(box.image.description.image_type)));
  require(map_valid({.flags = box.image.flags, .size = box.bytes.span()}, flags, 0, box.bytes.span()));
}

}  // namespace claro::rules
