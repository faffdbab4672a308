#include "api/command_buffer.h"

#include "api/enqueue.h"
#include "api/entry.h"
#include "api/launch.h"
#include "api/query.h"
#include "api/shared_pointers.h"
#include "api/transfer.h"
#include "rules/command_buffer.h"
#include "runtime/command_buffer.h"

namespace claro::api {
namespace {

using runtime::CommandBuffer;
using runtime::Work;

constexpr QueryRow<CommandBuffer> kQueries[] = {
    CLARO_ROW(CL_COMMAND_BUFFER_QUEUES_KHR, cl_command_queue, self.queue().handle()),
    CLARO_ROW(CL_COMMAND_BUFFER_NUM_QUEUES_KHR, cl_uint, 1),
    CLARO_ROW(CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR, cl_uint, self.api_references()),
    CLARO_ROW(CL_COMMAND_BUFFER_STATE_KHR, cl_uint,
              self.is_finalized() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR : CL_COMMAND_BUFFER_STATE_RECORDING_KHR),
    CLARO_ROW(CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR, ArrayOf<cl_properties>, self.properties()),
    CLARO_ROW(CL_COMMAND_BUFFER_CONTEXT_KHR, cl_context, self.queue().context().handle()),
};

cl_command_buffer_khr create(cl_uint, const cl_command_queue* queues, const cl_properties* properties) {
  return hand_out(runtime::make<CommandBuffer>(unwrap<runtime::Queue>(*queues), copy_properties(properties)));
}

void finalize(cl_command_buffer_khr buffer) {
  if (!unwrap<CommandBuffer>(buffer).finalize()) throw rules::command_buffer_finalized();
}

void get_info(cl_command_buffer_khr buffer, cl_uint id, size_t size, void* value, size_t* size_out) {
  answer(kQueries, unwrap<CommandBuffer>(buffer), id, {size, value, size_out});
}

void enqueue(cl_uint, const cl_command_queue* queues, cl_command_buffer_khr handle, cl_uint wait_count,
             const cl_event* wait_list, cl_event* event) {
  const auto& buffer = unwrap<CommandBuffer>(handle);
  const NewCommand command(queues ? *queues : buffer.queue().handle(), CL_COMMAND_COMMAND_BUFFER_KHR,
                           {wait_count, wait_list, event});
  command.work() = buffer.replay();
  command.submit();
}

void add(CommandBuffer& buffer, Work work, cl_sync_point_khr* sync_point) {
  locate_shared_memory(work, buffer.queue(), Runs::when_replayed);
  const std::optional<cl_uint> number = buffer.add(std::move(work));
  if (!number) throw rules::command_buffer_finalized();
  if (sync_point) *sync_point = *number;
}

template <auto Describe>
struct Record;

/// Carries out a clCommand* call. `Describe` makes its work of the command's own parameters.
template <class... Own, Work (*Describe)(Own...)>
struct Record<Describe> {
  static void run(cl_command_buffer_khr buffer, cl_command_queue, const cl_properties*, Own... values, cl_uint,
                  const cl_sync_point_khr*, cl_sync_point_khr* sync_point, cl_mutable_command_khr*) {
    add(unwrap<CommandBuffer>(buffer), Describe(values...), sync_point);
  }
};

Work barrier() { return runtime::NoWork{}; }

void record_launch(cl_command_buffer_khr handle, cl_command_queue, const cl_properties*, cl_kernel kernel,
                   cl_uint dimensions, const size_t* offset, const size_t* global, const size_t* local, cl_uint,
                   const cl_sync_point_khr*, cl_sync_point_khr* sync_point, cl_mutable_command_khr*) {
  auto& buffer = unwrap<CommandBuffer>(handle);
  add(buffer, launch_work(buffer.queue(), kernel, dimensions, offset, global, local), sync_point);
}

}  // namespace

void* command_buffer_function(std::string_view name) {
  return find_entry(name, {
                              if_named<call::clCreateCommandBufferKHR, create>,
                              if_named<call::clRetainCommandBufferKHR, retain<CommandBuffer>>,
                              if_named<call::clReleaseCommandBufferKHR, release<CommandBuffer>>,
                              if_named<call::clFinalizeCommandBufferKHR, finalize>,
                              if_named<call::clGetCommandBufferInfoKHR, get_info>,
                              if_named<call::clEnqueueCommandBufferKHR, enqueue>,
                              if_named<call::clCommandBarrierWithWaitListKHR, Record<barrier>::run>,
                              if_named<call::clCommandCopyBufferKHR, Record<copy_buffer>::run>,
                              if_named<call::clCommandCopyBufferRectKHR, Record<copy_rectangle>::run>,
                              if_named<call::clCommandCopyBufferToImageKHR, Record<copy_to_image>::run>,
                              if_named<call::clCommandCopyImageKHR, Record<copy_image>::run>,
                              if_named<call::clCommandCopyImageToBufferKHR, Record<copy_from_image>::run>,
                              if_named<call::clCommandFillBufferKHR, Record<fill_buffer>::run>,
                              if_named<call::clCommandFillImageKHR, Record<fill_image>::run>,
                              if_named<call::clCommandNDRangeKernelKHR, record_launch>,
                              if_named<call::clCommandSVMMemcpyKHR, Record<copy_memory>::run>,
                              if_named<call::clCommandSVMMemFillKHR, Record<fill_memory>::run>,
                          });
}

}  // namespace claro::api
