#pragma once

// Rules for pipes and shared virtual memory.

#include "rules/kernel.h"

namespace claro::rules {

/// `max_packet_size` is CL_DEVICE_PIPE_MAX_PACKET_SIZE.
Verdict pipe_valid(cl_uint packet_size, cl_uint packets, cl_uint max_packet_size);

constexpr cl_mem_flags kPipeFlags = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
Verdict pipe_options_valid(cl_mem_flags flags, const cl_pipe_properties* properties);

struct NewSvmFacts {
  cl_svm_mem_flags flags;
  size_t size;
  cl_uint alignment;
  cl_device_svm_capabilities capabilities;  ///< of one of the context's devices
  cl_ulong max_size;                        ///< its CL_DEVICE_MAX_MEM_ALLOC_SIZE
};
Verdict svm_allocation_valid(const NewSvmFacts& allocation);
Verdict alignment_valid(RuleId rule, cl_uint alignment);
Verdict svm_copy_valid(const void* source, const void* destination, size_t size);

/// `bytes_left` is from the pointer to the end of its allocation.
Verdict svm_range_valid(std::string_view pointer, size_t size, size_t bytes_left);
Verdict svm_backs_buffer(size_t size, size_t bytes_left);
Failure not_allocated(RuleId rule, const void* pointer);
/// `what` is the parameter or argument that points into a device allocation of `owner`.
Failure out_of_reach(std::string_view what, std::string_view owner);
Failure freed_memory_used(const void* pointer);
Failure argument_not_pointer(const ArgumentFacts& argument);
Failure argument_takes_no_address(const ArgumentFacts& argument);
Failure buffer_without_address();
Verdict execution_info_valid(cl_kernel_exec_info name, size_t size, const void* value);

}  // namespace claro::rules
