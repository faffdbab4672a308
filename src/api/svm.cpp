// Shared virtual memory. Any host address will do on a device with system SVM; one that clSVMAlloc gave is checked.

#include <cstring>

#include "api/dispatch.h"
#include "api/enqueue.h"
#include "api/kernel.h"
#include "rules/sharing.h"

namespace claro::api {
namespace {

using runtime::Context;

std::byte* as_bytes(const void* pointer) { return static_cast<std::byte*>(const_cast<void*>(pointer)); }

void require_range(const NewCommand& command, std::string_view name, const void* pointer, size_t size) {
  require(rules::pointer_given(name, pointer));
  if (const auto place = command.queue().context().shared_memory.find(pointer))
    require(rules::svm_range_valid(name, size, place->bytes_left));
}

void* allocate(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) noexcept {
  return create("clSVMAlloc", handle, nullptr, [&] {
    auto& context = unwrap<Context>(handle);
    for (const runtime::Device* device : context.devices())
      require(rules::svm_allocation_valid(
          {flags, size, alignment, device->limits().svm, device->limits().allocation_bytes}));
    return context.shared_memory.allocate(context.memories(), size, alignment, (flags & CL_MEM_READ_ONLY) != 0);
  });
}

void free_now(cl_context handle, void* pointer) noexcept {
  guard("clSVMFree", handle, [&] {
    if (!unwrap<Context>(handle).shared_memory.free(pointer) && pointer) throw rules::svm_not_allocated(pointer);
  });
}

cl_int enqueue_free(cl_command_queue queue, cl_uint count, void** list,
                    void (*free_them)(cl_command_queue, cl_uint, void**, void*), void* user_data, cl_uint wait_count,
                    const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueSVMFree", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_FREE, {wait_count, wait_list, event});
    require(rules::list_consistent({"num_svm_pointers", count, "svm_pointers", list}));
    command.work() = runtime::HostCall{
        [=, &context = command.queue().context(), pointers = std::vector(list, list + count)]() mutable {
          if (free_them) return free_them(queue, count, pointers.data(), user_data);
          for (void* pointer : pointers) context.shared_memory.free(pointer);
        }};
    command.submit();
  });
}

cl_int enqueue_copy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                    cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueSVMMemcpy", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_MEMCPY, {wait_count, wait_list, event});
    if (size > 0) {
      require(rules::svm_copy_valid(from, to, from && to ? size : 0));
      require_range(command, "dst_ptr", to, size);
      require_range(command, "src_ptr", from, size);
      command.work() = runtime::Copy{{.host = as_bytes(from)}, {.host = as_bytes(to)}, {size, 1, 1}};
    }
    command.submit(blocking);
  });
}

cl_int enqueue_fill(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size, size_t size,
                    cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueSVMMemFill", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_MEMFILL, {wait_count, wait_list, event});
    if (size > 0) require_range(command, "svm_ptr", target, size);
    require(rules::pattern_valid(pattern, pattern_size, "svm_ptr", reinterpret_cast<uintptr_t>(target), size));
    runtime::Fill fill{{.host = as_bytes(target)}, {size, 1, 1}, pattern_size};
    std::memcpy(fill.pattern.data(), pattern, pattern_size);
    command.work() = std::move(fill);
    command.submit();
  });
}

// Unless the memory is mirrored, these three only keep their place in the order.

cl_int enqueue_map(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                   cl_uint wait_count, const cl_event* wait_list, cl_event* event) noexcept {
  return guard("clEnqueueSVMMap", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_MAP, {wait_count, wait_list, event});
    require_range(command, "svm_ptr", pointer, size);
    require(rules::map_valid({.size = size}, flags, 0, size));
    runtime::SharedMemory& memory = command.queue().context().shared_memory;
    if (const auto place = memory.find(pointer); place && place->is_mirrored) {
      const runtime::Mapping mapping{&command.queue().device(), flags, 0, {size, 1, 1}, 0, 0, as_bytes(pointer)};
      memory.mappings.open(mapping);
      command.work() = runtime::Map{{}, mapping};
    }
    command.submit(blocking);
  });
}

cl_int enqueue_unmap(cl_command_queue queue, void* pointer, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) noexcept {
  return guard("clEnqueueSVMUnmap", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_UNMAP, {wait_count, wait_list, event});
    require(rules::pointer_given("svm_ptr", pointer));
    if (const auto mapping = command.queue().context().shared_memory.mappings.close(pointer))
      command.work() = runtime::Unmap{{}, *mapping};
    command.submit();
  });
}

cl_int enqueue_migrate(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                       cl_mem_migration_flags flags, cl_uint wait_count, const cl_event* wait_list,
                       cl_event* event) noexcept {
  return guard("clEnqueueSVMMigrateMem", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_SVM_MIGRATE_MEM, {wait_count, wait_list, event});
    require(rules::list_given({"num_svm_pointers", count, "svm_pointers", pointers}));
    require(rules::migration_flags_valid(flags));
    for (cl_uint i = 0; i < count; ++i)
      require_range(command, "an element of svm_pointers", pointers[i], sizes ? sizes[i] : 0);
    command.submit();
  });
}

cl_int set_pointer_argument(cl_kernel handle, cl_uint index, const void* pointer) noexcept {
  return guard("clSetKernelArgSVMPointer", handle, [&] {
    auto& kernel = unwrap<runtime::Kernel>(handle);
    require(rules::argument_exists(kernel.info().name, index, kernel.info().arguments.size()));
    kernel.unset(index);
    const abi::ArgumentKind kind = kernel.info().arguments[index].kind;
    if (kind != abi::ArgumentKind::global_pointer && kind != abi::ArgumentKind::constant_pointer)
      throw rules::argument_not_pointer(facts_of_argument(kernel, index));
    const auto place = kernel.context().shared_memory.find(pointer);
    kernel.set_pointer(index, pointer, !pointer ? 0 : place && place->offset == 0 ? place->bytes_left : SIZE_MAX);
  });
}

// A kernel can reach all shared memory whether or not it is told of it.
cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) noexcept {
  return guard("clSetKernelExecInfo", kernel, [&] {
    unwrap<runtime::Kernel>(kernel);
    require(rules::execution_info_valid(name, size, value));
  });
}

}  // namespace

void add_shared_memory_calls(cl_icd_dispatch& table) {
  table.clSVMAlloc = allocate;
  table.clSVMFree = free_now;
  table.clEnqueueSVMFree = enqueue_free;
  table.clEnqueueSVMMemcpy = enqueue_copy;
  table.clEnqueueSVMMemFill = enqueue_fill;
  table.clEnqueueSVMMap = enqueue_map;
  table.clEnqueueSVMUnmap = enqueue_unmap;
  table.clEnqueueSVMMigrateMem = enqueue_migrate;
  table.clSetKernelArgSVMPointer = set_pointer_argument;
  table.clSetKernelExecInfo = set_execution_info;
}

}  // namespace claro::api
