// Queues, events, and the commands that only order others.

#include "rules/check/check.h"
#include "rules/platform.h"

namespace claro::rules {
namespace {

cl_command_queue_properties host_queue_flags(Facts& facts, cl_context context, cl_device_id device) {
  check_live(facts, context);
  check_listed(facts, device, devices_of(facts, context), ObjectType::context);
  return ask_device<cl_bitfield>(facts, device, CL_DEVICE_QUEUE_ON_HOST_PROPERTIES).value_or(CL_ULONG_MAX);
}

template <class T>
T ask_event(Facts& facts, cl_event event, cl_event_info name) {
  return ask<T>(facts.api().clGetEventInfo, event, name).value_or(T{});
}

bool is_user_event(Facts& facts, cl_event event) {
  return ask_event<cl_command_type>(facts, event, CL_EVENT_COMMAND_TYPE) == CL_COMMAND_USER;
}

}  // namespace

void check_clCreateCommandQueue(Facts& facts, cl_context context, cl_device_id device,
                                cl_command_queue_properties flags, cl_int*) {
  expect(facts, queue_flags_valid(flags, host_queue_flags(facts, context, device)));
}

void check_clCreateCommandQueueWithProperties(Facts& facts, cl_context context, cl_device_id device,
                                              const cl_queue_properties* list, cl_int*) {
  cl_command_queue_properties supported = host_queue_flags(facts, context, device);
  const auto properties = property_list(list);
  expect(facts, queue_properties_valid(properties));
  const auto flags = find_property<cl_queue_properties>(properties, CL_QUEUE_PROPERTIES).value_or(0);
  if ((flags & CL_QUEUE_ON_DEVICE) && ask_device<cl_uint>(facts, device, CL_DEVICE_MAX_ON_DEVICE_QUEUES) > 0U)
    supported = ask_device<cl_bitfield>(facts, device, CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES).value_or(0) |
                CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;
  expect(facts, queue_flags_valid(flags, supported));
  if (const auto size = find_property<cl_queue_properties>(properties, CL_QUEUE_SIZE))
    require(device_queue_fits(
        *size, ask_device<cl_uint>(facts, device, CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE).value_or(CL_UINT_MAX)));
}

void check_clCreateCommandQueueWithPropertiesKHR(Facts& facts, cl_context context, cl_device_id device,
                                                 const cl_queue_properties* list, cl_int* status) {
  check_clCreateCommandQueueWithProperties(facts, context, device, list, status);
}

void check_clSetDefaultDeviceCommandQueue(Facts& facts, cl_context context, cl_device_id device,
                                          cl_command_queue handle) {
  check_live(facts, context);
  check_listed(facts, device, devices_of(facts, context), ObjectType::context);
  check_feature(facts, {&device, 1}, Optional::device_queues, CL_DEVICE_MAX_ON_DEVICE_QUEUES);
  check_live(facts, handle);
  const QueueFacts queue = facts.queue(handle);
  require(default_queue_valid(queue.flags, queue.context == context && queue.device == device));
}

void check_clSetCommandQueueProperty(Facts& facts, cl_command_queue queue, cl_command_queue_properties, cl_bool,
                                     cl_command_queue_properties*) {
  check_live(facts, queue);
  check_feature(facts, std::span<const cl_device_id>(), Optional::changing_queues);
}

void check_clRetainCommandQueue(Facts& facts, cl_command_queue queue) { check_live(facts, queue); }
void check_clReleaseCommandQueue(Facts& facts, cl_command_queue queue) { check_live(facts, queue); }

void check_clGetCommandQueueInfo(Facts& facts, cl_command_queue queue, cl_command_queue_info name, size_t room,
                                 void* value, size_t*) {
  check_live(facts, queue);
  if (name == CL_QUEUE_SIZE && !(facts.queue(queue).flags & CL_QUEUE_ON_DEVICE)) throw queue_not_on_device();
  check_answer(facts, name, room, value, facts.api().clGetCommandQueueInfo, queue);
}

void check_clFlush(Facts& facts, cl_command_queue queue) { check_host_queue(facts, queue); }

void check_clFinish(Facts& facts, cl_command_queue queue) {
  check_host_queue(facts, queue);
  if (facts.refusal() == CL_OUT_OF_RESOURCES) throw some_command_failed();
}

void check_clEnqueueMarkerWithWaitList(Facts& facts, cl_command_queue queue, cl_uint wait_count,
                                       const cl_event* wait_list, cl_event*) {
  check_command(facts, queue, wait_count, wait_list);
}

void check_clEnqueueBarrierWithWaitList(Facts& facts, cl_command_queue queue, cl_uint wait_count,
                                        const cl_event* wait_list, cl_event*) {
  check_command(facts, queue, wait_count, wait_list);
}

void check_clEnqueueMarker(Facts& facts, cl_command_queue queue, cl_event* event) {
  check_host_queue(facts, queue);
  require(pointer_given("event", event));
}

void check_clEnqueueBarrier(Facts& facts, cl_command_queue queue) { check_host_queue(facts, queue); }

void check_clEnqueueWaitForEvents(Facts& facts, cl_command_queue handle, cl_uint count, const cl_event* events) {
  const QueueFacts queue = check_host_queue(facts, handle);
  require(list_given({"num_events", count, "event_list", events}));
  for (cl_event event : std::span(events, count)) check_member(facts, ObjectType::queue, queue.context, event);
}

void check_clWaitForEvents(Facts& facts, cl_uint count, const cl_event* events) {
  require(list_given({"num_events", count, "event_list", events}));
  check_live(facts, events[0]);
  for (cl_event event : std::span(events + 1, count - 1))
    check_member(facts, ObjectType::event, facts.context_of(events[0], ObjectType::event), event);
  if (facts.refusal()) check_awaited(facts, {events, count});
}

void check_clCreateUserEvent(Facts& facts, cl_context context, cl_int*) { check_live(facts, context); }
void check_clRetainEvent(Facts& facts, cl_event event) { check_live(facts, event); }
void check_clReleaseEvent(Facts& facts, cl_event event) { check_live(facts, event); }

void check_clSetUserEventStatus(Facts& facts, cl_event event, cl_int status) {
  check_live(facts, event);
  require(user_status_valid(is_user_event(facts, event), status));
  if (facts.refusal() == CL_INVALID_OPERATION) throw user_status_repeated();
}

void check_clSetEventCallback(Facts& facts, cl_event event, cl_int status, void (*callback)(cl_event, cl_int, void*),
                              void*) {
  check_live(facts, event);
  require(pointer_given("pfn_notify", callback));
  require(callback_status_valid(status));
}

void check_clGetEventInfo(Facts& facts, cl_event event, cl_event_info name, size_t room, void* value, size_t*) {
  check_live(facts, event);
  check_answer(facts, name, room, value, facts.api().clGetEventInfo, event);
}

void check_clGetEventProfilingInfo(Facts& facts, cl_event event, cl_profiling_info name, size_t room, void* value,
                                   size_t*) {
  check_live(facts, event);
  if (facts.refusal() == CL_PROFILING_INFO_NOT_AVAILABLE) {
    auto* queue = ask_event<cl_command_queue>(facts, event, CL_EVENT_COMMAND_QUEUE);
    const bool is_alive = queue && !facts.identify(queue).released;  // the event need not keep it so
    require(profiling_available(is_user_event(facts, event),
                                is_alive ? facts.queue(queue).flags : CL_QUEUE_PROFILING_ENABLE,
                                ask_event<cl_int>(facts, event, CL_EVENT_COMMAND_EXECUTION_STATUS)));
    require(profiling_available(false, CL_QUEUE_PROFILING_ENABLE, CL_RUNNING));  // it has completed since
  }
  check_answer(facts, name, room, value, facts.api().clGetEventProfilingInfo, event);
}

}  // namespace claro::rules
