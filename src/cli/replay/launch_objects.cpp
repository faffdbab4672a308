#include "cli/replay/launch_objects.h"

#include <functional>

#include "rules/ask.h"
#include "support/text.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // clCreateSampler is the one that every driver has

namespace claro::cli::replay {

using capture::Argument, capture::Memory, capture::Placement, rules::create;
namespace call = rules::call;

LaunchObjects::LaunchObjects(const OpenDevice& device, const capture::Launch& launch)
    : device_(device), api_(device.api), launch_(launch), transfers_(device.api, device.queue) {
  for (size_t index = 0; index < launch.memories.size(); ++index) placements_.push_back(make(index));
}

Placement LaunchObjects::make(size_t index) {
  const Memory& memory = launch_.memories[index];
  if (void* start = memory.kind >= Memory::Kind::host_usm ? make_usm(memory) : nullptr)
    return {Placement::Way::usm, start};
  if (void* start = memory.is_allocation() ? make_svm(memory) : nullptr) return {Placement::Way::svm, start};
  if (memory.parent) try {
      return {Placement::Way::object, make_object(memory, static_cast<cl_mem>(placements_[*memory.parent].handle))};
    } catch (const rules::CallFailed&) {
      if (launch_.shares_storage(index)) throw;
    }
  return {Placement::Way::object, make_object(memory, nullptr)};
}

cl_mem LaunchObjects::make_object(const Memory& memory, cl_mem parent) {
  constexpr cl_mem_flags kAccesses[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY, CL_MEM_WRITE_ONLY};
  const cl_mem_flags flags = kAccesses[static_cast<size_t>(memory.access)];
  if (!memory.image)
    return parent ? make_sub_buffer(parent, flags, {memory.origin, memory.bytes})
                  : own(create("clCreateBuffer", api_.clCreateBuffer, device_.context, flags, memory.bytes, nullptr),
                        api_.clReleaseMemObject);
  const cl_image_format format{memory.image->channel_order, memory.image->channel_type};
  cl_image_desc shape = descriptor_of(*memory.image);
  shape.mem_object = parent;
  if (parent && shape.image_type == CL_MEM_OBJECT_IMAGE2D) shape.image_row_pitch = memory.image->row_pitch;
  cl_mem image = own(create("clCreateImage", api_.clCreateImage, device_.context, flags, &format, &shape, nullptr),
                     api_.clReleaseMemObject);
  // The copies' blocks are sized by what the capture says.
  if (rules::ask<size_t>(api_.clGetImageInfo, image, CL_IMAGE_ELEMENT_SIZE) != memory.image->pixel_bytes)
    throw std::runtime_error("an image's pixels are not of the size that its format has");
  return image;
}

cl_mem LaunchObjects::make_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_region region) {
  return own(create("clCreateSubBuffer", api_.clCreateSubBuffer, parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &region),
             api_.clReleaseMemObject);
}

void* LaunchObjects::make_usm(const Memory& memory) {
  if (!has_word(rules::ask_text(api_.clGetDeviceInfo, device_.id, CL_DEVICE_EXTENSIONS),
                "cl_intel_unified_shared_memory"))
    return nullptr;
  constexpr cl_uint kAlignment = sizeof(cl_long16);
  void* start = nullptr;
  if (memory.kind == Memory::Kind::host_usm)
    start =
        transfers_.extension<call::clHostMemAllocINTEL>()(device_.context, nullptr, memory.bytes, kAlignment, nullptr);
  else
    start = (memory.kind == Memory::Kind::device_usm ? transfers_.extension<call::clDeviceMemAllocINTEL>()
                                                     : transfers_.extension<call::clSharedMemAllocINTEL>())(
        device_.context, device_.id, nullptr, memory.bytes, kAlignment, nullptr);
  if (!start) return nullptr;
  return own(start, std::bind_front(transfers_.extension<call::clMemBlockingFreeINTEL>(), device_.context));
}

void* LaunchObjects::make_svm(const Memory& memory) {
  if (rules::ask<cl_bitfield>(api_.clGetDeviceInfo, device_.id, CL_DEVICE_SVM_CAPABILITIES).value_or(0) == 0)
    return nullptr;
  void* start = api_.clSVMAlloc(device_.context, CL_MEM_READ_WRITE, memory.bytes, 0);
  return start ? own(start, std::bind_front(api_.clSVMFree, device_.context)) : nullptr;
}

cl_int LaunchObjects::set_memory(cl_kernel kernel, cl_uint index, const Argument& argument) {
  const Placement& placement = placements_[argument.memory];
  if (placement.way != Placement::Way::object) {
    const char* pointer = static_cast<char*>(placement.handle) + argument.offset;
    return placement.way == Placement::Way::svm
               ? api_.clSetKernelArgSVMPointer(kernel, index, pointer)
               : transfers_.extension<call::clSetKernelArgMemPointerINTEL>()(kernel, index, pointer);
  }
  auto* object = static_cast<cl_mem>(placement.handle);
  if (argument.offset != 0)
    object = make_sub_buffer(object, 0, {argument.offset, launch_.memories[argument.memory].bytes - argument.offset});
  return api_.clSetKernelArg(kernel, index, sizeof(cl_mem), &object);
}

void LaunchObjects::set_arguments(cl_kernel kernel, cl_command_queue device_queue) {
  const auto set = [&](cl_uint index, const Argument& argument) {
    switch (argument.kind) {
      case Argument::Kind::value:
        return api_.clSetKernelArg(kernel, index, argument.value.size(), argument.value.data());
      case Argument::Kind::local:
        return api_.clSetKernelArg(kernel, index, argument.local_bytes, nullptr);
      case Argument::Kind::null:
        return api_.clSetKernelArg(kernel, index, sizeof(cl_mem), nullptr);
      case Argument::Kind::queue:
        return api_.clSetKernelArg(kernel, index, sizeof(cl_command_queue), &device_queue);
      case Argument::Kind::memory:
        return set_memory(kernel, index, argument);
      default:
        const auto& [normalized, addressing, filter] = argument.sampler;
        cl_sampler sampler =
            own(create("clCreateSampler", api_.clCreateSampler, device_.context, normalized, addressing, filter),
                api_.clReleaseSampler);
        return api_.clSetKernelArg(kernel, index, sizeof(cl_sampler), &sampler);
    }
  };
  for (cl_uint index = 0; index < launch_.arguments.size(); ++index)
    if (const cl_int status = set(index, launch_.arguments[index]); status != CL_SUCCESS)
      throw rules::CallFailed(cat("setting '", launch_.name_of_argument(index), "'"), status);
}

}  // namespace claro::cli::replay
