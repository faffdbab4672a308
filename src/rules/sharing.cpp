#include "rules/sharing.h"

#include <bit>

#include "rules/calls.h"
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
  if (alignment == 0 || std::has_single_bit(alignment)) return std::nullopt;
  return Failure{"svm-allocation", cat("alignment is ", alignment), "pass a power of two, or 0 for the default"};
}

Verdict svm_copy_valid(const void* source, const void* destination, size_t size) {
  const auto from = reinterpret_cast<uintptr_t>(source), to = reinterpret_cast<uintptr_t>(destination);
  const uintptr_t distance = from < to ? to - from : from - to;
  if (distance >= size) return std::nullopt;
  return Failure{"copy-overlap", cat("src_ptr and dst_ptr are ", distance, " bytes apart, and size is ", size),
                 "copy through a second allocation"};
}

}  // namespace claro::rules
