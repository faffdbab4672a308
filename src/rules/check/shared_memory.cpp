// Shared virtual memory, and Intel's unified shared memory. Any host address will do on a device with system SVM; one
// that clSVMAlloc gave is checked.

#include "rules/check/check.h"
#include "rules/platform.h"
#include "rules/sharing.h"

namespace claro::rules {
namespace {

/// Returns the queue's context.
cl_context check_svm_command(Facts& facts, cl_command_queue handle, cl_uint waits, const cl_event* wait_list) {
  const QueueFacts queue = check_command(facts, handle, waits, wait_list);
  check_feature(facts, {&queue.device, 1}, Optional::shared_virtual_memory, CL_DEVICE_SVM_CAPABILITIES);
  return queue.context;
}

void check_range(Facts& facts, cl_context context, std::string_view name, const void* pointer, size_t size) {
  require(pointer_given(name, pointer));
  if (const auto place = facts.find_svm(context, pointer)) require(svm_range_valid(name, size, place->bytes_left));
}

void check_copy(Facts& facts, cl_context context, const void* to, const void* from, size_t size) {
  if (size == 0 && !facts.refusal()) return;
  require(svm_copy_valid(from, to, from && to ? size : 0));
  check_range(facts, context, "dst_ptr", to, size);
  check_range(facts, context, "src_ptr", from, size);
}

void check_fill(Facts& facts, cl_context context, std::string_view name, const void* target, const void* pattern,
                size_t pattern_size, size_t size) {
  if (size > 0 || facts.refusal()) check_range(facts, context, name, target, size);
  require(pattern_valid(pattern, pattern_size, name, reinterpret_cast<uintptr_t>(target), size));
}

/// `device` may be null, and `kind` is the query for what devices can do with such an allocation.
void check_unified_allocation(Facts& facts, cl_context context, cl_device_id device, cl_device_info kind,
                              const cl_mem_properties_intel* properties, size_t size, cl_uint alignment) {
  check_feature(facts, context, Optional::unified_memory, kind);
  if (device) check_listed(facts, device, devices_of(facts, context), ObjectType::context);
  expect(facts,
         buffer_size_valid(size, most<cl_ulong>(facts, context, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(CL_ULONG_MAX)));
  require(alignment_valid("usm-alignment", alignment));
  expect(facts, unified_properties_valid(property_list(properties),
                                         kind == CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL));
}

}  // namespace

void check_clSVMAlloc(Facts& facts, cl_context context, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  check_live(facts, context);
  for (cl_device_id device : devices_of(facts, context))
    require(svm_allocation_valid(
        {flags, size, alignment, ask_device<cl_bitfield>(facts, device, CL_DEVICE_SVM_CAPABILITIES).value_or(0),
         ask_device<cl_ulong>(facts, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE).value_or(SIZE_MAX)}));
}

void check_clSVMFree(Facts& facts, cl_context context, void* pointer) {
  check_live(facts, context);
  if (const auto place = facts.find_svm(context, pointer); pointer && (!place || place->offset != 0))
    throw not_allocated("svm-allocation", pointer);
}

void check_clEnqueueSVMFree(Facts& facts, cl_command_queue queue, cl_uint count, void** pointers,
                            void (*)(cl_command_queue, cl_uint, void**, void*), void*, cl_uint waits,
                            const cl_event* wait_list, cl_event*) {
  check_svm_command(facts, queue, waits, wait_list);
  require(list_consistent({"num_svm_pointers", count, "svm_pointers", pointers}));
}

void check_clEnqueueSVMMemcpy(Facts& facts, cl_command_queue queue, cl_bool, void* to, const void* from, size_t size,
                              cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_copy(facts, check_svm_command(facts, queue, waits, wait_list), to, from, size);
}

void check_clEnqueueSVMMemFill(Facts& facts, cl_command_queue queue, void* target, const void* pattern,
                               size_t pattern_size, size_t size, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_fill(facts, check_svm_command(facts, queue, waits, wait_list), "svm_ptr", target, pattern, pattern_size, size);
}

void check_clEnqueueSVMMap(Facts& facts, cl_command_queue queue, cl_bool, cl_map_flags flags, void* pointer,
                           size_t size, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_range(facts, check_svm_command(facts, queue, waits, wait_list), "svm_ptr", pointer, size);
  require(map_valid({.size = size}, flags, 0, size));
}

void check_clEnqueueSVMUnmap(Facts& facts, cl_command_queue queue, void* pointer, cl_uint waits,
                             const cl_event* wait_list, cl_event*) {
  check_svm_command(facts, queue, waits, wait_list);
  require(pointer_given("svm_ptr", pointer));
}

void check_clEnqueueSVMMigrateMem(Facts& facts, cl_command_queue queue, cl_uint count, const void** pointers,
                                  const size_t* sizes, cl_mem_migration_flags flags, cl_uint waits,
                                  const cl_event* wait_list, cl_event*) {
  cl_context context = check_svm_command(facts, queue, waits, wait_list);
  require(list_given({"num_svm_pointers", count, "svm_pointers", pointers}));
  expect(facts, migration_flags_valid(flags));
  for (cl_uint index = 0; index < count; ++index)
    check_range(facts, context, "an element of svm_pointers", pointers[index], sizes ? sizes[index] : 0);
}

void check_clHostMemAllocINTEL(Facts& facts, cl_context context, const cl_mem_properties_intel* properties, size_t size,
                               cl_uint alignment, cl_int*) {
  check_unified_allocation(facts, context, nullptr, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, properties, size, alignment);
}

void check_clDeviceMemAllocINTEL(Facts& facts, cl_context context, cl_device_id device,
                                 const cl_mem_properties_intel* properties, size_t size, cl_uint alignment, cl_int*) {
  check_unified_allocation(facts, context, device, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, properties, size,
                           alignment);
  check_live(facts, device);
}

void check_clSharedMemAllocINTEL(Facts& facts, cl_context context, cl_device_id device,
                                 const cl_mem_properties_intel* properties, size_t size, cl_uint alignment, cl_int*) {
  check_unified_allocation(facts, context, device, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, properties,
                           size, alignment);
}

void check_clMemFreeINTEL(Facts& facts, cl_context context, void* pointer) {
  check_live(facts, context);
  if (facts.refusal() == CL_INVALID_VALUE) throw not_allocated("usm-not-allocated", pointer);
}

void check_clMemBlockingFreeINTEL(Facts& facts, cl_context context, void* pointer) {
  check_clMemFreeINTEL(facts, context, pointer);
}

void check_clGetMemAllocInfoINTEL(Facts& facts, cl_context context, const void*, cl_mem_info_intel name, size_t room,
                                  void* value, size_t*) {
  check_live(facts, context);
  check_answer_among(facts, name, room, value,
                     {{CL_MEM_ALLOC_TYPE_INTEL, sizeof(cl_uint)},
                      {CL_MEM_ALLOC_BASE_PTR_INTEL, sizeof(void*)},
                      {CL_MEM_ALLOC_SIZE_INTEL, sizeof(size_t)},
                      {CL_MEM_ALLOC_DEVICE_INTEL, sizeof(cl_device_id)},
                      {CL_MEM_ALLOC_FLAGS_INTEL, sizeof(cl_bitfield)}});
}

void check_clEnqueueMemcpyINTEL(Facts& facts, cl_command_queue queue, cl_bool, void* to, const void* from, size_t size,
                                cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_copy(facts, check_command(facts, queue, waits, wait_list).context, to, from, size);
}

void check_clEnqueueMemFillINTEL(Facts& facts, cl_command_queue queue, void* target, const void* pattern,
                                 size_t pattern_size, size_t size, cl_uint waits, const cl_event* wait_list,
                                 cl_event*) {
  check_fill(facts, check_command(facts, queue, waits, wait_list).context, "dst_ptr", target, pattern, pattern_size,
             size);
}

void check_clEnqueueMemsetINTEL(Facts& facts, cl_command_queue queue, void* target, cl_int, size_t size, cl_uint waits,
                                const cl_event* wait_list, cl_event*) {
  check_range(facts, check_command(facts, queue, waits, wait_list).context, "dst_ptr", target, size);
}

void check_clEnqueueMemAdviseINTEL(Facts& facts, cl_command_queue queue, const void* pointer, size_t size,
                                   cl_mem_advice_intel, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_range(facts, check_command(facts, queue, waits, wait_list).context, "ptr", pointer, size);
}

void check_clEnqueueMigrateMemINTEL(Facts& facts, cl_command_queue queue, const void* pointer, size_t size,
                                    cl_mem_migration_flags flags, cl_uint waits, const cl_event* wait_list, cl_event*) {
  check_range(facts, check_command(facts, queue, waits, wait_list).context, "ptr", pointer, size);
  require(migration_flags_valid(flags));
}

}  // namespace claro::rules
