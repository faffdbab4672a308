// Images and samplers, against the specification's formulas.

#include <CL/cl_half.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "common/counting.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using Box = std::array<size_t, 3>;
using Bytes = std::vector<uint8_t>;
using Color = std::array<float, 4>;
using Image = Owned<cl_mem>;

constexpr cl_image_format kByte{CL_R, CL_UNSIGNED_INT8}, kFloat{CL_R, CL_FLOAT};
constexpr Box kCorner{};

struct Modes {
  cl_bool normalized;
  cl_addressing_mode addressing;
  cl_filter_mode filter;
};

struct Images : testing::Test, Session {
  [[nodiscard]] Image image(cl_image_format format, cl_image_desc shape, const void* pixels = nullptr,
                            cl_mem_flags flags = CL_MEM_COPY_HOST_PTR) const {
    cl_int status = CL_SUCCESS;
    Image made(clCreateImage(context(), pixels ? flags : 0, &format, &shape, const_cast<void*>(pixels), &status));
    check(status);
    return made;
  }

  [[nodiscard]] Bytes pixels_of(cl_mem source, const Box& size, const Box& origin = {}) const {
    Bytes bytes(size[0] * size[1] * size[2] * info<size_t>(clGetImageInfo, source, CL_IMAGE_ELEMENT_SIZE));
    check(clEnqueueReadImage(queue(), source, CL_TRUE, origin.data(), size.data(), 0, 0, bytes.data(), 0, nullptr,
                             nullptr));
    return bytes;
  }

  [[nodiscard]] cl_sampler sampler(const Modes& modes) const {
    const cl_sampler_properties list[] = {CL_SAMPLER_NORMALIZED_COORDS,
                                          modes.normalized,
                                          CL_SAMPLER_ADDRESSING_MODE,
                                          modes.addressing,
                                          CL_SAMPLER_FILTER_MODE,
                                          modes.filter,
                                          0};
    return clCreateSamplerWithProperties(context(), list, nullptr);
  }

  void fill(cl_mem target, const void* color, const Box& origin, const Box& size) const {
    check(clEnqueueFillImage(queue(), target, color, origin.data(), size.data(), 0, nullptr, nullptr));
  }
};

enum class Family : uint8_t { real, signed_integer, unsigned_integer };

struct Channel {
  cl_channel_type type;
  size_t bytes;
  Family family;
  double scale;  ///< the integer that stands for 1, negative if the type has a sign; 0 if it is not normalised
};

constexpr Channel kChannels[] = {
    {CL_UNORM_INT8, 1, Family::real, 255},
    {CL_UNORM_INT16, 2, Family::real, 65535},
    {CL_SNORM_INT8, 1, Family::real, -127},
    {CL_SNORM_INT16, 2, Family::real, -32767},
    {CL_HALF_FLOAT, 2, Family::real},
    {CL_FLOAT, 4, Family::real},
    {CL_SIGNED_INT8, 1, Family::signed_integer},
    {CL_SIGNED_INT16, 2, Family::signed_integer},
    {CL_SIGNED_INT32, 4, Family::signed_integer},
    {CL_UNSIGNED_INT8, 1, Family::unsigned_integer},
    {CL_UNSIGNED_INT16, 2, Family::unsigned_integer},
    {CL_UNSIGNED_INT32, 4, Family::unsigned_integer},
};

