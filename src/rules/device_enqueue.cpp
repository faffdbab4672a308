#include "rules/device_enqueue.h"

#include "support/text.h"

namespace claro::rules {
namespace {

std::string family_got(std::string_view kernel, std::string_view code) {
  return cat("kernel '", kernel, "' or one of its children got CLK_ENQUEUE_FAILURE, or under -g ", code, ": ");
}

}  // namespace

Failure queue_not_on_host() {
  return {"queue-not-on-host", "the queue was created with CL_QUEUE_ON_DEVICE, so only kernels can use it",
          "create a second queue without that flag for the host's commands"};
}

Verdict default_queue_valid(cl_command_queue_properties flags, bool belongs) {
  if ((flags & CL_QUEUE_ON_DEVICE) && belongs) return std::nullopt;
  return Failure{"queue-not-on-device",
                 belongs ? "the queue is a host queue" : "the queue belongs to another context or device",
                 "pass a queue that was created with CL_QUEUE_ON_DEVICE for this context and device"};
}

Failure device_enqueue_absent(Failure symptom, std::string_view builtin, std::string_view device_name) {
  symptom.what = cat("the program calls ", builtin, ", but device '", device_name, "' has no device-side enqueue");
  symptom.fix = "use a device that has it, as with `claro run --device claro`, or launch the children from the host";
  return symptom;
}

Failure default_queue_missing(std::string_view kernel) {
  return {
      "default-queue-missing",
      cat("kernel '", kernel, "' enqueues to the default device queue, but there is none, so its children do not run"),
      "before the launch, call clCreateCommandQueueWithProperties with CL_QUEUE_ON_DEVICE | "
      "CL_QUEUE_ON_DEVICE_DEFAULT | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, and keep that queue"};
}

Failure device_queue_full(std::string_view kernel) {
  return {"device-queue-full", family_got(kernel, "CLK_DEVICE_QUEUE_FULL") + "too many commands were pending at once",
          "create the device queue with a larger CL_QUEUE_SIZE, or enqueue fewer and larger children"};
}

Failure device_events_exhausted(std::string_view kernel, cl_uint limit) {
  return {
      "device-queue-full",
      cat(family_got(kernel, "CLK_EVENT_ALLOCATION_FAILURE or an invalid event"), "all ", limit, " events were in use"),
      "call release_event for each event that enqueue_kernel, enqueue_marker or create_user_event returns"};
}

Failure child_range_invalid(std::string_view kernel) {
  return {"child-launch-invalid",
          family_got(kernel, "CLK_INVALID_NDRANGE") +
              "a range overflows, or its local size is partly zero, too large, or not a divisor where it must be one",
          "keep the local size within get_kernel_work_group_size of the block, or leave it out"};
}

Failure child_wait_list_invalid(std::string_view kernel) {
  return {"child-launch-invalid",
          family_got(kernel, "CLK_INVALID_EVENT_WAIT_LIST") +
              "a wait list disagrees with its count, or holds an event that is not valid",
          "pass NULL with a count of 0, and release an event only after its last use"};
}

Failure child_local_size_zero(std::string_view kernel) {
  return {"child-launch-invalid", family_got(kernel, "CLK_INVALID_ARG_SIZE") + "a block's local argument has size 0",
          "pass the number of bytes that each work-group needs, at least 1"};
}

Failure child_local_memory(std::string_view kernel, cl_ulong limit) {
  return {"child-launch-invalid",
          cat(family_got(kernel, "CLK_OUT_OF_RESOURCES"), "a block needs more than the device's ", limit,
              " bytes of local memory"),
          "pass smaller sizes for the block's local arguments"};
}

}  // namespace claro::rules
