// Commands on buffers and images: read, write, copy, fill, map and migrate.

#include <cstring>

#include "api/dispatch.h"
#include "api/enqueue.h"
#include "api/image.h"
#include "rules/image.h"
#include "support/arithmetic.h"

namespace claro::api {
namespace {

using rules::Rectangle;
using runtime::Buffer;
using runtime::Place;
using runtime::Ref;

/// One side of a rectangular transfer, as the application passes it.
struct Side {
  std::string_view name;
  const size_t* origin;
  size_t row_pitch, slice_pitch;
};

/// `buffer` is null for host memory.
Rectangle checked_rectangle(const Side& side, const size_t* region, const Buffer* buffer) {
  require(rules::pointer_given("an origin", side.origin));
  require(rules::pointer_given("region", region));
  const Rectangle rectangle{{side.origin[0], side.origin[1], side.origin[2]},
                            {region[0], region[1], region[2]},
                            side.row_pitch,
                            side.slice_pitch};
  const rules::BufferFacts facts = buffer ? facts_of(*buffer) : rules::BufferFacts{};
  require(rules::rectangle_valid(side.name, rectangle, buffer ? &facts : nullptr));
  return rectangle;
}

Rectangle checked_range(std::string_view role, const Buffer& buffer, size_t offset, size_t size) {
  require(rules::range_in_bounds(role, facts_of(buffer), offset, size));
  return Rectangle::linear(offset, size);
}

Place place_of(Buffer* buffer, const void* host, const Rectangle& rectangle) {
  return {Ref(buffer), static_cast<std::byte*>(const_cast<void*>(host)), rectangle.first_byte(), rectangle.row_step(),
          rectangle.slice_step()};
}

/// Reads if `Host` is writable memory, and writes if it is const.
template <class Host>
void transfer(const NewCommand& command, bool blocking, Buffer& buffer, const Rectangle& in_buffer, Host* host,
              const Rectangle& in_host) {
  constexpr bool kWrites = std::is_const_v<Host>;
  require(rules::pointer_given("ptr", host));
  require(kWrites ? rules::host_may_write(facts_of_storage(buffer)) : rules::host_may_read(facts_of_storage(buffer)));
  runtime::Copy copy{place_of(&buffer, nullptr, in_buffer), place_of(nullptr, host, in_host), in_buffer.region};
  if (kWrites) std::swap(copy.from, copy.to);
  command.work() = std::move(copy);
  command.submit(blocking);
}

template <class Host>
cl_int enqueue_transfer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset, size_t size, Host* host,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  constexpr bool kWrites = std::is_const_v<Host>;
  return guard(kWrites ? "clEnqueueWriteBuffer" : "clEnqueueReadBuffer", queue, [&] {
    const NewCommand command(queue, kWrites ? CL_COMMAND_WRITE_BUFFER : CL_COMMAND_READ_BUFFER,
                             {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(handle);
    transfer(command, blocking, buffer, checked_range("buffer", buffer, offset, size), host,
             Rectangle::linear(0, size));
  });
}

template <class Host>
cl_int enqueue_transfer_rect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* buffer_origin,
                             const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                             size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, Host* host,
                             cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  constexpr bool kWrites = std::is_const_v<Host>;
  return guard(kWrites ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect", queue, [&] {
    const NewCommand command(queue, kWrites ? CL_COMMAND_WRITE_BUFFER_RECT : CL_COMMAND_READ_BUFFER_RECT,
                             {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(handle);
    const Rectangle in_buffer =
        checked_rectangle({"buffer", buffer_origin, buffer_row_pitch, buffer_slice_pitch}, region, &buffer);
    const Rectangle in_host =
        checked_rectangle({"host", host_origin, host_row_pitch, host_slice_pitch}, region, nullptr);
    transfer(command, blocking, buffer, in_buffer, host, in_host);
  });
}

void copy(const NewCommand& command, Buffer& source, const Rectangle& from, Buffer& destination, const Rectangle& to) {
  require(rules::copy_valid(facts_of_storage(source), from, facts_of_storage(destination), to));
  command.work() = runtime::Copy{place_of(&source, nullptr, from), place_of(&destination, nullptr, to), from.region};
  command.submit();
}

cl_int enqueue_copy(cl_command_queue queue, cl_mem source_handle, cl_mem destination_handle, size_t source_offset,
                    size_t destination_offset, size_t size, cl_uint wait_count, const cl_event* wait_list,
                    cl_event* event) noexcept {
  return guard("clEnqueueCopyBuffer", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_COPY_BUFFER, {wait_count, wait_list, event});
    auto &source = command.use<Buffer>(source_handle), &destination = command.use<Buffer>(destination_handle);
    const Rectangle from = checked_range("source buffer", source, source_offset, size);
    copy(command, source, from, destination,
         checked_range("destination buffer", destination, destination_offset, size));
  });
}

cl_int enqueue_copy_rect(cl_command_queue queue, cl_mem source_handle, cl_mem destination_handle,
                         const size_t* source_origin, const size_t* destination_origin, const size_t* region,
                         size_t source_row_pitch, size_t source_slice_pitch, size_t destination_row_pitch,
                         size_t destination_slice_pitch, cl_uint wait_count, const cl_event* wait_list,
                         cl_event* event) noexcept {
  return guard("clEnqueueCopyBufferRect", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_COPY_BUFFER_RECT, {wait_count, wait_list, event});
    auto &source = command.use<Buffer>(source_handle), &destination = command.use<Buffer>(destination_handle);
    const Rectangle from =
        checked_rectangle({"src", source_origin, source_row_pitch, source_slice_pitch}, region, &source);
    const Rectangle to = checked_rectangle({"dst", destination_origin, destination_row_pitch, destination_slice_pitch},
                                           region, &destination);
    copy(command, source, from, destination, to);
  });
}