/// Component `index` of the colour of `pixel`.
double decoded(cl_channel_order order, const Channel& channel, const uint8_t* pixel, size_t index) {
  if (order == CL_A) return index == 3 ? decoded(CL_R, channel, pixel, 0) : 0;
  if (order == CL_INTENSITY || (order == CL_LUMINANCE && index < 3)) return decoded(CL_R, channel, pixel, 0);
  if (order == CL_LUMINANCE) return 1;
  if (index >= (order == CL_R ? 1 : order == CL_RG ? 2 : 4)) return index == 3;
  const bool is_swapped = (order == CL_BGRA || order == CL_sBGRA) && index % 2 == 0;
  uint32_t bits = 0;
  std::memcpy(&bits, pixel + (is_swapped ? 2 - index : index) * channel.bytes, channel.bytes);
  if (channel.type == CL_FLOAT) return std::bit_cast<float>(bits);
  if (channel.type == CL_HALF_FLOAT) return cl_half_to_float(bits);
  const double range = std::ldexp(1, 8 * static_cast<int>(channel.bytes));
  const double integer =
      (channel.family == Family::signed_integer || channel.scale < 0) && bits >= range / 2 ? bits - range : bits;
  if (channel.family != Family::real) return integer;
  const double value = std::max(integer / std::abs(channel.scale), -1.0);
  if (index == 3 || (order != CL_sRGBA && order != CL_sBGRA)) return value;
  return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

// A kernel has code of its own for its first 16 combinations of formats, so each format meets both kinds of code.
TEST_F(Images, EveryFormatIsReadWrittenAndFilled) {
  constexpr std::string_view kSource = R"(
    kernel void k(read_only image1d_t in, write_only image1d_t out, uchar family, global uint4* seen, uint4 extreme) {
      int x = get_global_id(0);
      uint4 color = family == 0 ? as_uint4(read_imagef(in, x)) : family == 1 ? as_uint4(read_imagei(in, x)) : read_imageui(in, x);
      seen[x] = color;
      if (x == get_image_width(in) - 1) color = extreme;
      if (family == 0) write_imagef(out, x, as_float4(color));
      if (family == 1) write_imagei(out, x, as_int4(color));
      if (family == 2) write_imageui(out, x, color);
    })";
  constexpr size_t kWidth = 257;
  constexpr cl_image_desc kLine{CL_MEM_OBJECT_IMAGE1D, kWidth};
  std::vector<cl_image_format> formats(64);
  cl_uint count = 0;
  check(clGetSupportedImageFormats(context(), 0, kLine.image_type, formats.size(), formats.data(), &count));
  ASSERT_EQ(count, 63);

  for (size_t first = 0; first < count; first += 16) {
    const Kernel k = kernel(kSource, "k");
    for (size_t step = 0; step < count; ++step) {
      const cl_image_format format = formats[(first + step) % count];
      SCOPED_TRACE(testing::Message() << std::hex << format.image_channel_order << ' '
                                      << format.image_channel_data_type);
      const Channel& channel = *std::ranges::find(kChannels, format.image_channel_data_type, &Channel::type);
      const Image out = image(format, kLine);
      const size_t size = info<size_t>(clGetImageInfo, out.get(), CL_IMAGE_ELEMENT_SIZE);
      Bytes bytes(kWidth * size);
      for (size_t i = 0; i < bytes.size(); ++i) bytes[i] = i / size + i % size * 37;
      std::fill_n(bytes.begin(), size, 0xff);
      const Image in = image(format, kLine, bytes.data());
      const auto seen = buffer<cl_uint>(4 * kWidth);
      const auto extreme = channel.family == Family::real ? std::bit_cast<cl_uint4>(Color{7, -3, 0.3f, 0.5f})
                                                          : cl_uint4{{70000, -70000U, 200, 5}};
      run(k, {{kWidth}}, in, out, channel.family, seen, extreme);

      const std::vector<cl_uint> colors = read(seen);
      const Bytes written = pixels_of(out, {kWidth, 1, 1});
      for (size_t i = 0; i < colors.size(); ++i) {
        const auto value_in = [&](const Bytes& all) {
          return decoded(format.image_channel_order, channel, &all[i / 4 * size], i % 4);
        };
        const double wanted = value_in(bytes);
        if (std::isnan(wanted)) continue;
        const double got = channel.family == Family::real             ? double{std::bit_cast<float>(colors[i])}
                           : channel.family == Family::signed_integer ? static_cast<cl_int>(colors[i])
                                                                      : static_cast<double>(colors[i]);
        if (channel.scale == 0 || std::abs(wanted) == 1)
          ASSERT_EQ(got, wanted) << i;
        else
          ASSERT_NEAR(got, wanted, std::abs(wanted) * 2e-6) << i;
        if (i / 4 < kWidth - 1) ASSERT_EQ(value_in(written), wanted) << i;
      }
      fill(in, &extreme, {3, 0, 0}, {1, 1, 1});
      EXPECT_EQ(pixels_of(in, {1, 1, 1}, {3, 0, 0}), pixels_of(out, {1, 1, 1}, {kWidth - 1, 0, 0}));
    }
  }
}

