#pragma once

// Rules for pipes and shared virtual memory.

#include "rules/failure.h"

namespace claro::rules {

/// `max_packet_size` is CL_DEVICE_PIPE_MAX_PACKET_SIZE.
Verdict pipe_valid(cl_uint packet_size, cl_uint packets, cl_uint max_packet_size);

struct NewSvmFacts {
  cl_svm_mem_flags flags;
  size_t size;
  cl_uint alignment;
  cl_device_svm_capabilities capabilities;  ///< of one of the context's devices
  cl_ulong max_size;                        ///< its CL_DEVICE_MAX_MEM_ALLOC_SIZE
};
Verdict svm_allocation_valid(const NewSvmFacts& allocation);
Verdict svm_copy_valid(const void* source, const void* destination, size_t size);

}  // namespace claro::rules
