#pragma once

// The driver's side of abi::CpuSums.

#include <span>

#include "abi/cpu_kernel.h"
#include "runtime/work.h"

namespace claro::cpu {

/// The size of the largest buffer that the code adds to, or 0 if somebody may watch one while the launch runs.
uint64_t summed_bytes(const runtime::Launch& launch, const abi::KernelInfo& kernel, const abi::CpuCode& code);

/// CpuLaunch::sum_bytes: `summed` rounded up, or 0 if to go through `count` such sums would cost too much of a thread's
/// time. That is 0 if it is unknown.
uint32_t choose_sum_bytes(uint64_t summed, size_t count, double thread_nanoseconds);

/// Adds a thread's sums to their buffers, and leaves zeros.
void hand_over_sums(std::byte* sums, const abi::CpuLaunch& launch, std::span<const abi::CpuSums> buffers);

}  // namespace claro::cpu
