#include "layer/record/hidden_profiling.h"

#include <cstring>

#include "layer/explain/by_name.h"
#include "layer/explain/vendor.h"
#include "layer/handle_map.h"
#include "layer/record/commands.h"
#include "layer/record/session.h"

namespace claro::layer {
namespace {

using Properties = std::vector<cl_queue_properties>;
using CreateQueue = cl_api_clCreateCommandQueueWithProperties;

constexpr cl_command_queue_properties kProfiling = CL_QUEUE_PROFILING_ENABLE;

/// For each queue that was made from a list, the list that the program gave.
constinit HandleMap<std::optional<Properties>, 8> given_lists;
constinit std::atomic<bool> any_hidden = false;

struct QueueRequest {
  cl_context context;
  cl_device_id device;
  cl_command_queue_properties flags = 0;
  std::optional<Properties> list;
};

/// `create(profiling, status)` calls the driver. If it refuses to profile, the program gets what it asked for.
cl_command_queue create_queue(QueueRequest request, cl_int* status, const auto& create) {
  const bool recorded = !OwnCalls::active() && !(request.flags & CL_QUEUE_ON_DEVICE);
  cl_command_queue queue = nullptr;
  if (recorded && !(request.flags & kProfiling)) on_the_side([&] { queue = create(true, status); });
  const bool hidden = queue != nullptr;
  if (!queue) queue = create(false, status);
  if (!queue) return nullptr;

  TracedQueue* traced = add_queue(queue);
  std::optional<Properties>* list = given_lists.find_or_add(queue);
  if (!traced || !list) {
    if (hidden) untraced.clReleaseCommandQueue(queue);
    return hidden ? create(false, status) : queue;
  }
  *list = std::move(request.list);
  traced->id = 0;
  traced->hides_profiling = hidden;
  traced->profiles = hidden || (request.flags & kProfiling);
  traced->out_of_order = (request.flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
  if (hidden) any_hidden = true;
  if (recorded)
    on_the_side([&] {
      traced->device = describe_device(request.device, observe_launch);
      traced->id = describe_queue(queue, request.context, traced->device, traced->out_of_order);
    });
  return queue;
}

cl_command_queue create_from_flags(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                   cl_int* status) {
  return create_queue({context, device, flags}, status, [&](bool profiling, cl_int* out) {
    return untraced.clCreateCommandQueue(context, device, profiling ? flags | kProfiling : flags, out);
  });
}

Properties with_profiling(Properties list) {
  for (size_t at = 0; at + 1 < list.size(); at += 2) {
    if (list[at] != CL_QUEUE_PROPERTIES) continue;
    list[at + 1] |= kProfiling;
    return list;
  }
  list.insert(list.begin(), {CL_QUEUE_PROPERTIES, kProfiling});
  if (list.size() == 2) list.push_back(0);
  return list;
}

cl_command_queue create_from_list(CreateQueue function, cl_context context, cl_device_id device,
                                  const cl_queue_properties* given, cl_int* status) {
  QueueRequest request{context, device};
  size_t length = 0;
  for (; given && given[length] != 0; length += 2)
    if (given[length] == CL_QUEUE_PROPERTIES) request.flags |= given[length + 1];
  on_the_side([&] { request.list.emplace(given, given ? given + length + 1 : given); });
  return create_queue(std::move(request), status, [&](bool profiling, cl_int* out) {
    if (!profiling) return function(context, device, given, out);
    return function(context, device, with_profiling({given, given ? given + length + 1 : given}).data(), out);
  });
}

struct CreateByName {
  static cl_command_queue run(CreateQueue function, auto... arguments) {
    return create_from_list(function, arguments...);
  }
};

void* wrap_extension(const char* name, void* function) {
  if (!function || std::strcmp(name, "clCreateCommandQueueWithPropertiesKHR") != 0) return function;
  void* wrapped = Thunks<CreateByName, CreateQueue>::wrap(function);
  return wrapped ? wrapped : function;
}

bool hides_profiling(const TracedQueue* queue) { return queue && queue->hides_profiling; }

/// The driver's list is longer than the program's, and may not fit where that does.
cl_int answer_with_list(cl_command_queue queue, const Properties& list, size_t room, void* out, size_t* size_out) {
  const size_t bytes = std::span(list).size_bytes();
  const bool fits = !out || room >= bytes;
  // The program's own query goes to the driver, which may not know it, but without the buffer unless it is to fail.
  size_t drivers_bytes = 0;
  const cl_int status = untraced.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES_ARRAY, room, fits ? nullptr : out,
                                                       fits ? &drivers_bytes : size_out);
  if (status != CL_SUCCESS || !fits) return status;
  if (out && bytes != 0) std::memcpy(out, list.data(), bytes);
  if (size_out) *size_out = bytes;
  return CL_SUCCESS;
}

cl_int queue_info(cl_command_queue queue, cl_uint name, size_t room, void* out, size_t* size_out) {
  if (name == CL_QUEUE_REFERENCE_COUNT) harvest_all(true);
  const bool hidden = hides_profiling(find_queue(queue));
  if (hidden && name == CL_QUEUE_PROPERTIES_ARRAY)
    if (const std::optional<Properties>& list = *given_lists.find(queue))
      return answer_with_list(queue, *list, room, out, size_out);
  const cl_int status = untraced.clGetCommandQueueInfo(queue, name, room, out, size_out);
  if (hidden && name == CL_QUEUE_PROPERTIES && status == CL_SUCCESS && out)
    *static_cast<unsigned char*>(out) &= ~kProfiling;
  return status;
}

cl_int set_queue_property(cl_command_queue queue, cl_command_queue_properties flags, cl_bool enable,
                          cl_command_queue_properties* old) {
  const cl_int status = untraced.clSetCommandQueueProperty(queue, flags, enable, old);
  TracedQueue* traced = find_queue(queue);
  if (status != CL_SUCCESS || !traced) return status;
  if (old && traced->hides_profiling) *old &= ~kProfiling;
  if (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) traced->out_of_order = true;
  if (flags & kProfiling) {
    traced->hides_profiling =
        !enable && untraced.clSetCommandQueueProperty(queue, kProfiling, CL_TRUE, nullptr) == CL_SUCCESS;
    traced->profiles = enable || traced->hides_profiling;
    any_hidden = true;
  }
  return status;
}

cl_int profiling_info(cl_event event, cl_uint name, size_t room, void* out, size_t* size_out) {
  if (event && any_hidden.load(std::memory_order_relaxed)) {
    const OwnCalls own;
    // The driver also knows the events that extension functions made.
    const auto queue = ask<cl_command_queue>(untraced.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE);
    if (hides_profiling(queue ? find_queue(*queue) : queue_of(event))) return CL_PROFILING_INFO_NOT_AVAILABLE;
  }
  return untraced.clGetEventProfilingInfo(event, name, room, out, size_out);
}

cl_int event_info(cl_event event, cl_uint name, size_t room, void* out, size_t* size_out) {
  if (name != CL_EVENT_REFERENCE_COUNT) return untraced.clGetEventInfo(event, name, room, out, size_out);
  harvest_all(true);
  cl_int status = CL_SUCCESS;
  with_reference_fixed(event, [&](bool held) {
    status = untraced.clGetEventInfo(event, name, room, out, size_out);
    if (held && status == CL_SUCCESS && out) --*static_cast<cl_uint*>(out);
  });
  return status;
}

/// An event may hold references to these, even when its command has finished.
template <auto Slot, cl_uint ReferenceCount, class Subject>
cl_int counted_info(Subject subject, cl_uint name, size_t room, void* out, size_t* size_out) {
  if (name == ReferenceCount) harvest_all(true);
  return (untraced.*Slot)(subject, name, room, out, size_out);
}

}  // namespace

void profile_every_queue(Dispatch& table) {
  table.clCreateCommandQueue = create_from_flags;
  table.clCreateCommandQueueWithProperties = [](auto... arguments) {
    return create_from_list(untraced.clCreateCommandQueueWithProperties, arguments...);
  };
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return wrap_extension(name, untraced.clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return wrap_extension(name, untraced.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
  table.clGetCommandQueueInfo = queue_info;
  table.clSetCommandQueueProperty = set_queue_property;
  table.clGetEventProfilingInfo = profiling_info;
  table.clGetEventInfo = event_info;
  table.clGetContextInfo = counted_info<&Dispatch::clGetContextInfo, CL_CONTEXT_REFERENCE_COUNT>;
  table.clGetDeviceInfo = counted_info<&Dispatch::clGetDeviceInfo, CL_DEVICE_REFERENCE_COUNT>;
  table.clGetMemObjectInfo = counted_info<&Dispatch::clGetMemObjectInfo, CL_MEM_REFERENCE_COUNT>;
  table.clGetSamplerInfo = counted_info<&Dispatch::clGetSamplerInfo, CL_SAMPLER_REFERENCE_COUNT>;
  table.clGetProgramInfo = counted_info<&Dispatch::clGetProgramInfo, CL_PROGRAM_REFERENCE_COUNT>;
  table.clGetKernelInfo = counted_info<&Dispatch::clGetKernelInfo, CL_KERNEL_REFERENCE_COUNT>;
}

}  // namespace claro::layer