TEST_F(Images, OneChannelOrdersHaveTheirOwnComponentAndBorder) {
  const Kernel k = kernel(R"(kernel void k(image1d_t in, write_only image1d_t out, global float4* seen) {
      seen[0] = read_imagef(in, CLK_ADDRESS_CLAMP, -1);
      seen[1] = read_imagef(in, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, 0.0f);
      write_imagef(out, 0, (float4)(1, 2, 3, 4));
    })",
                          "k");
  const float texel = 6;
  for (const auto& [order, border, edge, stored] :
       {std::tuple(CL_A, Color{}, Color{0, 0, 0, 3}, 4.0f),
        std::tuple(CL_LUMINANCE, Color{0, 0, 0, 1}, Color{3, 3, 3, 1}, 1.0f),
        std::tuple(CL_INTENSITY, Color{}, Color{3, 3, 3, 3}, 1.0f)}) {
    const cl_image_format format{static_cast<cl_channel_order>(order), CL_FLOAT};
    const Image out = image(format, {CL_MEM_OBJECT_IMAGE1D, 1});
    const auto seen = buffer<Color>(2);
    run(k, {{1}}, image(format, {CL_MEM_OBJECT_IMAGE1D, 1}, &texel), out, seen);
    EXPECT_EQ(read(seen), (std::vector{border, edge}));
    float written = 0;
    std::memcpy(&written, pixels_of(out, {1, 1, 1}).data(), sizeof written);
    EXPECT_EQ(written, stored);
  }
}

TEST_F(Images, WritesRoundToEvenAndSaturate) {
  const Image bytes = image({CL_RGBA, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE1D, 1}),
              signs = image({CL_RGBA, CL_SNORM_INT8}, {CL_MEM_OBJECT_IMAGE1D, 1}),
              integers = image({CL_RGBA, CL_SIGNED_INT8}, {CL_MEM_OBJECT_IMAGE1D, 1});
  run(kernel(
          R"(kernel void k(write_only image1d_t bytes, write_only image1d_t signs, write_only image1d_t integers, float4 color) {
        write_imagef(bytes, 0, color);
        write_imagef(signs, 0, color);
        write_imagei(integers, 0, (int4)(-129, 128, -5, INT_MIN));
      })",
          "k"),
      {{1}}, bytes, signs, integers, Color{NAN, 0.5f, -1, INFINITY});
  EXPECT_EQ(pixels_of(bytes, {1, 1, 1}), (Bytes{0, 128, 0, 255}));
  EXPECT_EQ(pixels_of(signs, {1, 1, 1}), (Bytes{0, 64, 0x81, 127}));
  EXPECT_EQ(pixels_of(integers, {1, 1, 1}), (Bytes{0x80, 127, 0xfb, 0x80}));
}

TEST_F(Images, HalfIsReadAndWritten) {
  const Bytes texels{0, 255};
  const Image in = image({CL_R, CL_UNORM_INT8}, {CL_MEM_OBJECT_IMAGE1D, 2}, texels.data());
  const Image out = image({CL_RG, CL_HALF_FLOAT}, {CL_MEM_OBJECT_IMAGE1D, 1});
  run(kernel(R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(image1d_t in, write_only image1d_t out) {
      write_imageh(out, 0, read_imageh(in, CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR, 0.75f).xwww);
    })",
             "k"),
      {{1}}, in, out);
  EXPECT_EQ(pixels_of(out, {1, 1, 1}), (Bytes{0, 0x34, 0, 0x3c}));
}

constexpr std::array<int, 3> kSize{5, 3, 4};

