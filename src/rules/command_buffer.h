#pragma once

// Rules for command buffers.

#include "rules/calls.h"

namespace claro::rules {

Verdict one_queue_given(cl_uint count);
/// The device's answers say which of a queue's flags its command buffers need, and which they allow.
Verdict queue_suits_command_buffers(cl_command_queue_properties flags, cl_command_queue_properties required,
                                    cl_command_queue_properties supported);
Failure command_buffer_of_other_device(std::string_view own_device, std::string_view queues_device);

Failure command_buffer_finalized();
Failure command_buffer_not_finalized();

/// `queue` and `mutable_handle` are those of a call that records a command.
Verdict command_is_plain(const void* queue, const void* mutable_handle);
Verdict sync_points_consistent(cl_uint count, const void* list);
/// `index` is its place in the list, if that is known.
Failure sync_point_unknown(std::optional<size_t> index);

}  // namespace claro::rules
