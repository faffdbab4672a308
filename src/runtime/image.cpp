#include "runtime/image.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace claro::runtime {
namespace {

using abi::ChannelEncoding, abi::ChannelLayout;

struct ChannelType {
  cl_channel_type type;
  uint8_t bytes;
  ChannelEncoding encoding;
};

constexpr ChannelType kChannelTypes[] = {
    {CL_UNORM_INT8, 1, ChannelEncoding::unorm},
    {CL_UNORM_INT16, 2, ChannelEncoding::unorm},
    {CL_SNORM_INT8, 1, ChannelEncoding::snorm},
    {CL_SNORM_INT16, 2, ChannelEncoding::snorm},
    {CL_SIGNED_INT8, 1, ChannelEncoding::signed_integer},
    {CL_SIGNED_INT16, 2, ChannelEncoding::signed_integer},
    {CL_SIGNED_INT32, 4, ChannelEncoding::signed_integer},
    {CL_UNSIGNED_INT8, 1, ChannelEncoding::unsigned_integer},
    {CL_UNSIGNED_INT16, 2, ChannelEncoding::unsigned_integer},
    {CL_UNSIGNED_INT32, 4, ChannelEncoding::unsigned_integer},
    {CL_HALF_FLOAT, 2, ChannelEncoding::floating},
    {CL_FLOAT, 4, ChannelEncoding::floating},
};

struct ChannelOrder {
  cl_channel_order order;
  uint8_t channels;
  ChannelLayout layout;
  std::span<const cl_channel_type> types;  ///< none for all
};

constexpr cl_channel_type kByteTypes[] = {CL_UNORM_INT8}, kDepthTypes[] = {CL_UNORM_INT16, CL_FLOAT};
constexpr cl_channel_type kGreyTypes[] = {CL_UNORM_INT8,  CL_UNORM_INT16, CL_SNORM_INT8,
                                          CL_SNORM_INT16, CL_HALF_FLOAT,  CL_FLOAT};

/// Depth comes last.
constexpr ChannelOrder kChannelOrders[] = {
    {CL_R, 1, ChannelLayout::red_first},
    {CL_RG, 2, ChannelLayout::red_first},
    {CL_RGBA, 4, ChannelLayout::red_first},
    {CL_BGRA, 4, ChannelLayout::blue_first, kByteTypes},
    {CL_sRGBA, 4, ChannelLayout::red_first, kByteTypes},
    {CL_sBGRA, 4, ChannelLayout::blue_first, kByteTypes},
    {CL_A, 1, ChannelLayout::alpha},
    {CL_LUMINANCE, 1, ChannelLayout::luminance, kGreyTypes},
    {CL_INTENSITY, 1, ChannelLayout::intensity, kGreyTypes},
    {CL_DEPTH, 1, ChannelLayout::red_first, kDepthTypes},
};

constexpr std::vector<cl_image_format> list_formats() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders)
    for (const ChannelType& channel : kChannelTypes)
      if (order.types.empty() || std::ranges::count(order.types, channel.type) != 0)
        formats.push_back({order.order, channel.type});
  return formats;
}

constexpr auto kFormats = [] {
  std::array<cl_image_format, list_formats().size()> formats{};
  std::ranges::copy(list_formats(), formats.begin());
  return formats;
}();

double linear_to_srgb(double value) {
  return value < 0.0031308 ? 12.92 * value : 1.055 * std::pow(value, 1 / 2.4) - 0.055;
}

/// `bits` is one component of a colour. Only the channel's own bytes of the result count.
uint32_t encode_channel(abi::PixelFormat format, uint32_t bits, bool is_alpha) {
  const auto number = std::bit_cast<float>(bits);
  if (format.encoding == ChannelEncoding::floating)
    return format.channel_bytes == 2 ? cl_half_from_float(number, CL_HALF_RTE) : bits;

  const bool is_signed =
      format.encoding == ChannelEncoding::snorm || format.encoding == ChannelEncoding::signed_integer;
  const int64_t most = (int64_t{1} << (8 * format.channel_bytes - is_signed)) - 1;
  if (format.encoding == ChannelEncoding::unsigned_integer) return std::min<int64_t>(bits, most);
  if (format.encoding == ChannelEncoding::signed_integer)
    return std::clamp<int64_t>(std::bit_cast<int32_t>(bits), -most - 1, most);

  const float fraction = std::isnan(number) ? 0 : std::clamp(number, is_signed ? -2.0f : 0.0f, 1.0f);
  if (format.encoding == ChannelEncoding::srgb && !is_alpha) return std::lround(linear_to_srgb(fraction) * UINT8_MAX);
  // Ties go to even, whichever rounding mode the application has set.
  const float scaled = fraction * static_cast<float>(most);
  return std::max(std::lround(scaled - std::remainder(scaled, 1.0f)), -most - 1);
}

}  // namespace

std::span<const cl_image_format> image_formats(cl_mem_object_type type) {
  const bool has_depth = type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  return std::span(kFormats).first(kFormats.size() - (has_depth ? 0 : std::size(kDepthTypes)));
}

abi::PixelFormat pixel_format(const cl_image_format& format) {
  const ChannelType& channel = *std::ranges::find(kChannelTypes, format.image_channel_data_type, &ChannelType::type);
  const cl_channel_order order = format.image_channel_order;
  const ChannelOrder& known = *std::ranges::find(kChannelOrders, order, &ChannelOrder::order);
  return {.channels = known.channels,
          .channel_bytes = channel.bytes,
          .encoding = order == CL_sRGBA || order == CL_sBGRA ? ChannelEncoding::srgb : channel.encoding,
          .layout = known.layout};
}

void encode_pixel(abi::PixelFormat format, const void* color, std::byte* pixel) {
  std::array<uint32_t, 4> components{};
  const size_t first = format.layout == ChannelLayout::alpha ? 3 : 0;
  std::memcpy(components.data(), static_cast<const std::byte*>(color) + first * sizeof(uint32_t),
              format.channels * sizeof(uint32_t));
  if (format.layout == ChannelLayout::blue_first) std::swap(components[0], components[2]);
  for (size_t channel = 0; channel < format.channels; ++channel) {
    const uint32_t encoded = encode_channel(format, components[channel], channel == 3);
    std::memcpy(pixel + channel * format.channel_bytes, &encoded, format.channel_bytes);
  }
}

uint64_t Image::descriptor_on(const Device& device) {
  Device& memory = device.memory_owner();
  const std::scoped_lock lock(descriptors_mutex_);
  std::unique_ptr<Allocation>& allocation = descriptors_[&memory];
  if (!allocation) {
    abi::ImageDescriptor descriptor{.pixels = pixels_.address_on(device),
                                    .pitch = shape.pitch,
                                    .format = pixel,
                                    .channel_order = shape.format.image_channel_order,
                                    .channel_type = shape.format.image_channel_data_type};
    std::ranges::copy(shape.extent, descriptor.size.begin());
    allocation = memory.allocate_or_throw(
        {.bytes = sizeof descriptor, .contents = reinterpret_cast<const std::byte*>(&descriptor)});
  }
  return allocation->address();
}

uint32_t Sampler::kernel_value() const {
  constexpr uint32_t kNearest = 0x10, kLinear = 0x20;
  // OpenCL C has the addressing modes in the same order, above the bit for normalised coordinates.
  return modes_.normalized | (modes_.addressing - CL_ADDRESS_NONE) << 1 |
         (modes_.filter == CL_FILTER_LINEAR ? kLinear : kNearest);
}

}  // namespace claro::runtime