/// In an image of `kSize`, cut to `rank` axes, whose texels count from 1. Axes from `axes` on choose a layer.
double sampled(const Modes& modes, const Color& position, int rank, int axes) {
  const bool linear = modes.filter == CL_FILTER_LINEAR;
  double sum = 0;
  for (int corner = 0; corner < (linear ? 1 << axes : 1); ++corner) {
    double weight = 1;
    int index = 0;
    for (int axis = rank - 1; axis >= 0; --axis) {
      const int size = kSize[axis], second = corner >> axis & 1;
      int texel = static_cast<int>(std::rint(position[axis]));
      if (axis < axes) {
        double place = position[axis];
        if (modes.addressing == CL_ADDRESS_MIRRORED_REPEAT) place = std::abs(std::remainder(place, 2));
        place = place * (modes.normalized ? size : 1) - (linear ? 0.5 : 0);
        texel = static_cast<int>(std::floor(place)) + second;
        if (linear) weight *= 1 - std::abs(place - texel);
        if (modes.addressing == CL_ADDRESS_REPEAT) texel = (texel % size + size) % size;
        if (modes.addressing == CL_ADDRESS_CLAMP && (texel < 0 || texel >= size)) weight = 0;
      }
      index = index * size + std::clamp(texel, 0, size - 1);
    }
    sum += weight * (index + 1);
  }
  return sum;
}

TEST_F(Images, EverySamplerOnEveryType) {
  const Kernel k = kernel(R"(
    kernel void k(image1d_t a, image1d_array_t b, image2d_t c, image2d_array_t d, image3d_t e, sampler_t how,
                  global const float4* positions, global float* out) {
      float4 p = positions[get_global_id(0)];
      out += 5 * get_global_id(0);
      out[0] = read_imagef(a, how, p.x).x, out[1] = read_imagef(b, how, p.xy).x, out[2] = read_imagef(c, how, p.xy).x;
      out[3] = read_imagef(d, how, p).x, out[4] = read_imagef(e, how, p).x;
    })",
                          "k");
  constexpr std::pair<int, int> kRankAndAxes[] = {{1, 1}, {2, 1}, {2, 2}, {3, 2}, {3, 3}};
  std::vector<Color> positions(300);
  for (size_t i = 0; i < positions.size(); ++i)
    positions[i] = {static_cast<float>(i * 7 % 129) / 16 - 2, static_cast<float>(i * 11 % 97) / 16 - 2,
                    static_cast<float>(i * 5 % 61) / 8 - 2};
  const auto given = buffer(positions);
  const auto out = buffer<float>(5 * positions.size());
  const std::vector<float> one_channel = counting<float>(60, 1);
  std::vector<float> two_channels;
  for (const float texel : one_channel) two_channels.insert(two_channels.end(), {texel, -1});

  // The 16 samplers use up the kernel's specialisations on the first format.
  for (const cl_channel_order order : {CL_R, CL_RG}) {
    const auto make = [&](cl_mem_object_type type, size_t layers = 0) {
      return image({order, CL_FLOAT}, {type, 5, 3, 4, layers}, (order == CL_R ? one_channel : two_channels).data());
    };
    const Image a = make(CL_MEM_OBJECT_IMAGE1D), b = make(CL_MEM_OBJECT_IMAGE1D_ARRAY, 3),
                c = make(CL_MEM_OBJECT_IMAGE2D), d = make(CL_MEM_OBJECT_IMAGE2D_ARRAY, 4),
                e = make(CL_MEM_OBJECT_IMAGE3D);
    for (cl_uint bits = 0; bits < 20; ++bits) {
      const Modes modes{bits & 1, CL_ADDRESS_NONE + bits / 4, CL_FILTER_NEAREST + bits / 2 % 2};
      if (!modes.normalized && modes.addressing >= CL_ADDRESS_REPEAT) continue;
      cl_sampler how = sampler(modes);
      run(k, {{positions.size()}}, a, b, c, d, e, how, given, out);
      check(clReleaseSampler(how));
      const std::vector<float> got = read(out);
      for (size_t i = 0; i < got.size(); ++i) {
        const auto [rank, axes] = kRankAndAxes[i % 5];
        ASSERT_NEAR(got[i], sampled(modes, positions[i / 5], rank, axes), 1e-4) << "modes " << bits << ", result " << i;
      }
    }
  }
}

