#pragma once

// What kernels see of images and samplers. src/builtins/image.h has the same layouts in OpenCL C.

#include <array>
#include <cstdint>

namespace claro::abi {

/// How a channel's bits stand for a number.
enum class ChannelEncoding : uint8_t { unorm, snorm, signed_integer, unsigned_integer, floating, srgb };

/// Which components of a colour the channels are. The last three have one channel: a luminance is red, green and blue,
/// and an intensity all four.
enum class ChannelLayout : uint8_t { red_first, blue_first, alpha, luminance, intensity };

/// Kernels take it as one 32-bit word, which is never 0.
struct PixelFormat {
  uint8_t channels, channel_bytes;  ///< each 1, 2 or 4
  ChannelEncoding encoding;
  ChannelLayout layout;

  [[nodiscard]] constexpr uint32_t bytes() const { return channels * channel_bytes; }
};

/// What an image argument points to. It never changes. The layers of an array are the axis after the image's own.
struct alignas(16) ImageDescriptor {
  std::array<int32_t, 4> size;    ///< along each of three axes; 1 where there is none
  uint64_t pixels;                ///< the device address of the first
  std::array<uint64_t, 2> pitch;  ///< bytes per step along the second and the third axis
  PixelFormat format;
  uint32_t channel_order, channel_type;  ///< as the application gave them
};

}  // namespace claro::abi