cl_int enqueue_fill(cl_command_queue queue, cl_mem handle, const void* pattern, size_t pattern_size, size_t offset,
                    size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueFillBuffer", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_FILL_BUFFER, {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(handle);
    require(rules::fill_valid(facts_of(buffer), pattern, pattern_size, offset, size));
    runtime::Fill fill{{.buffer = Ref(buffer), .offset = offset}, {size, 1, 1}, pattern_size};
    std::memcpy(fill.pattern.data(), pattern, pattern_size);
    command.work() = std::move(fill);
    command.submit();
  });
}

void* map(const NewCommand& command, bool blocking, Buffer& buffer, cl_map_flags flags, const Rectangle& bytes) {
  const runtime::Mapping mapping = buffer.map(
      {&command.queue().device(), flags, bytes.first_byte(), bytes.region, bytes.row_step(), bytes.slice_step()});
  command.work() = runtime::Map{Ref(buffer), mapping};
  try {
    command.submit(blocking);
  } catch (...) {
    buffer.mappings.close(mapping.pointer);
    throw;
  }
  return mapping.pointer;
}

void* enqueue_map(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags, size_t offset,
                  size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event,
                  cl_int* status) noexcept {
  return create("clEnqueueMapBuffer", queue, status, [&] {
    const NewCommand command(queue, CL_COMMAND_MAP_BUFFER, {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(handle);
    require(rules::map_valid(facts_of(buffer), flags, offset, size));
    return map(command, blocking, buffer, flags, Rectangle::linear(offset, size));
  });
}

cl_int enqueue_unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count,
                     const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueUnmapMemObject", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(handle);
    const std::optional<runtime::Mapping> mapping = buffer.mappings.close(pointer);
    if (!mapping) throw rules::not_mapped(pointer, buffer.mappings.count());
    command.work() = runtime::Unmap{Ref(buffer), *mapping};
    command.submit();
  });
}

cl_int enqueue_migrate(cl_command_queue queue, cl_uint count, const cl_mem* handles, cl_mem_migration_flags flags,
                       cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueMigrateMemObjects", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {wait_count, wait_list, event});
    require(rules::list_given({"num_mem_objects", count, "mem_objects", handles}));
    require(rules::migration_flags_valid(flags));
    runtime::Migrate migrate{.flags = flags};
    for (cl_mem handle : std::span(handles, count)) migrate.buffers.emplace_back(command.use<Buffer>(handle));
    command.work() = std::move(migrate);
    command.submit();
  });
}

/// A box of an image's pixels.
struct Box {
  Box(const NewCommand& command, cl_mem handle, std::string_view origin_name, const size_t* origin, const size_t* size)
      : buffer(command.use<Buffer>(unwrap_image(handle).handle())), image(*buffer.image) {
    require(rules::pointer_given(origin_name, origin));
    require(rules::pointer_given("region", size));
    const rules::Extent corner{origin[0], origin[1], origin[2]};
    region = {size[0], size[1], size[2]};
    require(rules::image_region_valid(origin_name, corner, region, image.shape.extent));
    bytes = rectangle_in(image, corner, region);
  }

  /// The same pixels with no gaps, from `offset` in `other`.
  [[nodiscard]] Rectangle packed_in(const Buffer& other, size_t offset) const {
    require(rules::range_in_bounds("buffer", facts_of(other), offset, volume(bytes.region)));
    return {{offset, 0, 0}, bytes.region};
  }

  Buffer& buffer;
  const runtime::Image& image;
  rules::Extent region;
  Rectangle bytes;
};

