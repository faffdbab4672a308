// Creating images and samplers, and asking about them.

#include "api/image.h"

#include "api/buffer.h"
#include "api/entry.h"
#include "api/query.h"
#include "rules/image.h"

namespace claro::api {
namespace {

using runtime::Buffer;
using runtime::Image;
using runtime::ImageShape;
using runtime::Sampler;

/// The image as an application would describe it.
cl_image_desc describe(const ImageShape& shape) {
  const auto [width, second, third] = shape.extent;
  const bool is_volume = shape.type == CL_MEM_OBJECT_IMAGE3D, is_array_2d = shape.type == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  return {.image_type = shape.type,
          .image_width = width,
          .image_height = is_volume || is_array_2d || shape.type == CL_MEM_OBJECT_IMAGE2D ? second : 0,
          .image_depth = is_volume ? third : 0,
          .image_array_size = is_array_2d                                 ? third
                              : shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? second
                                                                          : 0,
          .image_row_pitch = shape.row_pitch,
          .image_slice_pitch = slice_pitch_of(shape)};
}

constexpr QueryRow<Image> kImageQueries[] = {
    CLARO_ROW(CL_IMAGE_FORMAT, cl_image_format, self.shape.format),
    CLARO_ROW(CL_IMAGE_ELEMENT_SIZE, size_t, self.pixel.bytes()),
    CLARO_ROW(CL_IMAGE_ROW_PITCH, size_t, self.shape.row_pitch),
    CLARO_ROW(CL_IMAGE_SLICE_PITCH, size_t, slice_pitch_of(self.shape)),
    CLARO_ROW(CL_IMAGE_WIDTH, size_t, describe(self.shape).image_width),
    CLARO_ROW(CL_IMAGE_HEIGHT, size_t, describe(self.shape).image_height),
    CLARO_ROW(CL_IMAGE_DEPTH, size_t, describe(self.shape).image_depth),
    CLARO_ROW(CL_IMAGE_ARRAY_SIZE, size_t, describe(self.shape).image_array_size),
    CLARO_ROW(CL_IMAGE_BUFFER, cl_mem, self.source()),
    CLARO_ROW(CL_IMAGE_NUM_MIP_LEVELS, cl_uint, 0),
    CLARO_ROW(CL_IMAGE_NUM_SAMPLES, cl_uint, 0),
};

constexpr QueryRow<Sampler> kSamplerQueries[] = {
    CLARO_ROW(CL_SAMPLER_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_SAMPLER_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_SAMPLER_NORMALIZED_COORDS, cl_bool, self.modes().normalized),
    CLARO_ROW(CL_SAMPLER_ADDRESSING_MODE, cl_addressing_mode, self.modes().addressing),
    CLARO_ROW(CL_SAMPLER_FILTER_MODE, cl_filter_mode, self.modes().filter),
    CLARO_ROW(CL_SAMPLER_PROPERTIES, ArrayOf<cl_sampler_properties>, self.properties()),
};

/// An image keeps the layout that the application gave, so that no pixel has to move.
ImageShape shape_of(const cl_image_format& format, const cl_image_desc& image) {
  const rules::Extent extent = rules::extent_of(image);
  const size_t pixel_bytes = runtime::pixel_format(format).bytes();
  const rules::Rectangle rows =
      rules::pixels_in_memory(image.image_type, extent, pixel_bytes, image.image_row_pitch, image.image_slice_pitch);
  return {image.image_type,
          format,
          extent,
          image.image_row_pitch ? image.image_row_pitch : extent[0] * pixel_bytes,
          {rows.row_step(), rows.slice_step()}};
}

cl_mem hand_out_image(const runtime::Ref<Buffer>& pixels, const ImageShape& shape, Buffer* source) {
  pixels->image = std::make_unique<Image>(*pixels, shape, source);
  return hand_out(pixels);
}

/// An image that shares the memory of a buffer or of another image.
cl_mem make_view(std::vector<cl_mem_properties> properties, cl_mem_flags flags, const cl_image_format& format,
                 const cl_image_desc& image) {
  auto& source = unwrap<Buffer>(image.mem_object);
  ImageShape shape = source.image ? source.image->shape : shape_of(format, image);
  shape.format = format;
  const cl_buffer_region region{source.origin(), rules::image_bytes(format, describe(shape))};
  const auto view = runtime::make<Buffer>(source.parent() ? *source.parent() : source, inherit_flags(flags, source),
                                          region, std::move(properties));
  return hand_out_image(view, shape, &source);
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* image, void* host) {
  if (image->mem_object) return make_view(copy_properties(properties), flags, *format, *image);
  const auto pixels = allocate_for_host(unwrap<runtime::Context>(context), copy_properties(properties), flags,
                                        rules::image_bytes(*format, *image), host);
  return hand_out_image(pixels, shape_of(*format, *image), nullptr);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* image,
                    void* host) {
  return create_image_with_properties(context, nullptr, flags, format, image, host);
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host) {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  return create_image(context, flags, format, &image, host);
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host) {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
  return create_image(context, flags, format, &image, host);
}

void get_image_info(cl_mem image, cl_image_info id, size_t size, void* value, size_t* size_out) {
  answer(kImageQueries, *unwrap<Buffer>(image).image, id, {size, value, size_out});
}

void get_supported_formats(cl_context, cl_mem_flags, cl_mem_object_type type, cl_uint capacity, cl_image_format* list,
                           cl_uint* count) {
  const auto formats = runtime::image_formats(type);
  if (list) std::copy_n(formats.begin(), std::min<size_t>(capacity, formats.size()), list);
  if (count) *count = formats.size();
}

cl_sampler make_sampler(cl_context context, const Sampler::Modes& modes,
                        std::vector<cl_sampler_properties> properties) {
  return hand_out(runtime::make<Sampler>(unwrap<runtime::Context>(context), modes, std::move(properties)));
}

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                          cl_filter_mode filter) {
  return make_sampler(context, {normalized != CL_FALSE, addressing, filter}, {});
}

cl_sampler create_sampler_with_properties(cl_context context, const cl_sampler_properties* list) {
  const auto [normalized, addressing, filter] = rules::sampler_modes(rules::property_list(list));
  return make_sampler(context, {normalized != CL_FALSE, addressing, filter}, copy_properties(list));
}

void get_sampler_info(cl_sampler sampler, cl_sampler_info id, size_t size, void* value, size_t* size_out) {
  answer(kSamplerQueries, unwrap<Sampler>(sampler), id, {size, value, size_out});
}

}  // namespace

rules::Rectangle rectangle_in(const Image& image, const rules::Extent& origin, const rules::Extent& region) {
  return rules::box_in_image(describe(image.shape), image.pixel.bytes(), origin, region);
}

size_t slice_pitch_of(const ImageShape& shape) {
  if (!rules::has_slices(shape.type)) return 0;
  return shape.pitch[shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 0 : 1];
}

void add_image_calls(rules::Dispatch& table) {
  serve<call::clCreateImage, create_image>(table);
  serve<call::clCreateImageWithProperties, create_image_with_properties>(table);
  serve<call::clCreateImage2D, create_image_2d>(table);
  serve<call::clCreateImage3D, create_image_3d>(table);
  serve<call::clGetImageInfo, get_image_info>(table);
  serve<call::clGetSupportedImageFormats, get_supported_formats>(table);
  serve<call::clCreateSampler, create_sampler>(table);
  serve<call::clCreateSamplerWithProperties, create_sampler_with_properties>(table);
  serve<call::clRetainSampler, retain<Sampler>>(table);
  serve<call::clReleaseSampler, release<Sampler>>(table);
  serve<call::clGetSamplerInfo, get_sampler_info>(table);
}

}  // namespace claro::api
