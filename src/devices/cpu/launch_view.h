#pragma once

#include <span>

#include "devices/cpu/code.h"
#include "runtime/work.h"

namespace claro::cpu {

/// A launch by the host or by a kernel, once cpu::Kernel has prepared it.
struct LaunchView {
  const runtime::NdRange& range;
  Code& code;
  std::span<const std::byte> arguments;
  uint64_t local_bytes, program_variables;
  abi::Outbox* outbox = nullptr;
  abi::LaunchFacts* facts = nullptr;            ///< to fill in, if the launch is observed
  const runtime::Checking* checking = nullptr;  ///< the family's
  uint64_t summed_bytes = 0;                    ///< see thread_sums.h
  bool is_child = false;
};

}  // namespace claro::cpu
