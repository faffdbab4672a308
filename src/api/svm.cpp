// Shared virtual memory.

#include "api/svm.h"

#include "api/entry.h"
#include "rules/sharing.h"
#include "runtime/kernel.h"

namespace claro::api {
namespace {

using runtime::Context;

void* allocate(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  auto& context = unwrap<Context>(handle);
  return context.shared_memory.allocate(context.memories(), size, alignment, flags);
}

void free_now(cl_context handle, void* pointer) {
  if (pointer && !unwrap<Context>(handle).shared_memory.free(pointer))
    throw rules::not_allocated("svm-allocation", pointer);
}

void enqueue_free(cl_command_queue queue, cl_uint count, void** list,
                  void (*free_them)(cl_command_queue, cl_uint, void**, void*), void* user_data, cl_uint wait_count,
                  const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_SVM_FREE, {wait_count, wait_list, event});
  command.work() = runtime::HostCall{
      [=, &context = command.queue().context(), pointers = std::vector(list, list + count)]() mutable {
        if (free_them) return free_them(queue, count, pointers.data(), user_data);
        for (void* pointer : pointers) context.shared_memory.free(pointer);
      }};
  command.submit();
}

// Unless the memory is mirrored or checked, these three only keep their place in the order.

void enqueue_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                 cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_SVM_MAP, {wait_count, wait_list, event});
  runtime::SharedMemory& memory = command.queue().context().shared_memory;
  if (const auto place = memory.find(pointer); place && (place->is_mirrored || place->shadow)) {
    const runtime::Mapping mapping{&command.queue().device(),       flags, 0, {size, 1, 1}, 0, 0,
                                   static_cast<std::byte*>(pointer)};
    memory.mappings.open(mapping);
    command.work() = runtime::Map{{}, mapping};
  }
  command.submit(blocking);
}

void enqueue_unmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_SVM_UNMAP, {wait_count, wait_list, event});
  if (const auto closed = command.queue().context().shared_memory.mappings.close(pointer))
    command.work() = runtime::Unmap{{}, closed->mapping, closed->is_last};
  command.submit();
}

void enqueue_migrate(cl_command_queue queue, cl_uint, const void**, const size_t*, cl_mem_migration_flags,
                     cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  NewCommand(queue, CL_COMMAND_SVM_MIGRATE_MEM, {wait_count, wait_list, event}).submit();
}

/// A kernel can reach all shared memory whether or not it is told of it.
void set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  if (name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)
    unwrap<runtime::Kernel>(kernel).set_indirect_addresses(
        {static_cast<const uint64_t*>(value), size / sizeof(uint64_t)});
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM)
    unwrap<runtime::Kernel>(kernel).set_uses_system_memory(*static_cast<const cl_bool*>(value) != CL_FALSE);
  // These also let a kernel reach what malloc gave.
  if ((name == CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL ||
       name == CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL) &&
      *static_cast<const cl_bool*>(value) != CL_FALSE)
    unwrap<runtime::Kernel>(kernel).set_uses_system_memory(true);
}

}  // namespace

void add_shared_memory_calls(rules::Dispatch& table) {
  serve<call::clSVMAlloc, allocate>(table);
  serve<call::clSVMFree, free_now>(table);
  serve<call::clEnqueueSVMFree, enqueue_free>(table);
  serve<call::clEnqueueSVMMemcpy, enqueue_memory_copy<CL_COMMAND_SVM_MEMCPY>>(table);
  serve<call::clEnqueueSVMMemFill, Enqueue<CL_COMMAND_SVM_MEMFILL, fill_memory>::run>(table);
  serve<call::clEnqueueSVMMap, enqueue_map>(table);
  serve<call::clEnqueueSVMUnmap, enqueue_unmap>(table);
  serve<call::clEnqueueSVMMigrateMem, enqueue_migrate>(table);
  serve<call::clSetKernelExecInfo, set_execution_info>(table);
}

}  // namespace claro::api
