#include "api/dispatch.h"

#include <array>
#include <initializer_list>

namespace claro::api {

namespace {

/// A later loader reads past the slots that are known here, and a call through one must not crash.
struct RoomyTable : rules::Dispatch {
  std::array<cl_int (*)(), 64> later_calls;
};

}  // namespace

const rules::Dispatch& dispatch_table() {
  static const RoomyTable filled = [] {
    RoomyTable table{};
    table.later_calls.fill([] { return CL_INVALID_OPERATION; });
    for (const auto add :
         {add_platform_calls, add_device_calls, add_partition_calls, add_context_calls, add_queue_calls,
          add_buffer_calls, add_image_calls, add_transfer_calls, add_program_calls, add_build_calls, add_kernel_calls,
          add_launch_calls, add_sub_group_calls, add_shared_memory_calls, add_event_calls, add_absent_calls})
      add(table);
    return table;
  }();
  return filled;
}

}  // namespace claro::api