TEST_F(Images, NoPositionReachesOutside) {
  const Bytes texels = counting<uint8_t>(6, 1);
  const Image both = image(kByte, {CL_MEM_OBJECT_IMAGE2D, 3, 2}, texels.data());
  const Image in = image(kByte, {CL_MEM_OBJECT_IMAGE2D, 3, 2}, texels.data());
  const auto out = buffer<cl_uint>(7);
  run(kernel(R"(
    constant sampler_t kBorder = CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
    uint red(image2d_t in, sampler_t how, float2 at) { return read_imageui(in, how, at).x; }
    kernel void k(read_only image2d_t in, read_write image2d_t both, global uint* out, int far, float nan) {
      const sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
      vstore4(read_imageui(in, kBorder, (int2)(far, 0)), 0, out);
      out[4] = read_imageui(in, (int2)(far, -far)).x;
      out[5] = red(in, none, (float2)(nan, 1e30f));
      out[6] = red(in, kBorder, (float2)(2.9f, 1));
      write_imageui(both, (int2)(3, 0), 99);
      write_imageui(both, (int2)(0, -far), 99);
      write_imageui(both, (int2)(1, 1), 50);
      atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
      write_imageui(both, (int2)0, read_imageui(both, (int2)(1, 1)) + 1);
    })",
             "k", "-cl-std=CL3.0"),
      {{1}}, in, both, out, 1 << 30, NAN);
  EXPECT_EQ(read(out), (std::vector<cl_uint>{0, 0, 0, 1, 3, 4, 6}));
  EXPECT_EQ(pixels_of(both, {3, 2, 1}), (Bytes{51, 2, 3, 4, 50, 6}));
}

TEST_F(Images, CrossBarriersAndReachEnqueuedBlocks) {
  const auto children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const Bytes texels = counting<uint8_t>(64, 1);
  const Image in = image(kByte, {CL_MEM_OBJECT_IMAGE2D, 32, 2}, texels.data());
  const Image out = image(kByte, {CL_MEM_OBJECT_IMAGE3D, 32, 1, 2});
  cl_sampler edge = sampler({CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST});
  run(kernel(R"(
    kernel void k(read_only image2d_t in, write_only image3d_t out, sampler_t edge) {
      local uint row[32];
      int x = get_local_id(0);
      row[x] = read_imageui(in, (int2)(x, 0)).x;
      barrier(CLK_LOCAL_MEM_FENCE);
      write_imageui(out, (int4)(x, 0, 0, 0), row[31 - x] + read_imageui(in, (int2)(x, 1)).x);
      if (x == 0)
        enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(get_image_width(in)), ^{
          int i = get_global_id(0);
          write_imageui(out, (int4)(i, 0, get_image_depth(out) - 1, 0), read_imageui(in, edge, (int2)(i + 1, 9)));
        });
    })",
             "k", "-cl-std=CL3.0"),
      {{32}, {32}}, in, out, edge);
  check(clReleaseSampler(edge));
  Bytes wanted(64, 65);
  for (size_t x = 0; x < 32; ++x) wanted[32 + x] = std::min<size_t>(34 + x, 64);
  EXPECT_EQ(pixels_of(out, {32, 1, 2}), wanted);
}

