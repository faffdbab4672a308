#include "rules/image.h"

#include <vector>

#include "rules/flags.h"
#include "rules/int_sizes.h"
#include "rules/platform.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::rules {
namespace {

struct Sized {
  cl_uint value;
  std::string_view name;
  size_t size;
};

#define SIZED(value, size) {value, #value, size}
/// With their numbers of channels.
constexpr Sized kOrders[] = {
    SIZED(CL_R, 1),    SIZED(CL_A, 1),     SIZED(CL_RG, 2),    SIZED(CL_RA, 2),        SIZED(CL_RGB, 3),
    SIZED(CL_RGBA, 4), SIZED(CL_BGRA, 4),  SIZED(CL_ARGB, 4),  SIZED(CL_INTENSITY, 1), SIZED(CL_LUMINANCE, 1),
    SIZED(CL_Rx, 2),   SIZED(CL_RGx, 3),   SIZED(CL_RGBx, 4),  SIZED(CL_DEPTH, 1),     SIZED(CL_DEPTH_STENCIL, 1),
    SIZED(CL_sRGB, 3), SIZED(CL_sRGBx, 4), SIZED(CL_sRGBA, 4), SIZED(CL_sBGRA, 4),     SIZED(CL_ABGR, 4),
};
/// With the bytes of a channel, or 0 if the channels are packed together.
constexpr Sized kChannelTypes[] = {
    SIZED(CL_SNORM_INT8, 1),       SIZED(CL_SNORM_INT16, 2),        SIZED(CL_UNORM_INT8, 1),
    SIZED(CL_UNORM_INT16, 2),      SIZED(CL_UNORM_SHORT_565, 0),    SIZED(CL_UNORM_SHORT_555, 0),
    SIZED(CL_UNORM_INT_101010, 0), SIZED(CL_SIGNED_INT8, 1),        SIZED(CL_SIGNED_INT16, 2),
    SIZED(CL_SIGNED_INT32, 4),     SIZED(CL_UNSIGNED_INT8, 1),      SIZED(CL_UNSIGNED_INT16, 2),
    SIZED(CL_UNSIGNED_INT32, 4),   SIZED(CL_HALF_FLOAT, 2),         SIZED(CL_FLOAT, 4),
    SIZED(CL_UNORM_INT24, 4),      SIZED(CL_UNORM_INT_101010_2, 0),
};
#undef SIZED

constexpr ImageLimit kWidth2d CLARO_NAMED_FLAG(CL_DEVICE_IMAGE2D_MAX_WIDTH);
constexpr ImageLimit kLayers CLARO_NAMED_FLAG(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE);
constexpr ImageLimit kPlaneLimits[] = {kWidth2d, CLARO_NAMED_FLAG(CL_DEVICE_IMAGE2D_MAX_HEIGHT), kLayers};
constexpr ImageLimit kLineLimits[] = {kWidth2d, kLayers};
constexpr ImageLimit kBufferLimits[] = {CLARO_NAMED_FLAG(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE)};
constexpr ImageLimit kVolumeLimits[] = {CLARO_NAMED_FLAG(CL_DEVICE_IMAGE3D_MAX_WIDTH),
                                        CLARO_NAMED_FLAG(CL_DEVICE_IMAGE3D_MAX_HEIGHT),
                                        CLARO_NAMED_FLAG(CL_DEVICE_IMAGE3D_MAX_DEPTH)};

const Sized* find(std::span<const Sized> table, cl_uint value) {
  const auto row = std::ranges::find(table, value, &Sized::value);
  return row == table.end() ? nullptr : &*row;
}

std::string name_in(std::span<const Sized> table, cl_uint value) {
  const Sized* row = find(table, value);
  return row ? std::string(row->name) : hex(value);
}

std::string name_of(const cl_image_format& format) {
  return cat("{", name_in(kOrders, format.image_channel_order), ", ",
             name_in(kChannelTypes, format.image_channel_data_type), "}");
}

bool same(const cl_image_format& left, const cl_image_format& right) {
  return left.image_channel_order == right.image_channel_order &&
         left.image_channel_data_type == right.image_channel_data_type;
}

/// 0 if the format is unknown.
size_t pixel_bytes(const cl_image_format& format) {
  const Sized *order = find(kOrders, format.image_channel_order),
              *type = find(kChannelTypes, format.image_channel_data_type);
  if (!order || !type) return 0;
  if (type->size != 0) return order->size * type->size;
  return type->value == CL_UNORM_SHORT_565 || type->value == CL_UNORM_SHORT_555 ? sizeof(cl_ushort) : sizeof(cl_uint);
}

/// The least that holds a slice, or a layer of a 1-D array.
size_t least_slice_pitch(cl_mem_object_type type, const Extent& extent, size_t row_step) {
  return saturating_multiply(row_step, type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : extent[1]);
}

Verdict image_source_allowed(const cl_image_desc& image) {
  const bool needed = image.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  if (needed && !image.buffer)
    return Failure{"image-descriptor", "image_type is CL_MEM_OBJECT_IMAGE1D_BUFFER, but mem_object is NULL",
                   "give the buffer that holds the pixels, or use CL_MEM_OBJECT_IMAGE1D"};
  if (!image.buffer || needed || image.image_type == CL_MEM_OBJECT_IMAGE2D) return std::nullopt;
  return Failure{"image-descriptor", "mem_object is set, but this type of image cannot share other memory",
                 "zero the whole cl_image_desc first, and copy a buffer in with clEnqueueCopyBufferToImage"};
}

bool orders_compatible(cl_channel_order view, cl_channel_order source) {
  constexpr std::pair<cl_channel_order, cl_channel_order> kTwins[] = {
      {CL_RGBA, CL_sRGBA}, {CL_BGRA, CL_sBGRA}, {CL_RGB, CL_sRGB}, {CL_RGBx, CL_sRGBx}, {CL_R, CL_DEPTH}};
  return view == source || std::ranges::count(kTwins, std::pair{view, source}) > 0 ||
         std::ranges::count(kTwins, std::pair{source, view}) > 0;
}

}  // namespace

