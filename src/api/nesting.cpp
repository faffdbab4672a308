#include "api/nesting.h"

#include "api/guard.h"
#include "rules/device_enqueue.h"

namespace claro::api {
namespace {

rules::Failure failure_of(abi::Refusal refusal, std::string_view kernel, const runtime::Device& device) {
  using enum abi::Refusal;
  switch (refusal) {
    case no_queue:
      return rules::default_queue_missing(kernel);
    case queue_full:
      return rules::device_queue_full(kernel);
    case bad_range:
      return rules::child_range_invalid(kernel);
    case bad_wait_list:
      return rules::child_wait_list_invalid(kernel);
    case bad_local_size:
      return rules::child_local_size_zero(kernel);
    case no_local_memory:
      return rules::child_local_memory(kernel, device.limits().local_bytes);
    default:
      return rules::device_events_exhausted(kernel, runtime::DeviceQueue::kMaxEvents);
  }
}

}  // namespace

std::unique_ptr<runtime::Nesting> make_nesting(runtime::Queue& queue, std::string_view kernel) {
  const runtime::Ref<runtime::Queue> default_queue = runtime::Queue::default_for(queue.context(), queue.device());
  // The host's call has long succeeded, and a kernel may well ignore its error code, so this is all that the user sees.
  const auto tell = [&queue, kernel](abi::Refusal refusal) {
    guard(rules::kKernelSideCall, queue.handle(), [&] { throw failure_of(refusal, kernel, queue.device()); });
  };
  return std::make_unique<runtime::Nesting>(
      runtime::Nesting{{default_queue ? default_queue->on_device() : nullptr}, tell});
}

}  // namespace claro::api
