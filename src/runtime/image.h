#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "abi/image.h"
#include "runtime/buffer.h"
#include "support/fork.h"

namespace claro::runtime {

/// Every device has these, for reading, writing and both.
std::span<const cl_image_format> image_formats(cl_mem_object_type type);

/// `format` is one of `image_formats`.
abi::PixelFormat pixel_format(const cl_image_format& format);

/// Stores a colour as write_image would. It is four floats, ints or uints, as the format asks, or one float for depth.
void encode_pixel(abi::PixelFormat format, const void* color, std::byte* pixel);

/// Where an image's pixels lie in its buffer. The layers of an array are the axis after the image's own.
struct ImageShape {
  cl_mem_object_type type;
  cl_image_format format;
  std::array<size_t, 3> extent;  ///< 1 along an axis that it lacks
  size_t row_pitch;              ///< as the API counts it, where each layer of a 1-D array has one row
  std::array<size_t, 2> pitch;   ///< bytes per step along the second and the third axis
};

/// What makes a buffer an image.
class Image {
 public:
  /// `source` is the buffer or image that the application made this one from, or null.
  Image(const Buffer& pixels, const ImageShape& layout, Buffer* source)
      : shape(layout), pixel(pixel_format(layout.format)), pixels_(pixels), source_(source) {}

  [[nodiscard]] Buffer* source() const { return source_.get(); }
  /// What a kernel's argument holds. The first call for a device allocates, and may throw DeviceError.
  uint64_t descriptor_on(const Device& device);

  const ImageShape shape;
  const abi::PixelFormat pixel;

 private:
  const Buffer& pixels_;
  Ref<Buffer> source_;
  ForkSafeMutex descriptors_mutex_;
  std::map<const Device*, std::unique_ptr<Allocation>> descriptors_;  ///< by the owner of the memory
};

class Sampler final : public Object<_cl_sampler, Kind::sampler> {
 public:
  struct Modes {
    cl_bool normalized;
    cl_addressing_mode addressing;
    cl_filter_mode filter;
  };

  Sampler(Context& context, const Modes& modes, std::vector<cl_sampler_properties> properties)
      : context_(context), modes_(modes), properties_(std::move(properties)) {}

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] const Modes& modes() const { return modes_; }
  [[nodiscard]] std::span<const cl_sampler_properties> properties() const { return properties_; }
  /// The modes as OpenCL C's CLK_ constants spell them.
  [[nodiscard]] uint32_t kernel_value() const;

 private:
  Ref<Context> context_;
  Modes modes_;
  std::vector<cl_sampler_properties> properties_;
};

}  // namespace claro::runtime
