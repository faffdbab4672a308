#pragma once

#include "rules/memory.h"
#include "runtime/image.h"

namespace claro::api {

/// A box of an image's pixels, as bytes of its buffer.
rules::Rectangle rectangle_in(const runtime::Image& image, const std::array<size_t, 3>& origin,
                              const std::array<size_t, 3>& region);

/// CL_IMAGE_SLICE_PITCH.
size_t slice_pitch_of(const runtime::ImageShape& shape);

/// The answer to a query that bounds an axis. It is the same on every device.
constexpr size_t image_limit(cl_device_info query) {
  switch (query) {
    case CL_DEVICE_IMAGE2D_MAX_WIDTH:
    case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
      return 32768;
    case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return size_t{1} << 26;
    default:
      return 4096;
  }
}

}  // namespace claro::api