template <class Host>
cl_int enqueue_transfer_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                              const size_t* region, size_t row_pitch, size_t slice_pitch, Host* host,
                              cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  constexpr bool kWrites = std::is_const_v<Host>;
  return guard(kWrites ? "clEnqueueWriteImage" : "clEnqueueReadImage", queue, [&] {
    const NewCommand command(queue, kWrites ? CL_COMMAND_WRITE_IMAGE : CL_COMMAND_READ_IMAGE,
                             {wait_count, wait_list, event});
    const Box box(command, handle, "origin", origin, region);
    const cl_mem_object_type type = box.image.shape.type;
    require(rules::host_pitches_valid(type, box.region, box.image.pixel.bytes(), row_pitch, slice_pitch));
    transfer(command, blocking, box.buffer, box.bytes, host,
             rules::pixels_in_memory(type, box.region, box.image.pixel.bytes(), row_pitch, slice_pitch));
  });
}

cl_int enqueue_copy_image(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* source_origin,
                          const size_t* destination_origin, const size_t* region, cl_uint wait_count,
                          const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueCopyImage", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_COPY_IMAGE, {wait_count, wait_list, event});
    const Box from(command, source, "src_origin", source_origin, region);
    const Box to(command, destination, "dst_origin", destination_origin, region);
    require(rules::image_formats_match(from.image.shape.format, to.image.shape.format));
    copy(command, from.buffer, from.bytes, to.buffer, to.bytes);
  });
}

cl_int enqueue_copy_from_image(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* origin,
                               const size_t* region, size_t offset, cl_uint wait_count, const cl_event* wait_list,
                               cl_event* event) noexcept {
  return guard("clEnqueueCopyImageToBuffer", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_COPY_IMAGE_TO_BUFFER, {wait_count, wait_list, event});
    const Box from(command, source, "src_origin", origin, region);
    auto& buffer = command.use<Buffer>(destination);
    copy(command, from.buffer, from.bytes, buffer, from.packed_in(buffer, offset));
  });
}

cl_int enqueue_copy_to_image(cl_command_queue queue, cl_mem source, cl_mem destination, size_t offset,
                             const size_t* origin, const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                             cl_event* event) noexcept {
  return guard("clEnqueueCopyBufferToImage", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_COPY_BUFFER_TO_IMAGE, {wait_count, wait_list, event});
    auto& buffer = command.use<Buffer>(source);
    const Box to(command, destination, "dst_origin", origin, region);
    copy(command, buffer, to.packed_in(buffer, offset), to.buffer, to.bytes);
  });
}

cl_int enqueue_fill_image(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint wait_count, const cl_event* wait_list,
                          cl_event* event) noexcept {
  return guard("clEnqueueFillImage", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_FILL_IMAGE, {wait_count, wait_list, event});
    const Box box(command, handle, "origin", origin, region);
    require(rules::pointer_given("fill_color", color));
    runtime::Fill fill{place_of(&box.buffer, nullptr, box.bytes), box.bytes.region, box.image.pixel.bytes()};
    runtime::encode_pixel(box.image.pixel, color, fill.pattern.data());
    command.work() = std::move(fill);
    command.submit();
  });
}

void* enqueue_map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event, cl_int* status) noexcept {
  return create("clEnqueueMapImage", queue, status, [&] {
    const NewCommand command(queue, CL_COMMAND_MAP_IMAGE, {wait_count, wait_list, event});
    const Box box(command, handle, "origin", origin, region);
    require(rules::pointer_given("image_row_pitch", row_pitch));
    require(rules::pointer_given("image_slice_pitch", slice_pitch || !rules::has_slices(box.image.shape.type)));
    require(rules::map_valid(facts_of_storage(box.buffer), flags, box.bytes.first_byte(), box.bytes.span()));
    *row_pitch = box.image.shape.row_pitch;
    if (slice_pitch) *slice_pitch = slice_pitch_of(box.image.shape);
    return map(command, blocking, box.buffer, flags, box.bytes);
  });
}

}  // namespace

void add_transfer_calls(cl_icd_dispatch& table) {
  table.clEnqueueReadBuffer = enqueue_transfer<void>;
  table.clEnqueueWriteBuffer = enqueue_transfer<const void>;
  table.clEnqueueReadBufferRect = enqueue_transfer_rect<void>;
  table.clEnqueueWriteBufferRect = enqueue_transfer_rect<const void>;
  table.clEnqueueCopyBuffer = enqueue_copy;
  table.clEnqueueCopyBufferRect = enqueue_copy_rect;
  table.clEnqueueFillBuffer = enqueue_fill;
  table.clEnqueueMapBuffer = enqueue_map;
  table.clEnqueueUnmapMemObject = enqueue_unmap;
  table.clEnqueueMigrateMemObjects = enqueue_migrate;
  table.clEnqueueReadImage = enqueue_transfer_image<void>;
  table.clEnqueueWriteImage = enqueue_transfer_image<const void>;
  table.clEnqueueCopyImage = enqueue_copy_image;
  table.clEnqueueCopyImageToBuffer = enqueue_copy_from_image;
  table.clEnqueueCopyBufferToImage = enqueue_copy_to_image;
  table.clEnqueueFillImage = enqueue_fill_image;
  table.clEnqueueMapImage = enqueue_map_image;
}

}  // namespace claro::api
