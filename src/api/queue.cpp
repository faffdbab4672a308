#include "api/dispatch.h"
#include "api/enqueue.h"
#include "api/query.h"
#include "rules/device_enqueue.h"
#include "rules/platform.h"

namespace claro::api {
namespace {

using runtime::DeviceQueue;
using runtime::Queue;

/// Only a list of properties can ask for these.
constexpr cl_command_queue_properties kDeviceFlags = CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT;

cl_uint size_of(const Queue& queue) {
  if (!queue.on_device()) throw rules::queue_not_on_device();
  return queue.on_device()->size();
}

constexpr QueryRow<Queue> kQueueQueries[] = {
    CLARO_ROW(CL_QUEUE_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_QUEUE_DEVICE, cl_device_id, self.device().handle()),
    CLARO_ROW(CL_QUEUE_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_QUEUE_PROPERTIES, cl_command_queue_properties, self.flags()),
    CLARO_ROW(CL_QUEUE_PROPERTIES_ARRAY, ArrayOf<cl_queue_properties>, self.properties()),
    CLARO_ROW(CL_QUEUE_DEVICE_DEFAULT, cl_command_queue, Queue::default_for(self.context(), self.device()).get()),
    CLARO_ROW(CL_QUEUE_SIZE, cl_uint, size_of(self)),
};

cl_command_queue make_queue(cl_context context_handle, cl_device_id device_handle, cl_command_queue_properties flags,
                            std::vector<cl_queue_properties> properties) {
  auto& context = unwrap<runtime::Context>(context_handle);
  runtime::Device& device = unwrap_listed(device_handle, context.devices(), rules::ObjectType::context);
  require(rules::queue_properties_valid(names_and_values(properties)));
  require(rules::queue_flags_valid(flags, Queue::kSupportedFlags | (properties.empty() ? 0 : kDeviceFlags)));
  if (!(flags & CL_QUEUE_ON_DEVICE))
    return hand_out(runtime::make<Queue>(context, device, flags, std::move(properties)));

  const auto size = rules::find_property<cl_queue_properties>(properties, CL_QUEUE_SIZE).value_or(0);
  require(rules::device_queue_fits(size, DeviceQueue::kMaxSize));
  auto on_device = std::make_shared<DeviceQueue>(device, size == 0 ? DeviceQueue::kPreferredSize : size);
  const auto queue = runtime::make<Queue>(context, device, flags, std::move(properties), std::move(on_device));
  return hand_out(flags & CL_QUEUE_ON_DEVICE_DEFAULT ? queue->become_default(/*replace=*/false) : queue);
}

cl_int set_default_queue(cl_context context_handle, cl_device_id device_handle, cl_command_queue handle) noexcept {
  return guard("clSetDefaultDeviceCommandQueue", context_handle, [&] {
    auto& context = unwrap<runtime::Context>(context_handle);
    const runtime::Device& device = unwrap_listed(device_handle, context.devices(), rules::ObjectType::context);
    auto& queue = unwrap<Queue>(handle);
    require(rules::default_queue_valid(queue.flags(), &queue.context() == &context && &queue.device() == &device));
    queue.become_default(/*replace=*/true);
  });
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                              cl_int* status) noexcept {
  return create("clCreateCommandQueue", context, status, [&] { return make_queue(context, device, flags, {}); });
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device, const cl_queue_properties* list,
                                              cl_int* status) noexcept {
  return create("clCreateCommandQueueWithProperties", context, status, [&] {
    std::vector<cl_queue_properties> properties = copy_properties(list);
    const auto flags = rules::find_property<cl_queue_properties>(properties, CL_QUEUE_PROPERTIES).value_or(0);
    return make_queue(context, device, flags, std::move(properties));
  });
}

cl_int release_queue(cl_command_queue handle) noexcept {
  if (const Queue* queue = try_unwrap<Queue>(handle)) queue->device().flush();
  return release<Queue>("clReleaseCommandQueue", handle);
}

cl_int get_queue_info(cl_command_queue queue, cl_command_queue_info id, size_t size, void* value,
                      size_t* size_out) noexcept {
  return guard("clGetCommandQueueInfo", queue,
               [&] { answer(kQueueQueries, unwrap<Queue>(queue), id, {size, value, size_out}); });
}

cl_int flush(cl_command_queue queue) noexcept {
  return guard("clFlush", queue, [&] { unwrap_host_queue(queue).device().flush(); });
}

cl_int finish(cl_command_queue handle) noexcept {
  return guard("clFinish", handle, [&] {
    Queue& queue = unwrap_host_queue(handle);
    queue.finish();
    require_no_fault(queue);
  });
}

cl_int enqueue_marker_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                     cl_event* event) noexcept {
  return guard("clEnqueueMarkerWithWaitList", queue,
               [&] { NewCommand(queue, CL_COMMAND_MARKER, {wait_count, wait_list, event}).submit(); });
}

cl_int enqueue_barrier_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                      cl_event* event) noexcept {
  return guard("clEnqueueBarrierWithWaitList", queue,
               [&] { NewCommand(queue, CL_COMMAND_BARRIER, {wait_count, wait_list, event}).submit(); });
}

cl_int enqueue_marker(cl_command_queue queue, cl_event* event) noexcept {
  return guard("clEnqueueMarker", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_MARKER, {0, nullptr, event});
    require(rules::pointer_given("event", event));
    command.submit();
  });
}

cl_int enqueue_barrier(cl_command_queue queue) noexcept {
  return guard("clEnqueueBarrier", queue, [&] { NewCommand(queue, CL_COMMAND_BARRIER, {}).submit(); });
}

cl_int enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) noexcept {
  return guard("clEnqueueWaitForEvents", queue, [&] {
    unwrap<Queue>(queue);
    require(rules::list_given({"num_events", count, "event_list", events}));
    for (cl_event event : std::span(events, count)) unwrap<runtime::Event>(event);
    NewCommand(queue, CL_COMMAND_BARRIER, {count, events, nullptr}).submit();
  });
}

}  // namespace

void add_queue_calls(cl_icd_dispatch& table) {
  table.clCreateCommandQueue = create_queue;
  table.clCreateCommandQueueWithProperties = create_queue_with_properties;
  table.clRetainCommandQueue = [](cl_command_queue queue) { return retain<Queue>("clRetainCommandQueue", queue); };
  table.clReleaseCommandQueue = release_queue;
  table.clGetCommandQueueInfo = get_queue_info;
  table.clSetDefaultDeviceCommandQueue = set_default_queue;
  table.clFlush = flush;
  table.clFinish = finish;
  table.clEnqueueMarkerWithWaitList = enqueue_marker_with_wait_list;
  table.clEnqueueBarrierWithWaitList = enqueue_barrier_with_wait_list;
  table.clEnqueueMarker = enqueue_marker;
  table.clEnqueueBarrier = enqueue_barrier;
  table.clEnqueueWaitForEvents = enqueue_wait_for_events;
}

}  // namespace claro::api
