// Creating images and samplers, and asking about them.

#include "api/image.h"

#include "api/buffer.h"
#include "api/dispatch.h"
#include "api/enqueue.h"
#include "api/query.h"
#include "rules/image.h"
#include "rules/platform.h"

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

void require_valid(const cl_image_format* format, const cl_image_desc* image, bool has_host_pointer) {
  require(rules::image_described(format, image));
  require(rules::image_format_valid(*format));
  require(rules::image_descriptor_valid(*image, *format, has_host_pointer));
  const auto limits = rules::image_limits(image->image_type);
  for (size_t axis = 0; axis < limits.size(); ++axis)
    require(rules::image_axis_fits(rules::extent_of(*image)[axis], limits[axis], image_limit(limits[axis].query)));
  require(rules::image_format_supported(*format, runtime::image_formats(image->image_type)));
}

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

size_t bytes_of(const ImageShape& shape) {
  const size_t row_bytes = shape.extent[0] * runtime::pixel_format(shape.format).bytes();
  return rules::Rectangle{{}, {row_bytes, shape.extent[1], shape.extent[2]}, shape.pitch[0], shape.pitch[1]}.span();
}

cl_mem hand_out_image(const runtime::Ref<Buffer>& pixels, const ImageShape& shape, Buffer* source) {
  pixels->image = std::make_unique<Image>(*pixels, shape, source);
  return hand_out(pixels);
}

/// An image that shares the memory of a buffer or of another image.
cl_mem make_view(runtime::Context& context, std::vector<cl_mem_properties> properties, cl_mem_flags flags,
                 const cl_image_format& format, const cl_image_desc& image) {
  const runtime::Ref<Buffer> source = Buffer::find(image.mem_object);
  if (!source || source->pipe || &source->context() != &context) throw rules::image_source_unknown(image.mem_object);
  require(rules::view_flags_valid("an image of other memory", source->flags(), flags));
  ImageShape shape = shape_of(format, image);
  if (const Image* other = source->image.get()) {
    require(rules::image_view_valid(image, format, describe(other->shape), other->shape.format));
    shape = other->shape;
    shape.format = format;
  } else {
    require(rules::image_fits_buffer(bytes_of(shape), source->size()));
  }
  const auto view = runtime::make<Buffer>(source->parent() ? *source->parent() : *source, inherit_flags(flags, *source),
                                          cl_buffer_region{source->origin(), bytes_of(shape)}, std::move(properties));
  return hand_out_image(view, shape, source.get());
}

cl_mem make_image(cl_context handle, const cl_mem_properties* list, cl_mem_flags flags, const cl_image_format* format,
                  const cl_image_desc* image, void* host) {
  auto& context = unwrap<runtime::Context>(handle);
  std::vector<cl_mem_properties> properties = copy_properties(list);
  require(rules::buffer_properties_valid(names_and_values(properties)));
  require(rules::memory_flags_valid(flags));
  const bool is_view = image && image->mem_object;
  if (!is_view || !(flags & rules::kHostPointerFlags)) require(rules::host_pointer_valid(flags, host));
  require_valid(format, image, host);
  if (is_view) return make_view(context, std::move(properties), flags, *format, *image);

  const ImageShape shape = shape_of(*format, *image);
  if (bytes_of(shape) > largest_allocation(context))
    throw rules::allocation_failed(bytes_of(shape), context.devices().front()->description().name);
  return hand_out_image(allocate_for_host(context, std::move(properties), flags, bytes_of(shape), host), shape,
                        nullptr);
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* image,
                    void* host, cl_int* status) noexcept {
  return create("clCreateImage", context, status,
                [&] { return make_image(context, nullptr, flags, format, image, host); });
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                    const cl_image_format* format, const cl_image_desc* image, void* host,
                                    cl_int* status) noexcept {
  return create("clCreateImageWithProperties", context, status,
                [&] { return make_image(context, properties, flags, format, image, host); });
}

cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row_pitch, void* host, cl_int* status) noexcept {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  return create("clCreateImage2D", context, status,
                [&] { return make_image(context, nullptr, flags, format, &image, host); });
}

cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host,
                       cl_int* status) noexcept {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
  return create("clCreateImage3D", context, status,
                [&] { return make_image(context, nullptr, flags, format, &image, host); });
}

cl_int get_image_info(cl_mem image, cl_image_info id, size_t size, void* value, size_t* size_out) noexcept {
  return guard("clGetImageInfo", image,
               [&] { answer(kImageQueries, *unwrap_image(image).image, id, {size, value, size_out}); });
}

cl_int get_supported_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                             cl_image_format* list, cl_uint* count) noexcept {
  return guard("clGetSupportedImageFormats", context, [&] {
    unwrap<runtime::Context>(context);
    require(rules::image_format_query_valid(flags, type));
    require(rules::output_has_room({"num_entries", capacity, "image_formats", list}, 1));
    const auto formats = runtime::image_formats(type);
    if (list) std::copy_n(formats.begin(), std::min<size_t>(capacity, formats.size()), list);
    if (count) *count = formats.size();
  });
}

cl_sampler make_sampler(runtime::Context& context, const Sampler::Modes& modes,
                        std::vector<cl_sampler_properties> properties) {
  require(rules::sampler_valid(modes.normalized, modes.addressing, modes.filter));
  return hand_out(runtime::make<Sampler>(context, modes, std::move(properties)));
}

cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
                          cl_int* status) noexcept {
  return create("clCreateSampler", context, status, [&] {
    return make_sampler(unwrap<runtime::Context>(context), {normalized != CL_FALSE, addressing, filter}, {});
  });
}

cl_sampler create_sampler_with_properties(cl_context handle, const cl_sampler_properties* list,
                                          cl_int* status) noexcept {
  return create("clCreateSamplerWithProperties", handle, status, [&] {
    auto& context = unwrap<runtime::Context>(handle);
    std::vector<cl_sampler_properties> properties = copy_properties(list);
    require(rules::sampler_properties_valid(names_and_values(properties)));
    const auto [normalized, addressing, filter] = rules::sampler_modes(names_and_values(properties));
    return make_sampler(context, {normalized != CL_FALSE, addressing, filter}, std::move(properties));
  });
}

cl_int get_sampler_info(cl_sampler sampler, cl_sampler_info id, size_t size, void* value, size_t* size_out) noexcept {
  return guard("clGetSamplerInfo", sampler,
               [&] { answer(kSamplerQueries, unwrap<Sampler>(sampler), id, {size, value, size_out}); });
}

}  // namespace

Buffer& unwrap_image(cl_mem handle) {
  Buffer* buffer = try_unwrap<Buffer>(handle);
  if (!buffer || !buffer->image) throw rules::invalid_handle(rules::ObjectType::image, facts_of(handle));
  return *buffer;
}

rules::Rectangle rectangle_in(const Image& image, const rules::Extent& origin, const rules::Extent& region) {
  const size_t pixel_bytes = image.pixel.bytes();
  return {{origin[0] * pixel_bytes, origin[1], origin[2]},
          {region[0] * pixel_bytes, region[1], region[2]},
          image.shape.pitch[0],
          image.shape.pitch[1]};
}

size_t slice_pitch_of(const ImageShape& shape) {
  if (!rules::has_slices(shape.type)) return 0;
  return shape.pitch[shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 0 : 1];
}

void add_image_calls(cl_icd_dispatch& table) {
  table.clCreateImage = create_image;
  table.clCreateImageWithProperties = create_image_with_properties;
  table.clCreateImage2D = create_image_2d;
  table.clCreateImage3D = create_image_3d;
  table.clGetImageInfo = get_image_info;
  table.clGetSupportedImageFormats = get_supported_formats;
  table.clCreateSampler = create_sampler;
  table.clCreateSamplerWithProperties = create_sampler_with_properties;
  table.clRetainSampler = [](cl_sampler sampler) { return retain<Sampler>("clRetainSampler", sampler); };
  table.clReleaseSampler = [](cl_sampler sampler) { return release<Sampler>("clReleaseSampler", sampler); };
  table.clGetSamplerInfo = get_sampler_info;
}

}  // namespace claro::api
