#include "api/enqueue.h"
#include "api/entry.h"
#include "api/query.h"
#include "rules/platform.h"

namespace claro::api {
namespace {

using runtime::DeviceQueue;
using runtime::Queue;

constexpr QueryRow<Queue> kQueueQueries[] = {
    CLARO_ROW(CL_QUEUE_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_QUEUE_DEVICE, cl_device_id, self.device().handle()),
    CLARO_ROW(CL_QUEUE_REFERENCE_COUNT, cl_uint, self.api_references()),
    CLARO_ROW(CL_QUEUE_PROPERTIES, cl_command_queue_properties, self.flags()),
    CLARO_ROW(CL_QUEUE_PROPERTIES_ARRAY, ArrayOf<cl_queue_properties>, self.properties()),
    CLARO_ROW(CL_QUEUE_DEVICE_DEFAULT, cl_command_queue, Queue::default_for(self.context(), self.device()).get()),
    CLARO_ROW(CL_QUEUE_SIZE, cl_uint, self.on_device()->size()),
};

cl_command_queue make_queue(cl_context context_handle, cl_device_id device_handle, cl_command_queue_properties flags,
                            std::vector<cl_queue_properties> properties) {
  auto& context = unwrap<runtime::Context>(context_handle);
  auto& device = unwrap<runtime::Device>(device_handle);
  if (!(flags & CL_QUEUE_ON_DEVICE))
    return hand_out(runtime::make<Queue>(context, device, flags, std::move(properties)));

  const auto size = rules::find_property<cl_queue_properties>(properties, CL_QUEUE_SIZE).value_or(0);
  auto on_device = std::make_shared<DeviceQueue>(device, size == 0 ? DeviceQueue::kPreferredSize : size);
  const auto queue = runtime::make<Queue>(context, device, flags, std::move(properties), std::move(on_device));
  return hand_out(flags & CL_QUEUE_ON_DEVICE_DEFAULT ? queue->become_default(/*replace=*/false) : queue);
}

void set_default_queue(cl_context, cl_device_id, cl_command_queue queue) {
  unwrap<Queue>(queue).become_default(/*replace=*/true);
}

cl_command_queue create_queue(cl_context context, cl_device_id device, cl_command_queue_properties flags) {
  return make_queue(context, device, flags, {});
}

cl_command_queue create_queue_with_properties(cl_context context, cl_device_id device,
                                              const cl_queue_properties* list) {
  std::vector<cl_queue_properties> properties = copy_properties(list);
  const auto flags = rules::find_property<cl_queue_properties>(properties, CL_QUEUE_PROPERTIES).value_or(0);
  return make_queue(context, device, flags, std::move(properties));
}

void release_queue(cl_command_queue queue) {
  unwrap<Queue>(queue).device().flush();
  release<Queue>(queue);
}

void get_queue_info(cl_command_queue queue, cl_command_queue_info id, size_t size, void* value, size_t* size_out) {
  answer(kQueueQueries, unwrap<Queue>(queue), id, {size, value, size_out});
}

void flush(cl_command_queue queue) { unwrap<Queue>(queue).device().flush(); }

void finish(cl_command_queue handle) {
  auto& queue = unwrap<Queue>(handle);
  queue.finish();
  require_no_fault(queue);
}

void enqueue_marker_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                   cl_event* event) {
  NewCommand(queue, CL_COMMAND_MARKER, {wait_count, wait_list, event}).submit();
}

void enqueue_barrier_with_wait_list(cl_command_queue queue, cl_uint wait_count, const cl_event* wait_list,
                                    cl_event* event) {
  NewCommand(queue, CL_COMMAND_BARRIER, {wait_count, wait_list, event}).submit();
}

void enqueue_marker(cl_command_queue queue, cl_event* event) {
  NewCommand(queue, CL_COMMAND_MARKER, {0, nullptr, event}).submit();
}

void enqueue_barrier(cl_command_queue queue) { NewCommand(queue, CL_COMMAND_BARRIER, {}).submit(); }

void enqueue_wait_for_events(cl_command_queue queue, cl_uint count, const cl_event* events) {
  NewCommand(queue, CL_COMMAND_BARRIER, {count, events, nullptr}).submit();
}

}  // namespace

void add_queue_calls(rules::Dispatch& table) {
  serve<call::clCreateCommandQueue, create_queue>(table);
  serve<call::clCreateCommandQueueWithProperties, create_queue_with_properties>(table);
  serve<call::clRetainCommandQueue, retain<Queue>>(table);
  serve<call::clReleaseCommandQueue, release_queue>(table);
  serve<call::clGetCommandQueueInfo, get_queue_info>(table);
  serve<call::clSetDefaultDeviceCommandQueue, set_default_queue>(table);
  serve<call::clFlush, flush>(table);
  serve<call::clFinish, finish>(table);
  serve<call::clEnqueueMarkerWithWaitList, enqueue_marker_with_wait_list>(table);
  serve<call::clEnqueueBarrierWithWaitList, enqueue_barrier_with_wait_list>(table);
  serve<call::clEnqueueMarker, enqueue_marker>(table);
  serve<call::clEnqueueBarrier, enqueue_barrier>(table);
  serve<call::clEnqueueWaitForEvents, enqueue_wait_for_events>(table);
}

}  // namespace claro::api