Extent extent_of(const cl_image_desc& image) {
  switch (image.image_type) {
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {image.image_width, image.image_array_size, 1};
    case CL_MEM_OBJECT_IMAGE2D:
      return {image.image_width, image.image_height, 1};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {image.image_width, image.image_height, image.image_array_size};
    case CL_MEM_OBJECT_IMAGE3D:
      return {image.image_width, image.image_height, image.image_depth};
    default:
      return {image.image_width, 1, 1};
  }
}

bool has_slices(cl_mem_object_type type) {
  return type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
}

Rectangle pixels_in_memory(cl_mem_object_type type, const Extent& extent, size_t pixel_bytes, size_t row_pitch,
                           size_t slice_pitch) {
  const Extent region{saturating_multiply(extent[0], pixel_bytes), extent[1], extent[2]};
  if (type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {{}, region, slice_pitch ? slice_pitch : row_pitch};
  return {{}, region, row_pitch, has_slices(type) ? slice_pitch : 0};
}

size_t image_bytes(const cl_image_format& format, const cl_image_desc& image) {
  return box_in_image(image, pixel_bytes(format), {}, extent_of(image)).span();
}

Rectangle box_in_image(const cl_image_desc& image, size_t pixel_bytes, const Extent& origin, const Extent& region) {
  const Rectangle whole =
      pixels_in_memory(image.image_type, extent_of(image), pixel_bytes, image.image_row_pitch, image.image_slice_pitch);
  return {{origin[0] * pixel_bytes, origin[1], origin[2]},
          {region[0] * pixel_bytes, region[1], region[2]},
          whole.row_step(),
          whole.slice_step()};
}

Verdict image_described(const cl_image_format* format, const cl_image_desc* image) {
  if (!format) return Failure{"image-format-invalid", "image_format is NULL", "pass the address of a cl_image_format"};
  if (!image) return Failure{"image-descriptor", "image_desc is NULL", "pass the address of a cl_image_desc"};
  return std::nullopt;
}

Verdict image_format_valid(const cl_image_format& format) {
  const Sized *order = find(kOrders, format.image_channel_order),
              *type = find(kChannelTypes, format.image_channel_data_type);
  if (!order || !type)
    return Failure{"image-format-invalid", cat("image_format is ", name_of(format)),
                   "give a channel order such as CL_RGBA first, and a type such as CL_UNORM_INT8 second"};
  const bool packed_order = order->value == CL_RGB || order->value == CL_RGBx;
  const bool packed_type = type->size == 0 && type->value != CL_UNORM_INT_101010_2;
  if (packed_order == packed_type) return std::nullopt;
  return Failure{"image-format-invalid",
                 cat("image_format is ", name_of(format),
                     ", but CL_RGB and CL_RGBx go with the packed 565, 555 and 101010 types, and only they do"),
                 "use CL_RGBA, with four channels to each pixel"};
}

Verdict image_format_supported(const cl_image_format& format, std::span<const cl_image_format> supported) {
  std::vector<std::string> near;
  for (const cl_image_format& other : supported) {
    if (same(other, format)) return std::nullopt;
    if (other.image_channel_data_type == format.image_channel_data_type) near.push_back(name_of(other));
  }
  return Failure{"image-format-unsupported",
                 cat(name_of(format), " is none of the ", supported.size(),
                     " formats that the context has for these flags and this type of image"),
                 near.empty() ? "use one that clGetSupportedImageFormats lists" : cat("use one of ", join(near, ", "))};
}

Verdict image_formats_match(const cl_image_format& source, const cl_image_format& destination) {
  if (same(source, destination)) return std::nullopt;
  return Failure{"image-formats-differ",
                 cat("src_image is ", name_of(source), ", but dst_image is ", name_of(destination)),
                 "create both with one format, or convert with a kernel"};
}

Verdict image_descriptor_valid(const cl_image_desc& image, const cl_image_format& format, bool has_host_pointer) {
  if (image_limits(image.image_type).empty())
    return Failure{"image-descriptor", cat("image_type is ", hex(image.image_type)),
                   "zero the whole cl_image_desc, and then set one of the CL_MEM_OBJECT_IMAGE* types"};
  if (image.num_samples != 0 || image.num_mip_levels > 1)
    return Failure{"image-descriptor",
                   cat("num_mip_levels is ", image.num_mip_levels, " and num_samples is ", image.num_samples),
                   "zero the whole cl_image_desc first; mipmaps need cl_khr_mipmap_image"};
  if (auto failure = image_source_allowed(image)) return failure;
  if (!has_host_pointer && !image.buffer && (image.image_row_pitch || image.image_slice_pitch))
    return Failure{"image-descriptor",
                   cat("the row and slice pitches are ", image.image_row_pitch, " and ", image.image_slice_pitch,
                       ", but host_ptr is NULL"),
                   "set both to 0: they describe the host's data"};
  const size_t pixel = pixel_bytes(format), row = saturating_multiply(image.image_width, pixel);
  if (row == 0) return std::nullopt;
  const size_t row_step = image.image_row_pitch ? image.image_row_pitch : row, slice = image.image_slice_pitch;
  if (image.image_row_pitch && (row_step < row || row_step % pixel != 0))
    return Failure{
        "image-descriptor",
        cat("image_row_pitch is ", row_step, ", for rows of ", image.image_width, " pixels of ", pixel, " bytes"),
        cat("use a multiple of ", pixel, " that is at least ", row, ", or 0 for packed rows")};
  const size_t least = least_slice_pitch(image.image_type, extent_of(image), row_step);
  if (!has_slices(image.image_type) || slice == 0 || (slice >= least && slice % pixel == 0)) return std::nullopt;
  return Failure{"image-descriptor", cat("image_slice_pitch is ", slice, ", for slices of ", least, " bytes"),
                 cat("use a multiple of ", row_step, " that is at least ", least, ", or 0 for packed slices")};
}

Failure image_source_unknown(const void* handle) {
  return {"image-descriptor",
          cat("mem_object (", hex(reinterpret_cast<uintptr_t>(handle)), ") is no buffer or image of this context"),
          "give one that has not been released, or zero the whole cl_image_desc first"};
}

Verdict image_fits_buffer(size_t image_bytes, size_t buffer_bytes) {
  if (image_bytes <= buffer_bytes) return std::nullopt;
  return Failure{"image-descriptor", cat("the image needs ", image_bytes, " bytes, but mem_object has ", buffer_bytes),
                 "count the image's width in pixels and its pitch in bytes, or use a larger buffer"};
}

Verdict image_view_valid(const cl_image_desc& view, const cl_image_format& view_format, const cl_image_desc& source,
                         const cl_image_format& source_format) {
  if (view.image_type != CL_MEM_OBJECT_IMAGE2D || source.image_type != CL_MEM_OBJECT_IMAGE2D)
    return Failure{"image-descriptor", "mem_object is an image, and only a 2-D image can share a 2-D image's memory",
                   "give a buffer, or copy with clEnqueueCopyImage"};
  if (extent_of(view) != extent_of(source) || (view.image_row_pitch && view.image_row_pitch != source.image_row_pitch))
    return Failure{"image-format-invalid",
                   cat("the image is ", braced(extent_of(view)), " with a row pitch of ", view.image_row_pitch,
                       ", but mem_object is ", braced(extent_of(source)), " with one of ", source.image_row_pitch),
                   "describe both images alike"};
  if (view_format.image_channel_data_type == source_format.image_channel_data_type &&
      orders_compatible(view_format.image_channel_order, source_format.image_channel_order))
    return std::nullopt;
  return Failure{"image-format-invalid",
                 cat("image_format is ", name_of(view_format), ", but mem_object has ", name_of(source_format)),
                 "keep the channel type, and change the order only to or from its sRGB or depth form"};
}

std::span<const ImageLimit> image_limits(cl_mem_object_type type) {
  switch (type) {
    case CL_MEM_OBJECT_IMAGE1D:
      return std::span(kLineLimits).first(1);
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return kLineLimits;
    case CL_MEM_OBJECT_IMAGE1D_BUFFER:
      return kBufferLimits;
    case CL_MEM_OBJECT_IMAGE2D:
      return std::span(kPlaneLimits).first(2);
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return kPlaneLimits;
    case CL_MEM_OBJECT_IMAGE3D:
      return kVolumeLimits;
    default:
      return {};
  }
}

Verdict image_axis_fits(size_t size, const ImageLimit& limit, size_t most) {
  if (size >= 1 && size <= most) return std::nullopt;
  return Failure{"image-size",
                 cat("the image's size is ", size, " along the axis for which ", limit.name, " is ", most),
                 size ? "split the image into tiles, or use a buffer" : "give every axis of this type of image a size"};
}

Verdict image_region_valid(std::string_view origin_name, const Extent& origin, const Extent& region,
                           const Extent& extent) {
  for (size_t axis = 0; axis < extent.size(); ++axis)
    if (region[axis] == 0 || saturating_add(origin[axis], region[axis]) > extent[axis])
      return Failure{
          "image-region",
          cat(origin_name, " is ", braced(origin), " and region is ", braced(region), ", but the image is ",
              braced(extent)),
          fix_for_ints("region", region)
              .value_or(
                  "count in pixels and not in bytes; on an axis that the image lacks, use origin 0 and region 1")};
  return std::nullopt;
}

Verdict host_pitches_valid(cl_mem_object_type type, const Extent& region, size_t pixel_bytes, size_t row_pitch,
                           size_t slice_pitch) {
  const size_t row = saturating_multiply(region[0], pixel_bytes);
  if (row_pitch && row_pitch < row)
    return Failure{"region-pitch", cat("the row pitch is ", row_pitch, ", but a row has ", row, " bytes"),
                   "give the pitch in bytes, or 0 for packed rows"};
  if (slice_pitch && !has_slices(type))
    return Failure{"region-pitch", cat("the slice pitch is ", slice_pitch, ", but the image has no slices"), "pass 0"};
  const size_t least = least_slice_pitch(type, region, row_pitch ? row_pitch : row);
  if (slice_pitch && slice_pitch < least)
    return Failure{"region-pitch", cat("the slice pitch is ", slice_pitch, ", but a slice has ", least, " bytes"),
                   "give the pitch in bytes, or 0 for packed slices"};
  return range_in_bounds("address space", {.size = PTRDIFF_MAX}, 0,
                         pixels_in_memory(type, region, pixel_bytes, row_pitch, slice_pitch).span());
}

std::array<cl_uint, 3> sampler_modes(std::span<const cl_sampler_properties> properties) {
  const auto mode = [&](cl_sampler_properties name, cl_uint fallback) -> cl_uint {
    return find_property(properties, name).value_or(fallback);
  };
  return {mode(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE), mode(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
          mode(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST)};
}

Verdict sampler_valid(cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter) {
  if (addressing < CL_ADDRESS_NONE || addressing > CL_ADDRESS_MIRRORED_REPEAT)
    return Failure{"sampler-property", cat("the addressing mode is ", hex(addressing)),
                   "pass one of the host's CL_ADDRESS_* modes; the CLK_ constants are for kernels"};
  if (filter != CL_FILTER_NEAREST && filter != CL_FILTER_LINEAR)
    return Failure{"sampler-property", cat("the filter mode is ", hex(filter)),
                   "pass CL_FILTER_NEAREST or CL_FILTER_LINEAR"};
  if (normalized || (addressing != CL_ADDRESS_REPEAT && addressing != CL_ADDRESS_MIRRORED_REPEAT)) return std::nullopt;
  return Failure{"sampler-property", "a repeating addressing mode is used without normalized coordinates",
                 "normalize the coordinates, or use CL_ADDRESS_CLAMP_TO_EDGE"};
}

}  // namespace claro::rules
