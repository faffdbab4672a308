#include "capture/transfer.h"

#include "claro/error.hpp"
#include "rules/ask.h"
#include "support/text.h"

namespace claro::capture {

using rules::ask, rules::create, rules::require_success;

/// A run of a memory's bytes, which for an image is also a box of pixels.
struct Transfers::Piece {
  uint64_t offset, bytes;
  std::array<size_t, 3> origin, region;

  /// Calls `visit(piece)` for pieces of a block at most that make up the memory.
  static void for_each(const Memory& memory, const auto& visit) {
    if (!memory.image)
      return for_each_block(memory.bytes, kBlockBytes, [&](uint64_t at, uint64_t size) { visit(Piece{at, size}); });
    const std::array<uint64_t, 3>& extent = memory.image->extent;
    const uint64_t pixel = memory.image->pixel_bytes, row = pixel * extent[0];
    for (uint64_t z = 0; z < extent[2]; ++z)
      for_each_block(extent[1], std::max<uint64_t>(kBlockBytes / row, 1), [&](uint64_t y, uint64_t rows) {
        for_each_block(extent[0], kBlockBytes / pixel, [&](uint64_t x, uint64_t pixels) {
          visit(Piece{(z * extent[1] + y) * row + x * pixel, rows * pixels * pixel, {x, y, z}, {pixels, rows, 1}});
        });
      });
  }
};

Transfers::Transfers(const rules::Dispatch& api, cl_command_queue queue) : api_(api), queue_(queue) {
  cl_device_id device = ask<cl_device_id>(api.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE).value_or(nullptr);
  platform_ = ask<cl_platform_id>(api.clGetDeviceInfo, device, CL_DEVICE_PLATFORM).value_or(nullptr);
}

void Transfers::download(const Launch& launch, std::span<const Placement> placements, Snapshot& to) const {
  std::vector<char> block;
  for (size_t index = 0; index < placements.size(); ++index) {
    const Memory& memory = launch.memories[index];
    if (!memory.has_contents) continue;
    const uint64_t start = start_in_snapshot(launch, index);
    Piece::for_each(memory, [&](const Piece& piece) {
      block.resize(piece.bytes);
      read(memory, placements[index], piece, block.data());
      to.write(start + piece.offset, block);
    });
  }
}

void Transfers::upload(const Launch& launch, std::span<const Placement> placements, Snapshot& from) const {
  for (size_t index = 0; index < placements.size(); ++index) {
    const Memory& memory = launch.memories[index];
    if (!memory.has_contents) continue;
    const uint64_t start = start_in_snapshot(launch, index);
    Piece::for_each(memory, [&](const Piece& piece) {
      write(memory, placements[index], piece, from.read(start + piece.offset, piece.bytes).data());
    });
  }
}

void Transfers::copy_allocation(Placement::Way way, void* to, const void* from, size_t bytes) const {
  if (way == Placement::Way::svm)
    return require_success("clEnqueueSVMMemcpy",
                           api_.clEnqueueSVMMemcpy(queue_, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
  const auto copy = extension<rules::call::clEnqueueMemcpyINTEL>();
  require_success("clEnqueueMemcpyINTEL",
                  copy ? copy(queue_, CL_TRUE, to, from, bytes, 0, nullptr, nullptr) : CL_INVALID_OPERATION);
}

/// The host may not read the object, but the device may copy it.
void Transfers::read_hidden(const Memory& memory, cl_mem object, const Piece& piece, char* to) const {
  cl_context context = ask<cl_context>(api_.clGetCommandQueueInfo, queue_, CL_QUEUE_CONTEXT).value_or(nullptr);
  const Held<cl_mem> copy(create("clCreateBuffer", api_.clCreateBuffer, context, 0, piece.bytes, nullptr),
                          api_.clReleaseMemObject);
  cl_event copied = nullptr;
  if (memory.image)
    require_success("clEnqueueCopyImageToBuffer",
                    api_.clEnqueueCopyImageToBuffer(queue_, object, copy.get(), piece.origin.data(),
                                                    piece.region.data(), 0, 0, nullptr, &copied));
  else
    require_success("clEnqueueCopyBuffer", api_.clEnqueueCopyBuffer(queue_, object, copy.get(), piece.offset, 0,
                                                                    piece.bytes, 0, nullptr, &copied));
  const Held<cl_event> held(copied, api_.clReleaseEvent);
  require_success("clEnqueueReadBuffer",
                  api_.clEnqueueReadBuffer(queue_, copy.get(), CL_TRUE, 0, piece.bytes, to, 1, &copied, nullptr));
}

void Transfers::read(const Memory& memory, const Placement& placement, const Piece& piece, char* to) const {
  if (placement.way != Placement::Way::object)
    return copy_allocation(placement.way, to, static_cast<char*>(placement.handle) + piece.offset, piece.bytes);
  auto* object = static_cast<cl_mem>(placement.handle);
  const auto flags = ask<cl_mem_flags>(api_.clGetMemObjectInfo, object, CL_MEM_FLAGS).value_or(0);
  if (flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY))
    read_hidden(memory, object, piece, to);
  else if (memory.image)
    require_success("clEnqueueReadImage", api_.clEnqueueReadImage(queue_, object, CL_TRUE, piece.origin.data(),
                                                                  piece.region.data(), 0, 0, to, 0, nullptr, nullptr));
  else
    require_success("clEnqueueReadBuffer", api_.clEnqueueReadBuffer(queue_, object, CL_TRUE, piece.offset, piece.bytes,
                                                                    to, 0, nullptr, nullptr));
}

void Transfers::write(const Memory& memory, const Placement& placement, const Piece& piece, const char* from) const {
  auto* object = static_cast<cl_mem>(placement.handle);
  if (placement.way != Placement::Way::object)
    copy_allocation(placement.way, static_cast<char*>(placement.handle) + piece.offset, from, piece.bytes);
  else if (memory.image)
    require_success("clEnqueueWriteImage",
                    api_.clEnqueueWriteImage(queue_, object, CL_TRUE, piece.origin.data(), piece.region.data(), 0, 0,
                                             from, 0, nullptr, nullptr));
  else
    require_success("clEnqueueWriteBuffer", api_.clEnqueueWriteBuffer(queue_, object, CL_TRUE, piece.offset,
                                                                      piece.bytes, from, 0, nullptr, nullptr));
}

cl_image_desc descriptor_of(const Image& image) {
  cl_image_desc descriptor{.image_type = image.type, .image_width = image.extent[0]};
  (image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? descriptor.image_array_size : descriptor.image_height) = image.extent[1];
  (image.type == CL_MEM_OBJECT_IMAGE2D_ARRAY ? descriptor.image_array_size : descriptor.image_depth) = image.extent[2];
  return descriptor;
}

}  // namespace claro::capture