TEST_F(Images, TransfersKeepToPitches) {
  Bytes host = counting<uint8_t>(24, 1);  // three layers of two pixels, eight bytes apart
  const Image layers = image(kByte, {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, 0, 0, 3, 4, 8}, host.data(), CL_MEM_USE_HOST_PTR);
  EXPECT_EQ(pixels_of(layers, {2, 3, 1}), (Bytes{1, 2, 9, 10, 17, 18}));
  const cl_uint4 seventy{{70}};
  fill(layers, &seventy, {1, 1, 0}, {1, 2, 1});
  size_t row_pitch = 0, slice_pitch = 0;
  constexpr Box kSecond{0, 1, 0}, kSquare{2, 2, 1}, kColumn{1, 1, 2};
  void* mapped = clEnqueueMapImage(queue(), layers, CL_TRUE, CL_MAP_READ, kSecond.data(), kSquare.data(), &row_pitch,
                                   &slice_pitch, 0, nullptr, nullptr, nullptr);
  EXPECT_EQ(std::tuple(mapped, row_pitch, slice_pitch), std::tuple(&host[8], 4, 8));
  EXPECT_EQ(Bytes(&host[8], &host[18]), (Bytes{9, 70, 11, 12, 13, 14, 15, 16, 17, 70}));
  check(clEnqueueUnmapMemObject(queue(), layers, mapped, 0, nullptr, nullptr));

  const Image cube = image(kByte, {CL_MEM_OBJECT_IMAGE3D, 2, 2, 2});
  constexpr Box kCube{2, 2, 2}, kBack{0, 0, 1};
  const Bytes spaced = counting<uint8_t>(12, 1);
  check(clEnqueueWriteImage(queue(), cube, CL_TRUE, kCorner.data(), kCube.data(), 3, 7, spaced.data(), 0, nullptr,
                            nullptr));
  EXPECT_EQ(pixels_of(cube, kCube), (Bytes{1, 2, 4, 5, 8, 9, 11, 12}));
  check(clEnqueueCopyImage(queue(), layers, cube, kSecond.data(), kBack.data(), kSquare.data(), 0, nullptr, nullptr));
  const auto flat = buffer<uint8_t>(3);
  check(clEnqueueCopyImageToBuffer(queue(), cube, flat, kSecond.data(), kColumn.data(), 1, 0, nullptr, nullptr));
  check(clEnqueueCopyBufferToImage(queue(), flat, cube, 0, kCorner.data(), kColumn.data(), 0, nullptr, nullptr));
  EXPECT_EQ(read(flat), (Bytes{0, 4, 17}));
  EXPECT_EQ(pixels_of(cube, kCube), (Bytes{0, 2, 4, 5, 4, 70, 17, 70}));
  EXPECT_EQ(
      clEnqueueCopyImage(queue(), cube, cube, kCorner.data(), kCorner.data(), kColumn.data(), 0, nullptr, nullptr),
      CL_MEM_COPY_OVERLAP);
  EXPECT_EQ(clEnqueueReadBuffer(queue(), cube, CL_TRUE, 0, 1, host.data(), 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_F(Images, ViewsShareMemoryAndKeepItAlive) {
  const auto whole = buffer(counting<float>(48, 1));
  const cl_buffer_region tail{32 * sizeof(float), 16 * sizeof(float)};
  Image part(clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &tail, nullptr));
  const auto view = [&](cl_image_format format, cl_mem source, size_t height = 2) {
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 3, height, 0, 0, 4 * sizeof(float)};
    shape.mem_object = source;
    return image(format, shape);
  };
  Image plane = view(kFloat, part);
  const Image depth = view({CL_DEPTH, CL_FLOAT}, plane);
  EXPECT_EQ(info<cl_mem>(clGetMemObjectInfo, depth.get(), CL_MEM_ASSOCIATED_MEMOBJECT), plane.get());
  EXPECT_THROW(view(kFloat, part, 5), OpenClError);
  EXPECT_THROW(view({CL_R, CL_SIGNED_INT32}, plane), OpenClError);
  part.reset();
  plane.reset();
  run(kernel("kernel void k(read_write image2d_depth_t d) { write_imagef(d, (int2)(2, 1), -read_imagef(d, (int2)(1, "
             "0))); }",
             "k", "-cl-std=CL3.0"),
      {{1}}, depth);
  std::vector<float> wanted = counting<float>(48, 1);
  wanted[38] = -34;
  EXPECT_EQ(read(whole), wanted);
}

}  // namespace
}  // namespace claro::test
