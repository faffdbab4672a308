// Commands on buffers and images: read, write, copy, fill, map and migrate.

#include "api/transfer.h"

#include <cstring>

#include "api/enqueue.h"
#include "api/entry.h"
#include "api/image.h"
#include "rules/image.h"

namespace claro::api {
namespace {

using rules::Rectangle;
using runtime::Buffer;
using runtime::MemoryBox;
using runtime::Ref;
using runtime::Work;

rules::Extent triple(const size_t* sizes) { return {sizes[0], sizes[1], sizes[2]}; }

MemoryBox place_of(Buffer* buffer, const void* host, const Rectangle& rectangle) {
  return {Ref(buffer), static_cast<std::byte*>(const_cast<void*>(host)), rectangle.first_byte(), rectangle.row_step(),
          rectangle.slice_step()};
}

/// Reads if `Host` is writable memory, and writes if it is const.
template <class Host>
void transfer(const NewCommand& command, bool blocking, Buffer& buffer, const Rectangle& in_buffer, Host* host,
              const Rectangle& in_host) {
  runtime::Copy copy{place_of(&buffer, nullptr, in_buffer), place_of(nullptr, host, in_host), in_buffer.region};
  if (std::is_const_v<Host>) std::swap(copy.from, copy.to);
  command.work() = std::move(copy);
  command.submit(blocking);
}

template <class Host>
void enqueue_transfer(cl_command_queue queue, cl_mem handle, cl_bool blocking, size_t offset, size_t size, Host* host,
                      cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, std::is_const_v<Host> ? CL_COMMAND_WRITE_BUFFER : CL_COMMAND_READ_BUFFER,
                           {wait_count, wait_list, event});
  auto& buffer = unwrap<Buffer>(handle);
  transfer(command, blocking, buffer, Rectangle::linear(offset, size), host, Rectangle::linear(0, size));
}

template <class Host>
void enqueue_transfer_rect(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* buffer_origin,
                           const size_t* host_origin, const size_t* region, size_t buffer_row_pitch,
                           size_t buffer_slice_pitch, size_t host_row_pitch, size_t host_slice_pitch, Host* host,
                           cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, std::is_const_v<Host> ? CL_COMMAND_WRITE_BUFFER_RECT : CL_COMMAND_READ_BUFFER_RECT,
                           {wait_count, wait_list, event});
  auto& buffer = unwrap<Buffer>(handle);
  const Rectangle in_buffer{triple(buffer_origin), triple(region), buffer_row_pitch, buffer_slice_pitch};
  const Rectangle in_host{triple(host_origin), triple(region), host_row_pitch, host_slice_pitch};
  transfer(command, blocking, buffer, in_buffer, host, in_host);
}

runtime::Copy copy(cl_mem source, const Rectangle& from, cl_mem destination, const Rectangle& to) {
  return {place_of(&unwrap<Buffer>(source), nullptr, from), place_of(&unwrap<Buffer>(destination), nullptr, to),
          from.region};
}

runtime::Fill fill_row(MemoryBox target, size_t size, const void* pattern, size_t pattern_size) {
  runtime::Fill fill{std::move(target), {size, 1, 1}, pattern_size};
  std::memcpy(fill.pattern.data(), pattern, pattern_size);
  return fill;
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
                  size_t size, cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_MAP_BUFFER, {wait_count, wait_list, event});
  auto& buffer = unwrap<Buffer>(handle);
  return map(command, blocking, buffer, flags, Rectangle::linear(offset, size));
}

void enqueue_unmap(cl_command_queue queue, cl_mem handle, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_UNMAP_MEM_OBJECT, {wait_count, wait_list, event});
  auto& buffer = unwrap<Buffer>(handle);
  const auto closed = buffer.mappings.close(pointer);
  if (!closed) throw rules::not_mapped(pointer, buffer.mappings.count());
  command.work() = runtime::Unmap{Ref(buffer), closed->mapping, closed->is_last};
  command.submit();
}

void enqueue_migrate(cl_command_queue queue, cl_uint count, const cl_mem* handles, cl_mem_migration_flags flags,
                     cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_MIGRATE_MEM_OBJECTS, {wait_count, wait_list, event});
  runtime::Migrate migrate{.flags = flags};
  for (cl_mem handle : std::span(handles, count)) migrate.buffers.emplace_back(unwrap<Buffer>(handle));
  command.work() = std::move(migrate);
  command.submit();
}

/// A box of an image's pixels.
struct Box {
  Box(cl_mem handle, const size_t* origin, const size_t* size)
      : buffer(unwrap<Buffer>(handle)),
        image(*buffer.image),
        region(triple(size)),
        bytes(rectangle_in(image, triple(origin), region)) {}

  /// The same pixels with no gaps, from `offset` in a buffer.
  [[nodiscard]] Rectangle packed_at(size_t offset) const { return {{offset, 0, 0}, bytes.region}; }

  Buffer& buffer;
  const runtime::Image& image;
  rules::Extent region;
  Rectangle bytes;
};

