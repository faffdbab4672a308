// Creating buffers, images, pipes and samplers, and asking about them.

#include "rules/check/memory_objects.h"

#include <claro/selector.hpp>
#include <climits>

#include "rules/check/check.h"
#include "rules/platform.h"
#include "rules/sharing.h"

namespace claro::rules {
namespace {

cl_ulong largest_allocation(Facts& facts, cl_context context) {
  return most<cl_ulong>(facts, context, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(CL_ULONG_MAX);
}

Failure no_room(Facts& facts, cl_context context, size_t bytes) {
  const std::vector<cl_device_id> devices = devices_of(facts, context);
  return allocation_failed(bytes, devices.empty() ? "" : name_of(facts, devices.front()));
}

void check_storage(Facts& facts, cl_context context, cl_mem_flags flags, size_t bytes, const void* host) {
  if (const auto shared = flags & CL_MEM_USE_HOST_PTR ? facts.find_svm(context, host) : std::nullopt)
    require(svm_backs_buffer(bytes, shared->bytes_left));
  if (facts.refusal() == CL_MEM_OBJECT_ALLOCATION_FAILURE) throw no_room(facts, context, bytes);
}

void check_image_shape(Facts& facts, cl_context context, cl_mem_flags flags, const cl_image_format& format,
                       const cl_image_desc& image, bool has_host_pointer) {
  expect(facts, image_format_valid(format));
  require(image_descriptor_valid(image, format, has_host_pointer));
  const auto limits = image_limits(image.image_type);
  for (size_t axis = 0; axis < limits.size(); ++axis)
    require(image_axis_fits(extent_of(image)[axis], limits[axis],
                            most<size_t>(facts, context, limits[axis].query).value_or(SIZE_MAX)));
  const auto supported = detail::list_handles<cl_image_format>([&](cl_uint room, cl_image_format* out, cl_uint* count) {
    const cl_mem_flags access = flags & kKernelAccessFlags;
    return facts.api().clGetSupportedImageFormats(context, access ? access : CL_MEM_READ_WRITE, image.image_type, room,
                                                  out, count);
  });
  expect(facts, image_format_supported(format, supported));
}

/// For an image that shares the memory of a buffer or of another image.
void check_image_source(Facts& facts, cl_context context, cl_mem_flags flags, const cl_image_format& format,
                        const cl_image_desc& image) {
  const std::optional<MemoryFacts> source = facts.find_memory(image.mem_object);
  if (!source || source->kind == ObjectType::pipe || source->context != context)
    throw image_source_unknown(image.mem_object);
  expect(facts, view_flags_valid("an image of other memory", source->flags, flags));
  if (source->kind == ObjectType::memory) return require(image_fits_buffer(image_bytes(format, image), source->size));
  const ImageFacts other(facts, *source);
  require(image_view_valid(image, format, other.description, other.format));
}

}  // namespace

ImageFacts::ImageFacts(Facts& facts, const MemoryFacts& memory) : MemoryFacts(memory) {
  auto* image = static_cast<cl_mem>(const_cast<void*>(handle));
  const auto count = [&](cl_image_info name) {
    return ask<size_t>(facts.api().clGetImageInfo, image, name).value_or(0);
  };
  description = {ask<cl_mem_object_type>(facts.api().clGetMemObjectInfo, image, CL_MEM_TYPE).value_or(0),
                 count(CL_IMAGE_WIDTH),
                 count(CL_IMAGE_HEIGHT),
                 count(CL_IMAGE_DEPTH),
                 count(CL_IMAGE_ARRAY_SIZE),
                 count(CL_IMAGE_ROW_PITCH),
                 count(CL_IMAGE_SLICE_PITCH)};
  format = ask<cl_image_format>(facts.api().clGetImageInfo, image, CL_IMAGE_FORMAT).value_or(cl_image_format{});
  pixel_bytes = count(CL_IMAGE_ELEMENT_SIZE);
}

void check_clCreateBufferWithProperties(Facts& facts, cl_context context, const cl_mem_properties* properties,
                                        cl_mem_flags flags, size_t size, void* host, cl_int*) {
  check_live(facts, context);
  expect(facts, buffer_properties_valid(property_list(properties)));
  expect(facts, memory_flags_valid(flags));
  expect(facts, buffer_size_valid(size, largest_allocation(facts, context)));
  expect(facts, host_pointer_valid(flags, host));
  check_storage(facts, context, flags, size, host);
}

void check_clCreateBuffer(Facts& facts, cl_context context, cl_mem_flags flags, size_t size, void* host,
                          cl_int* status) {
  check_clCreateBufferWithProperties(facts, context, nullptr, flags, size, host, status);
}

void check_clCreateBufferWithPropertiesINTEL(Facts& facts, cl_context context, const cl_mem_properties_intel*,
                                             cl_mem_flags flags, size_t size, void* host, cl_int* status) {
  check_clCreateBuffer(facts, context, flags, size, host, status);
}

void check_clCreateSubBuffer(Facts& facts, cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type,
                             const void* region, cl_int*) {
  const MemoryFacts parent = check_memory(facts, buffer, ObjectType::memory);
  cl_uint least_bits = CL_UINT_MAX;
  for (cl_device_id device : devices_of(facts, parent.context))
    least_bits = std::min(least_bits, ask_device<cl_uint>(facts, device, CL_DEVICE_MEM_BASE_ADDR_ALIGN).value_or(0));
  expect(facts, sub_buffer_valid({parent, flags, type, static_cast<const cl_buffer_region*>(region),
                                  std::max<size_t>(least_bits / CHAR_BIT, 1)}));
}

void check_clRetainMemObject(Facts& facts, cl_mem memory) { check_live(facts, memory); }
void check_clReleaseMemObject(Facts& facts, cl_mem memory) { check_live(facts, memory); }

void check_clGetMemObjectInfo(Facts& facts, cl_mem memory, cl_mem_info name, size_t room, void* value, size_t*) {
  check_live(facts, memory);
  if (name == CL_MEM_DEVICE_ADDRESS_EXT && facts.refusal() == CL_INVALID_OPERATION) throw buffer_without_address();
  check_answer(facts, name, room, value, facts.api().clGetMemObjectInfo, memory);
}

void check_clSetMemObjectDestructorCallback(Facts& facts, cl_mem memory, void (*callback)(cl_mem, void*), void*) {
  check_live(facts, memory);
  require(pointer_given("pfn_notify", callback));
}

void check_clCreatePipe(Facts& facts, cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint capacity,
                        const cl_pipe_properties* properties, cl_int*) {
  check_feature(facts, context, Optional::pipes, CL_DEVICE_PIPE_SUPPORT);
  expect(facts, pipe_options_valid(flags, properties));
  require(
      pipe_valid(packet_bytes, capacity, most<cl_uint>(facts, context, CL_DEVICE_PIPE_MAX_PACKET_SIZE).value_or(0)));
  check_storage(facts, context, 0, size_t{packet_bytes} * capacity, nullptr);
}

void check_clGetPipeInfo(Facts& facts, cl_mem pipe, cl_pipe_info name, size_t room, void* value, size_t*) {
  check_memory(facts, pipe, ObjectType::pipe);
  check_answer(facts, name, room, value, facts.api().clGetPipeInfo, pipe);
}

void check_clCreateImageWithProperties(Facts& facts, cl_context context, const cl_mem_properties* properties,
                                       cl_mem_flags flags, const cl_image_format* format, const cl_image_desc* image,
                                       void* host, cl_int*) {
  check_feature(facts, context, Optional::images, CL_DEVICE_IMAGE_SUPPORT);
  expect(facts, image_properties_valid(property_list(properties)));
  expect(facts, memory_flags_valid(flags));
  const bool is_view = image && image->mem_object;
  if (!is_view || !(flags & kHostPointerFlags)) expect(facts, host_pointer_valid(flags, host));
  require(image_described(format, image));
  check_image_shape(facts, context, flags, *format, *image, host);
  if (is_view) return check_image_source(facts, context, flags, *format, *image);
  const size_t bytes = image_bytes(*format, *image);
  if (bytes > largest_allocation(facts, context)) throw no_room(facts, context, bytes);
  check_storage(facts, context, flags, bytes, host);
}

void check_clCreateImage(Facts& facts, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                         const cl_image_desc* image, void* host, cl_int* status) {
  check_clCreateImageWithProperties(facts, context, nullptr, flags, format, image, host, status);
}

void check_clCreateImage2D(Facts& facts, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           size_t width, size_t height, size_t row_pitch, void* host, cl_int* status) {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row_pitch};
  check_clCreateImage(facts, context, flags, format, &image, host, status);
}

void check_clCreateImage3D(Facts& facts, cl_context context, cl_mem_flags flags, const cl_image_format* format,
                           size_t width, size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host,
                           cl_int* status) {
  const cl_image_desc image{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row_pitch, slice_pitch};
  check_clCreateImage(facts, context, flags, format, &image, host, status);
}

void check_clGetImageInfo(Facts& facts, cl_mem image, cl_image_info name, size_t room, void* value, size_t*) {
  check_memory(facts, image, ObjectType::image);
  check_answer(facts, name, room, value, facts.api().clGetImageInfo, image);
}

void check_clGetSupportedImageFormats(Facts& facts, cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                      cl_uint room, cl_image_format* formats, cl_uint*) {
  check_feature(facts, context, Optional::images, CL_DEVICE_IMAGE_SUPPORT);
  require(image_format_query_valid(flags, type));
  require(output_has_room({"num_entries", room, "image_formats", formats}, 1));
}

void check_clCreateSampler(Facts& facts, cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int*) {
  check_feature(facts, context, Optional::images, CL_DEVICE_IMAGE_SUPPORT);
  require(sampler_valid(normalized, addressing, filter));
}

void check_clCreateSamplerWithProperties(Facts& facts, cl_context context, const cl_sampler_properties* list,
                                         cl_int* status) {
  const auto [normalized, addressing, filter] = sampler_modes(property_list(list));
  check_clCreateSampler(facts, context, normalized, addressing, filter, status);
  require(sampler_properties_valid(property_list(list)));
}

void check_clRetainSampler(Facts& facts, cl_sampler sampler) { check_live(facts, sampler); }
void check_clReleaseSampler(Facts& facts, cl_sampler sampler) { check_live(facts, sampler); }

void check_clGetSamplerInfo(Facts& facts, cl_sampler sampler, cl_sampler_info name, size_t room, void* value, size_t*) {
  check_live(facts, sampler);
  check_answer(facts, name, room, value, facts.api().clGetSamplerInfo, sampler);
}

}  // namespace claro::rules
