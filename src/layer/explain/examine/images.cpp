// Images and samplers.

#include <claro/selector.hpp>

#include "layer/explain/examine/buffers.h"
#include "rules/image.h"
#include "rules/platform.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

cl_image_desc descriptor_of(const Inquiry& call) {
  if (call.find("image_desc")) return *call.get<const cl_image_desc*>("image_desc");
  return {.image_type =
              static_cast<cl_mem_object_type>(call.find("image_depth") ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D),
          .image_width = call.get("image_width"),
          .image_height = call.get("image_height"),
          .image_depth = call.get("image_depth"),
          .image_row_pitch = call.get("image_row_pitch"),
          .image_slice_pitch = call.get("image_slice_pitch")};
}

void create_image(Inquiry& call) {
  if (call.most<cl_bool>(CL_DEVICE_IMAGE_SUPPORT) != cl_bool{CL_TRUE}) return;
  const auto flags = call.get<cl_mem_flags>("flags");
  const auto* host_pointer = call.get<const void*>("host_ptr");
  call.check(rules::memory_flags_valid(flags));
  call.check(rules::host_pointer_valid(flags, host_pointer));
  if (!call.require_pointer("image_format") || !call.require_pointer("image_desc")) return;

  const cl_image_format& format = *call.get<const cl_image_format*>("image_format");
  const cl_image_desc image = descriptor_of(call);
  call.check(rules::image_format_valid(format));
  if (!call.check(rules::image_descriptor_valid(image, format, host_pointer))) return;
  const auto limits = rules::image_limits(image.image_type);
  for (size_t axis = 0; axis < limits.size(); ++axis)
    call.check(rules::image_axis_fits(rules::extent_of(image)[axis], limits[axis],
                                      call.most<size_t>(limits[axis].query).value_or(SIZE_MAX)));
  const auto supported =
      claro::detail::list_handles<cl_image_format>([&](cl_uint room, cl_image_format* out, cl_uint* count) {
        const cl_mem_flags access = flags & rules::kKernelAccessFlags;
        return vendor.clGetSupportedImageFormats(call.handle<cl_context>(), access ? access : CL_MEM_READ_WRITE,
                                                 image.image_type, room, out, count);
      });
  call.check(rules::image_format_supported(format, supported));
}

void list_formats(Inquiry& call) {
  call.check(rules::image_format_query_valid(call.get("flags"), call.get("image_type")));
  call.check(rules::output_has_room(call.list("num_entries", "image_formats"), 1));
}

size_t size_of(cl_mem image, cl_image_info name) { return ask<size_t>(vendor.clGetImageInfo, image, name).value_or(0); }

/// Checks the region of the image `SIDEimage`, and the bytes that it fills in the buffer `OTHERbuffer` if there is one.
void check_side(Inquiry& call, std::string_view side, std::string_view other) {
  auto* image = call.get<cl_mem>(cat(side, "image"));
  if (!image || kind_of(image) != ObjectType::image) return;
  const std::string origin_name = cat(side, "origin");
  const auto origin = triple(call, origin_name), region = triple(call, "region");
  if (!origin || !region) return;
  const rules::Extent extent = rules::extent_of({ask_memory<cl_mem_object_type>(image, CL_MEM_TYPE),
                                                 size_of(image, CL_IMAGE_WIDTH), size_of(image, CL_IMAGE_HEIGHT),
                                                 size_of(image, CL_IMAGE_DEPTH), size_of(image, CL_IMAGE_ARRAY_SIZE)});
  call.check(rules::image_region_valid(origin_name, *origin, *region, extent));
  if (auto* buffer = call.get<cl_mem>(cat(other, "buffer")))
    call.check(rules::range_in_bounds("buffer", buffer_facts(buffer), call.get(cat(other, "offset")),
                                      saturating_multiply(volume(*region), size_of(image, CL_IMAGE_ELEMENT_SIZE))));
}

void use_image(Inquiry& call) {
  check_side(call, "", "");
  call.require_pointer("fill_color");
  check_host_access(call, call.handle<cl_mem>());
}

void copy_image(Inquiry& call) {
  check_side(call, "src_", "dst_");
  check_side(call, "dst_", "src_");
  if (!call.find("src_image") || !call.find("dst_image")) return;
  const auto format = [&](std::string_view parameter) {
    return ask<cl_image_format>(vendor.clGetImageInfo, call.get<cl_mem>(parameter), CL_IMAGE_FORMAT);
  };
  if (const auto from = format("src_image"), to = format("dst_image"); from && to)
    call.check(rules::image_formats_match(*from, *to));
}

void create_sampler_with_properties(Inquiry& call) {
  const auto properties = property_list(call.get<const cl_sampler_properties*>("sampler_properties"));
  const auto [normalized, addressing, filter] = rules::sampler_modes(properties);
  call.check(rules::sampler_valid(normalized, addressing, filter));
  call.check(rules::sampler_properties_valid(properties));
}

void create_sampler(Inquiry& call) {
  call.check(rules::sampler_valid(call.get("normalized_coords"), call.get("addressing_mode"), call.get("filter_mode")));
}

constexpr Examiner kExaminers[] = {
    {"clCreateImage", create_image},
    {"clGetSupportedImageFormats", list_formats},
    {"clEnqueueReadImage", use_image},
    {"clEnqueueWriteImage", use_image},
    {"clEnqueueFillImage", use_image},
    {"clEnqueueMapImage", use_image},
    {"clEnqueueCopyImage", copy_image},
    {"clEnqueueCopyBufferToImage", copy_image},
    {"clCreateSamplerWithProperties", create_sampler_with_properties},
    {"clCreateSampler", create_sampler},
};

}  // namespace

void examine_image_call(Inquiry& call) { examine_with(kExaminers, call); }

}  // namespace claro::layer
