#include "api/unified_memory.h"

#include "api/enqueue.h"
#include "api/entry.h"
#include "api/query.h"
#include "api/svm.h"
#include "rules/platform.h"
#include "rules/sharing.h"

namespace claro::api {
namespace {

using runtime::Context;
using runtime::Device;
using runtime::SharedMemory;
using Properties = const cl_mem_properties_intel*;

template <cl_unified_shared_memory_type_intel Type>
void* allocate(cl_context handle, cl_device_id device, Properties properties, size_t size, cl_uint alignment) {
  auto& context = unwrap<Context>(handle);
  const auto has_it = [](const Device* each) { return unified_memory_capabilities(*each) != 0; };
  if (device ? !has_it(&unwrap<Device>(device)) : std::ranges::none_of(context.devices(), has_it))
    throw rules::feature_absent(rules::Optional::unified_memory);
  const std::span list = rules::property_list(properties);
  rules::require(rules::unified_properties_valid(list, Type == CL_MEM_TYPE_SHARED_INTEL));

  void* pointer = context.shared_memory.allocate(context.memories(), size, alignment, {});
  const auto flags = rules::find_property<cl_mem_properties_intel>(list, CL_MEM_ALLOC_FLAGS_INTEL).value_or(0);
  context.shared_memory.label({pointer, size, Type, device, flags});
  return pointer;
}

void* allocate_on_host(cl_context context, Properties properties, size_t size, cl_uint alignment) {
  return allocate<CL_MEM_TYPE_HOST_INTEL>(context, nullptr, properties, size, alignment);
}

/// Any kernel may reach any allocation, so a blocking call waits for all of the context's commands.
template <bool Blocks>
void free_allocation(cl_context handle, void* pointer) {
  if (!pointer) return;
  auto& context = unwrap<Context>(handle);
  if (context.shared_memory.label_at(pointer).start != pointer) {
    rules::Failure failure = rules::svm_not_allocated(pointer);
    failure.code = CL_INVALID_VALUE;  // the rule's own call, clSVMFree, has no code
    throw failure;
  }
  if (Blocks) runtime::Queue::finish_all(context);
  context.shared_memory.free(pointer);
}

constexpr QueryRow<SharedMemory::Label> kAllocationQueries[] = {
    CLARO_ROW(CL_MEM_ALLOC_TYPE_INTEL, cl_uint, self.start ? self.type : CL_MEM_TYPE_UNKNOWN_INTEL),
    CLARO_ROW(CL_MEM_ALLOC_BASE_PTR_INTEL, void*, self.start),
    CLARO_ROW(CL_MEM_ALLOC_SIZE_INTEL, size_t, self.bytes),
    CLARO_ROW(CL_MEM_ALLOC_DEVICE_INTEL, cl_device_id, self.device),
    CLARO_ROW(CL_MEM_ALLOC_FLAGS_INTEL, cl_mem_alloc_flags_intel, self.flags),
};

void get_allocation_info(cl_context context, const void* pointer, cl_mem_info_intel id, size_t size, void* value,
                         size_t* size_out) {
  answer(kAllocationQueries, unwrap<Context>(context).shared_memory.label_at(pointer), id, {size, value, size_out});
}

void enqueue_copy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size, cl_uint wait_count,
                  const cl_event* wait_list, cl_event* event) {
  copy_shared_memory({queue, CL_COMMAND_MEMCPY_INTEL, {wait_count, wait_list, event}}, to, from, size, blocking);
}

void enqueue_fill(cl_command_queue queue, void* target, const void* pattern, size_t pattern_size, size_t size,
                  cl_uint wait_count, const cl_event* wait_list, cl_event* event) {
  fill_shared_memory({queue, CL_COMMAND_MEMFILL_INTEL, {wait_count, wait_list, event}}, target, pattern, pattern_size,
                     size);
}

void enqueue_set(cl_command_queue queue, void* target, cl_int value, size_t size, cl_uint wait_count,
                 const cl_event* wait_list, cl_event* event) {
  const auto byte = static_cast<cl_uchar>(value);
  enqueue_fill(queue, target, &byte, sizeof byte, size, wait_count, wait_list, event);
}

/// A migration or a piece of advice only keeps its place in the order.
template <cl_command_type Type>
void enqueue_hint(cl_command_queue queue, const void*, size_t, cl_bitfield, cl_uint wait_count,
                  const cl_event* wait_list, cl_event* event) {
  NewCommand(queue, Type, {wait_count, wait_list, event}).submit();
}

}  // namespace

cl_device_unified_shared_memory_capabilities_intel unified_memory_capabilities(const Device& device) {
  if (!device.uses_host_memory()) return 0;
  return CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
         CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
}

void* unified_memory_function(std::string_view name) {
  if (name == call::clSetKernelArgMemPointerINTEL::kInfo.name)
    return reinterpret_cast<void*>(dispatch_table().clSetKernelArgSVMPointer);
  for (const auto find : {
           if_named<call::clHostMemAllocINTEL, allocate_on_host>,
           if_named<call::clDeviceMemAllocINTEL, allocate<CL_MEM_TYPE_DEVICE_INTEL>>,
           if_named<call::clSharedMemAllocINTEL, allocate<CL_MEM_TYPE_SHARED_INTEL>>,
           if_named<call::clMemFreeINTEL, free_allocation<false>>,
           if_named<call::clMemBlockingFreeINTEL, free_allocation<true>>,
           if_named<call::clGetMemAllocInfoINTEL, get_allocation_info>,
           if_named<call::clEnqueueMemcpyINTEL, enqueue_copy>,
           if_named<call::clEnqueueMemFillINTEL, enqueue_fill>,
           if_named<call::clEnqueueMemsetINTEL, enqueue_set>,
           if_named<call::clEnqueueMigrateMemINTEL, enqueue_hint<CL_COMMAND_MIGRATEMEM_INTEL>>,
           if_named<call::clEnqueueMemAdviseINTEL, enqueue_hint<CL_COMMAND_MEMADVISE_INTEL>>,
       })
    if (void* function = find(name)) return function;
  return nullptr;
}

}  // namespace claro::api
