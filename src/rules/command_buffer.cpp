#include "rules/command_buffer.h"

#include "support/text.h"

namespace claro::rules {

Verdict one_queue_given(cl_uint count) {
  if (count == 1) return std::nullopt;
  return Failure{"command-buffer-queue-count", cat("num_queues is ", count),
                 "make a command buffer for each queue; one for several needs cl_khr_command_buffer_multi_device"};
}

Verdict queue_suits_command_buffers(cl_command_queue_properties flags, cl_command_queue_properties required,
                                    cl_command_queue_properties supported) {
  if ((flags & required) == required && !(flags & ~supported)) return std::nullopt;
  return Failure{"command-buffer-queue-unsuited",
                 cat("the queue's properties are ", hex(flags), ", and the device's command buffers need ",
                     hex(required), " and allow ", hex(supported)),
                 "create a queue whose properties lie between the two"};
}

Failure command_buffer_of_other_device(std::string_view own_device, std::string_view queues_device) {
  return {"command-buffer-device",
          cat("the command buffer was recorded for '", own_device, "', and the queue is for another device, '",
              queues_device, '\''),
          "record a command buffer for each device"};
}

Failure command_buffer_finalized() {
  return {"command-buffer-state", "the command buffer has already been finalized",
          "record every command first, and finalize once; for other commands make another command buffer"};
}

Failure command_buffer_not_finalized() {
  return {"command-buffer-state", "the command buffer is still recording",
          "call clFinalizeCommandBufferKHR first, and check its status"};
}

Verdict command_is_plain(const void* queue, const void* mutable_handle) {
  if (queue)
    return Failure{"command-queue-named", "command_queue is not NULL",
                   "pass NULL: the command is for the queue that the command buffer was created with"};
  if (!mutable_handle) return std::nullopt;
  return Failure{"command-not-mutable", "mutable_handle is not NULL",
                 "pass NULL; to change a kernel's arguments, check for cl_khr_command_buffer_mutable_dispatch first"};
}

Verdict sync_points_consistent(cl_uint count, const void* list) {
  Verdict mismatch = list_consistent({"num_sync_points_in_wait_list", count, "sync_point_wait_list", list});
  if (!mismatch) return std::nullopt;
  return Failure{"sync-point-invalid", std::move(mismatch->what), std::move(mismatch->fix)};
}

Failure sync_point_unknown(std::optional<size_t> index) {
  return {"sync-point-invalid",
          cat(index ? cat("sync_point_wait_list[", *index, ']') : "an element of sync_point_wait_list",
              " is not a sync point of this command buffer"),
          "pass only what its earlier commands have stored in sync_point"};
}

}  // namespace claro::rules
