#pragma once

// Rules for device queues, and for what kernels ask of them. Those about a kernel name the one that the host launched.

#include "rules/failure.h"

namespace claro::rules {

Failure queue_not_on_host();
/// The queue of clSetDefaultDeviceCommandQueue. It `belongs` if it is of the context and device that the call names.
Verdict default_queue_valid(cl_command_queue_properties flags, bool belongs);

/// For a program that calls `builtin` on a device without the feature. `symptom` is how that shows.
Failure device_enqueue_absent(Failure symptom, std::string_view builtin, std::string_view device_name);

Failure default_queue_missing(std::string_view kernel);
Failure device_queue_full(std::string_view kernel);
Failure device_events_exhausted(std::string_view kernel, cl_uint limit);
Failure child_range_invalid(std::string_view kernel);
Failure child_wait_list_invalid(std::string_view kernel);
Failure child_local_size_zero(std::string_view kernel);
Failure child_local_memory(std::string_view kernel, cl_ulong limit);

}  // namespace claro::rules
