// Command buffers. A command that is recorded follows the rules of its clEnqueue* call too.

#include "rules/check/check.h"
#include "rules/command_buffer.h"
#include "rules/platform.h"

namespace claro::rules {
namespace {

CommandBufferFacts check_buffer(Facts& facts, cl_command_buffer_khr handle) {
  check_live(facts, handle);
  return facts.command_buffer(handle);
}

QueueFacts check_queue(Facts& facts, cl_command_queue handle) {
  const QueueFacts queue = check_host_queue(facts, handle);
  if (facts.refusal() != CL_INCOMPATIBLE_COMMAND_QUEUE_KHR) return queue;
  const auto flags = [&](cl_device_info name) { return ask_device<cl_bitfield>(facts, queue.device, name); };
  require(queue_suits_command_buffers(
      queue.flags, flags(CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR).value_or(0),
      flags(CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR).value_or(CL_QUEUE_PROFILING_ENABLE)));
  return queue;
}

/// Returns the queue that the command is for.
cl_command_queue check_recording(Facts& facts, cl_command_buffer_khr handle, cl_command_queue queue,
                                 const cl_properties* properties, cl_uint waits, const cl_sync_point_khr* wait_list,
                                 const cl_mutable_command_khr* mutable_handle) {
  const CommandBufferFacts buffer = check_buffer(facts, handle);
  expect(facts, command_is_plain(queue, static_cast<const void*>(mutable_handle)));
  if (buffer.is_finalized) throw command_buffer_finalized();
  expect(facts, command_properties_valid(property_list(properties)));
  require(sync_points_consistent(waits, wait_list));
  for (cl_uint index = 0; buffer.last_sync_point && index < waits; ++index)
    if (wait_list[index] == 0 || wait_list[index] > *buffer.last_sync_point) throw sync_point_unknown(index);
  if (facts.refusal() == CL_INVALID_SYNC_POINT_WAIT_LIST_KHR)
    throw sync_point_unknown(waits == 1 ? std::optional<size_t>(0) : std::nullopt);
  return buffer.queue;
}

}  // namespace

void check_clCreateCommandBufferKHR(Facts& facts, cl_uint count, const cl_command_queue* queues,
                                    const cl_properties* properties, cl_int*) {
  require(list_given({"num_queues", count, "queues", queues}));
  expect(facts, one_queue_given(count));
  check_queue(facts, *queues);
  expect(facts, command_buffer_properties_valid(property_list(properties)));
}

void check_clRetainCommandBufferKHR(Facts& facts, cl_command_buffer_khr buffer) { check_live(facts, buffer); }
void check_clReleaseCommandBufferKHR(Facts& facts, cl_command_buffer_khr buffer) { check_live(facts, buffer); }

void check_clFinalizeCommandBufferKHR(Facts& facts, cl_command_buffer_khr buffer) {
  if (check_buffer(facts, buffer).is_finalized) throw command_buffer_finalized();
}

void check_clGetCommandBufferInfoKHR(Facts& facts, cl_command_buffer_khr buffer, cl_uint name, size_t room, void* value,
                                     size_t*) {
  check_live(facts, buffer);
  check_answer_among(facts, name, room, value,
                     {{CL_COMMAND_BUFFER_QUEUES_KHR, sizeof(cl_command_queue)},
                      {CL_COMMAND_BUFFER_NUM_QUEUES_KHR, sizeof(cl_uint)},
                      {CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR, sizeof(cl_uint)},
                      {CL_COMMAND_BUFFER_STATE_KHR, sizeof(cl_uint)},
                      {CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR, sizeof(cl_properties)},
                      {CL_COMMAND_BUFFER_CONTEXT_KHR, sizeof(cl_context)}});
}

void check_clEnqueueCommandBufferKHR(Facts& facts, cl_uint count, const cl_command_queue* queues,
                                     cl_command_buffer_khr handle, cl_uint waits, const cl_event* wait_list,
                                     cl_event*) {
  const CommandBufferFacts buffer = check_buffer(facts, handle);
  require(list_consistent({"num_queues", count, "queues", queues}));
  if (queues) expect(facts, one_queue_given(count));
  cl_command_queue chosen = queues ? *queues : buffer.queue;
  const QueueFacts own = facts.queue(buffer.queue), queue = check_queue(facts, chosen);
  if (queue.device != own.device)
    expect(facts, command_buffer_of_other_device(name_of(facts, own.device), name_of(facts, queue.device)));
  require(same_context(ObjectType::command_buffer, own.context, ObjectType::queue, queue.context));
  check_command(facts, chosen, waits, wait_list);
  if (!buffer.is_finalized) throw command_buffer_not_finalized();
}

// The parameters around a command's own, and their check.
#define CLARO_COMMAND(...)                                                                               \
  Facts &facts, cl_command_buffer_khr buffer, cl_command_queue queue, const cl_properties *properties,   \
      __VA_ARGS__ __VA_OPT__(, ) cl_uint waits, const cl_sync_point_khr *wait_list, cl_sync_point_khr *, \
      cl_mutable_command_khr *mutable_handle
#define CLARO_CHECKED_QUEUE check_recording(facts, buffer, queue, properties, waits, wait_list, mutable_handle)

void check_clCommandBarrierWithWaitListKHR(CLARO_COMMAND()) { CLARO_CHECKED_QUEUE; }

void check_clCommandCopyBufferKHR(CLARO_COMMAND(cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                                                size_t size)) {
  check_clEnqueueCopyBuffer(facts, CLARO_CHECKED_QUEUE, from, to, from_offset, to_offset, size, 0, nullptr, nullptr);
}

void check_clCommandCopyBufferRectKHR(CLARO_COMMAND(cl_mem from, cl_mem to, const size_t* from_origin,
                                                    const size_t* to_origin, const size_t* region,
                                                    size_t from_row_pitch, size_t from_slice_pitch, size_t to_row_pitch,
                                                    size_t to_slice_pitch)) {
  check_clEnqueueCopyBufferRect(facts, CLARO_CHECKED_QUEUE, from, to, from_origin, to_origin, region, from_row_pitch,
                                from_slice_pitch, to_row_pitch, to_slice_pitch, 0, nullptr, nullptr);
}

void check_clCommandCopyBufferToImageKHR(CLARO_COMMAND(cl_mem from, cl_mem to, size_t offset, const size_t* origin,
                                                       const size_t* region)) {
  check_clEnqueueCopyBufferToImage(facts, CLARO_CHECKED_QUEUE, from, to, offset, origin, region, 0, nullptr, nullptr);
}

void check_clCommandCopyImageKHR(CLARO_COMMAND(cl_mem from, cl_mem to, const size_t* from_origin,
                                               const size_t* to_origin, const size_t* region)) {
  check_clEnqueueCopyImage(facts, CLARO_CHECKED_QUEUE, from, to, from_origin, to_origin, region, 0, nullptr, nullptr);
}

void check_clCommandCopyImageToBufferKHR(CLARO_COMMAND(cl_mem from, cl_mem to, const size_t* origin,
                                                       const size_t* region, size_t offset)) {
  check_clEnqueueCopyImageToBuffer(facts, CLARO_CHECKED_QUEUE, from, to, origin, region, offset, 0, nullptr, nullptr);
}

void check_clCommandFillBufferKHR(CLARO_COMMAND(cl_mem target, const void* pattern, size_t pattern_size, size_t offset,
                                                size_t size)) {
  check_clEnqueueFillBuffer(facts, CLARO_CHECKED_QUEUE, target, pattern, pattern_size, offset, size, 0, nullptr,
                            nullptr);
}

void check_clCommandFillImageKHR(CLARO_COMMAND(cl_mem image, const void* color, const size_t* origin,
                                               const size_t* region)) {
  check_clEnqueueFillImage(facts, CLARO_CHECKED_QUEUE, image, color, origin, region, 0, nullptr, nullptr);
}

void check_clCommandNDRangeKernelKHR(CLARO_COMMAND(cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                                   const size_t* global, const size_t* local)) {
  check_launch(facts, facts.queue(CLARO_CHECKED_QUEUE), kernel, {dimensions, offset, global, local});
}

void check_clCommandSVMMemcpyKHR(CLARO_COMMAND(void* to, const void* from, size_t size)) {
  check_clEnqueueSVMMemcpy(facts, CLARO_CHECKED_QUEUE, CL_FALSE, to, from, size, 0, nullptr, nullptr);
}

void check_clCommandSVMMemFillKHR(CLARO_COMMAND(void* target, const void* pattern, size_t pattern_size, size_t size)) {
  check_clEnqueueSVMMemFill(facts, CLARO_CHECKED_QUEUE, target, pattern, pattern_size, size, 0, nullptr, nullptr);
}

}  // namespace claro::rules
