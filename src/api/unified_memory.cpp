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
using Type = SharedMemory::Label::Type;
using Properties = const cl_mem_properties_intel*;

template <Type Kind>
void* allocate(cl_context handle, cl_device_id device, Properties properties, size_t size, cl_uint alignment) {
  auto& context = unwrap<Context>(handle);
  const auto flags =
      rules::find_property<cl_mem_properties_intel>(rules::property_list(properties), CL_MEM_ALLOC_FLAGS_INTEL);
  return context.shared_memory.allocate(context.memories(), {Kind, try_unwrap<Device>(device), flags.value_or(0), size},
                                        alignment);
}

void* allocate_on_host(cl_context context, Properties properties, size_t size, cl_uint alignment) {
  return allocate<Type::host>(context, nullptr, properties, size, alignment);
}

/// Any kernel may reach any allocation, so a blocking call waits for all of the context's commands.
template <bool Blocks>
void free_allocation(cl_context handle, void* pointer) {
  if (!pointer) return;
  auto& context = unwrap<Context>(handle);
  const bool is_unified = context.shared_memory.label_at(pointer).start == pointer;
  if (Blocks && is_unified) runtime::Queue::finish_all(context);
  if (!is_unified || !context.shared_memory.free(pointer)) throw rules::not_allocated("usm-not-allocated", pointer);
}

/// In Type's order.
constexpr cl_uint kTypeNames[] = {CL_MEM_TYPE_UNKNOWN_INTEL, CL_MEM_TYPE_HOST_INTEL, CL_MEM_TYPE_DEVICE_INTEL,
                                  CL_MEM_TYPE_SHARED_INTEL};

constexpr QueryRow<SharedMemory::Label> kAllocationQueries[] = {
    CLARO_ROW(CL_MEM_ALLOC_TYPE_INTEL, cl_uint, kTypeNames[static_cast<size_t>(self.type)]),
    CLARO_ROW(CL_MEM_ALLOC_BASE_PTR_INTEL, void*, self.start),
    CLARO_ROW(CL_MEM_ALLOC_SIZE_INTEL, size_t, self.bytes),
    CLARO_ROW(CL_MEM_ALLOC_DEVICE_INTEL, cl_device_id, self.device),
    CLARO_ROW(CL_MEM_ALLOC_FLAGS_INTEL, cl_mem_alloc_flags_intel, self.flags),
};

void get_allocation_info(cl_context context, const void* pointer, cl_mem_info_intel id, size_t size, void* value,
                         size_t* size_out) {
  answer(kAllocationQueries, unwrap<Context>(context).shared_memory.label_at(pointer), id, {size, value, size_out});
}

runtime::Work set_memory(void* target, cl_int value, size_t size) {
  const auto byte = static_cast<cl_uchar>(value);
  return fill_memory(target, &byte, sizeof byte, size);
}

/// A migration or a piece of advice only keeps its place in the order.
template <cl_command_type Command>
void enqueue_hint(cl_command_queue queue, const void*, size_t, cl_bitfield, cl_uint wait_count,
                  const cl_event* wait_list, cl_event* event) {
  NewCommand(queue, Command, {wait_count, wait_list, event}).submit();
}

}  // namespace

cl_bitfield unified_memory_capabilities(const Device& device) {
  // A GPU's atomics on the host's memory are not atomic to the host.
  return CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
         CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
         (device.uses_host_memory() ? CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL : 0);
}

void* unified_memory_function(std::string_view name) {
  if (name == call::clSetKernelArgMemPointerINTEL::kInfo.name) return reinterpret_cast<void*>(set_pointer_extension());
  return find_entry(name,
                    {
                        if_named<call::clHostMemAllocINTEL, allocate_on_host>,
                        if_named<call::clDeviceMemAllocINTEL, allocate<Type::device>>,
                        if_named<call::clSharedMemAllocINTEL, allocate<Type::shared>>,
                        if_named<call::clMemFreeINTEL, free_allocation<false>>,
                        if_named<call::clMemBlockingFreeINTEL, free_allocation<true>>,
                        if_named<call::clGetMemAllocInfoINTEL, get_allocation_info>,
                        if_named<call::clEnqueueMemcpyINTEL, enqueue_memory_copy<CL_COMMAND_MEMCPY_INTEL>>,
                        if_named<call::clEnqueueMemFillINTEL, Enqueue<CL_COMMAND_MEMFILL_INTEL, fill_memory>::run>,
                        if_named<call::clEnqueueMemsetINTEL, Enqueue<CL_COMMAND_MEMFILL_INTEL, set_memory>::run>,
                        if_named<call::clEnqueueMigrateMemINTEL, enqueue_hint<CL_COMMAND_MIGRATEMEM_INTEL>>,
                        if_named<call::clEnqueueMemAdviseINTEL, enqueue_hint<CL_COMMAND_MEMADVISE_INTEL>>,
                    });
}

}  // namespace claro::api
