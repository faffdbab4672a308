#include "rules/sharing.h"

#include <CL/cl_ext.h>

#include <bit>

#include "rules/calls.h"
#include "rules/memory.h"
#include "rules/undeclared.h"
#include "support/text.h"

namespace claro::rules {

Verdict pipe_valid(cl_uint packet_size, cl_uint packets, cl_uint max_packet_size) {
  if (packet_size > 0 && packet_size <= max_packet_size && packets > 0) return std::nullopt;
  return Failure{"pipe-size",
                 cat("the pipe is to hold ", packets, " packets of ", packet_size,
                     " bytes, and CL_DEVICE_PIPE_MAX_PACKET_SIZE is ", max_packet_size),
                 "ask for at least one packet, of a size from 1 up to that limit"};
}

Verdict svm_allocation_valid(const NewSvmFacts& allocation) {
  const auto& [flags, size, alignment, capabilities, max_size] = allocation;
  if (capabilities == 0) return feature_absent(Optional::shared_virtual_memory);
  const cl_svm_mem_flags access = flags & ~(CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS);
  if ((access & ~kKernelAccessFlags) || std::popcount(access) > 1)
    return Failure{
        "svm-allocation", cat("flags is ", hex(flags)),
        "pass at most one of CL_MEM_READ_WRITE, CL_MEM_READ_ONLY and CL_MEM_WRITE_ONLY, and the CL_MEM_SVM_ flags"};
  if ((flags & CL_MEM_SVM_ATOMICS) && !(flags & CL_MEM_SVM_FINE_GRAIN_BUFFER))
    return Failure{"svm-allocation", "CL_MEM_SVM_ATOMICS is set without CL_MEM_SVM_FINE_GRAIN_BUFFER",
                   "set both or neither"};
  if (((flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) && !(capabilities & CL_DEVICE_SVM_FINE_GRAIN_BUFFER)) ||
      ((flags & CL_MEM_SVM_ATOMICS) && !(capabilities & CL_DEVICE_SVM_ATOMICS)))
    return Failure{"svm-allocation",
                   cat("flags (", hex(flags), ") asks for fine grain or atomics, which CL_DEVICE_SVM_CAPABILITIES (",
                       hex(capabilities), ") lacks"),
                   "leave those flags out, and map the memory while the host uses it"};
  if (size == 0 || size > max_size)
    return Failure{"svm-allocation", cat("size is ", size, " bytes, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is ", max_size),
                   "allocate from 1 byte up to that limit at a time"};
  return alignment_valid("svm-allocation", alignment);
}

Verdict alignment_valid(RuleId rule, cl_uint alignment) {
  if (alignment == 0 || std::has_single_bit(alignment)) return std::nullopt;
  return Failure{rule, cat("alignment is ", alignment), "pass a power of two, or 0 for the default"};
}

Verdict svm_copy_valid(const void* source, const void* destination, size_t size) {
  const auto from = reinterpret_cast<uintptr_t>(source), to = reinterpret_cast<uintptr_t>(destination);
  const uintptr_t distance = from < to ? to - from : from - to;
  if (distance >= size) return std::nullopt;
  return Failure{"copy-overlap", cat("src_ptr and dst_ptr are ", distance, " bytes apart, and size is ", size),
                 "copy through a second allocation"};
}

Verdict pipe_options_valid(cl_mem_flags flags, const cl_pipe_properties* properties) {
  if (!(flags & ~kPipeFlags) && !properties) return std::nullopt;
  return Failure{"pipe-options", properties ? "properties is not NULL" : cat("flags is ", hex(flags)),
                 "pass 0 as flags and NULL as properties: the kernel's declaration gives the direction"};
}

Verdict svm_range_valid(std::string_view pointer, size_t size, size_t bytes_left) {
  if (size <= bytes_left) return std::nullopt;
  return Failure{"svm-range", cat("size is ", size, ", and the allocation ends ", bytes_left, " bytes after ", pointer),
                 "count in bytes, and stay inside one allocation"};
}

Verdict svm_backs_buffer(size_t size, size_t bytes_left) {
  if (size <= bytes_left) return std::nullopt;
  return Failure{"buffer-too-large",
                 cat("size is ", size, ", and host_ptr's SVM allocation has only ", bytes_left, " bytes"),
                 "make the buffer no larger than the memory that it uses"};
}

Failure not_allocated(RuleId rule, const void* pointer) {
  return {rule,
          cat("the pointer (", hex(reinterpret_cast<uintptr_t>(pointer)), ") is no live allocation of this context"),
          "pass the very pointer that the allocation returned, once"};
}

Failure out_of_reach(std::string_view what, std::string_view owner) {
  return {"usm-out-of-reach",
          cat(what, " points into a device allocation of '", owner, "', which only that device reaches"),
          "allocate it as shared or host memory, or copy it with clEnqueueMemcpyINTEL"};
}

Failure freed_memory_used(const void* pointer) {
  return {"command-use-after-free",
          cat("the pointer (", hex(reinterpret_cast<uintptr_t>(pointer)), ") is in an allocation that has been freed"),
          "free it only after the last command that uses it has ended"};
}

Failure argument_not_pointer(const ArgumentFacts& argument) {
  return {"argument-value", cat(describe(argument), " is not a global or constant pointer"),
          "set it with clSetKernelArg"};
}

Failure argument_takes_no_address(const ArgumentFacts& argument) {
  return {"argument-index", cat(describe(argument), " is no pointer to global memory"), "set it with clSetKernelArg"};
}

Failure buffer_without_address() {
  return {"buffer-without-address", "CL_MEM_DEVICE_ADDRESS_EXT is asked of a memory object that has no fixed address",
          "create the buffer with clCreateBufferWithProperties, and CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT set to CL_TRUE"};
}

Verdict execution_info_valid(cl_kernel_exec_info name, size_t size, const void* value) {
  const bool is_list = name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
                       name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT;
  const bool is_flag =
      name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || (name >= CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL &&
                                                            name <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL);
  if ((is_list && size % sizeof(void*) == 0 && (value || size == 0)) || (is_flag && size == sizeof(cl_bool) && value))
    return std::nullopt;
  return Failure{"execution-info", cat("param_name is ", hex(name), ", with ", size, " bytes", value ? "" : " at NULL"),
                 "pass CL_KERNEL_EXEC_INFO_SVM_PTRS with an array of pointers, or "
                 "CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM with a cl_bool"};
}

}  // namespace claro::rules