template <class Host>
void enqueue_transfer_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                            const size_t* region, size_t row_pitch, size_t slice_pitch, Host* host, cl_uint wait_count,
                            const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, std::is_const_v<Host> ? CL_COMMAND_WRITE_IMAGE : CL_COMMAND_READ_IMAGE,
                           {wait_count, wait_list, event});
  const Box box(handle, origin, region);
  const cl_mem_object_type type = box.image.shape.type;
  transfer(command, blocking, box.buffer, box.bytes, host,
           rules::pixels_in_memory(type, box.region, box.image.pixel.bytes(), row_pitch, slice_pitch));
}

void* enqueue_map_image(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch,
                        cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_MAP_IMAGE, {wait_count, wait_list, event});
  const Box box(handle, origin, region);
  *row_pitch = box.image.shape.row_pitch;
  if (slice_pitch) *slice_pitch = slice_pitch_of(box.image.shape);
  return map(command, blocking, box.buffer, flags, box.bytes);
}

}  // namespace

Work copy_buffer(cl_mem source, cl_mem destination, size_t source_offset, size_t destination_offset, size_t size) {
  return copy(source, Rectangle::linear(source_offset, size), destination, Rectangle::linear(destination_offset, size));
}

Work copy_rectangle(cl_mem source, cl_mem destination, const size_t* source_origin, const size_t* destination_origin,
                    const size_t* region, size_t source_row_pitch, size_t source_slice_pitch,
                    size_t destination_row_pitch, size_t destination_slice_pitch) {
  return copy(source, {triple(source_origin), triple(region), source_row_pitch, source_slice_pitch}, destination,
              {triple(destination_origin), triple(region), destination_row_pitch, destination_slice_pitch});
}

Work fill_buffer(cl_mem buffer, const void* pattern, size_t pattern_size, size_t offset, size_t size) {
  return fill_row({.buffer = Ref(unwrap<Buffer>(buffer)), .offset = offset}, size, pattern, pattern_size);
}

Work copy_image(cl_mem source, cl_mem destination, const size_t* source_origin, const size_t* destination_origin,
                const size_t* region) {
  return copy(source, Box(source, source_origin, region).bytes, destination,
              Box(destination, destination_origin, region).bytes);
}

Work copy_from_image(cl_mem source, cl_mem destination, const size_t* origin, const size_t* region, size_t offset) {
  const Box from(source, origin, region);
  return copy(source, from.bytes, destination, from.packed_at(offset));
}

Work copy_to_image(cl_mem source, cl_mem destination, size_t offset, const size_t* origin, const size_t* region) {
  const Box to(destination, origin, region);
  return copy(source, to.packed_at(offset), destination, to.bytes);
}

Work fill_image(cl_mem image, const void* color, const size_t* origin, const size_t* region) {
  const Box box(image, origin, region);
  runtime::Fill fill{place_of(&box.buffer, nullptr, box.bytes), box.bytes.region, box.image.pixel.bytes()};
  runtime::encode_pixel(box.image.pixel, color, fill.pattern.data());
  return fill;
}

Work copy_memory(void* to, const void* from, size_t size) {
  if (size == 0) return runtime::NoWork{};
  const Rectangle bytes = Rectangle::linear(0, size);
  return runtime::Copy{place_of(nullptr, from, bytes), place_of(nullptr, to, bytes), bytes.region};
}

Work fill_memory(void* target, const void* pattern, size_t pattern_size, size_t size) {
  return fill_row({.host = static_cast<std::byte*>(target)}, size, pattern, pattern_size);
}

void add_transfer_calls(rules::Dispatch& table) {
  serve<call::clEnqueueReadBuffer, enqueue_transfer<void>>(table);
  serve<call::clEnqueueWriteBuffer, enqueue_transfer<const void>>(table);
  serve<call::clEnqueueReadBufferRect, enqueue_transfer_rect<void>>(table);
  serve<call::clEnqueueWriteBufferRect, enqueue_transfer_rect<const void>>(table);
  serve<call::clEnqueueCopyBuffer, Enqueue<CL_COMMAND_COPY_BUFFER, copy_buffer>::run>(table);
  serve<call::clEnqueueCopyBufferRect, Enqueue<CL_COMMAND_COPY_BUFFER_RECT, copy_rectangle>::run>(table);
  serve<call::clEnqueueFillBuffer, Enqueue<CL_COMMAND_FILL_BUFFER, fill_buffer>::run>(table);
  serve<call::clEnqueueMapBuffer, enqueue_map>(table);
  serve<call::clEnqueueUnmapMemObject, enqueue_unmap>(table);
  serve<call::clEnqueueMigrateMemObjects, enqueue_migrate>(table);
  serve<call::clEnqueueReadImage, enqueue_transfer_image<void>>(table);
  serve<call::clEnqueueWriteImage, enqueue_transfer_image<const void>>(table);
  serve<call::clEnqueueCopyImage, Enqueue<CL_COMMAND_COPY_IMAGE, copy_image>::run>(table);
  serve<call::clEnqueueCopyImageToBuffer, Enqueue<CL_COMMAND_COPY_IMAGE_TO_BUFFER, copy_from_image>::run>(table);
  serve<call::clEnqueueCopyBufferToImage, Enqueue<CL_COMMAND_COPY_BUFFER_TO_IMAGE, copy_to_image>::run>(table);
  serve<call::clEnqueueFillImage, Enqueue<CL_COMMAND_FILL_IMAGE, fill_image>::run>(table);
  serve<call::clEnqueueMapImage, enqueue_map_image>(table);
}

}  // namespace claro::api
