#pragma once

// What a device needs to know to check a launch and its descendants.

#include <functional>
#include <vector>

#include "abi/checks.h"

namespace claro::runtime {

class SharedMemory;

struct Reachable {
  abi::Extent extent;  ///< of a `local` argument, only the sizes
  abi::MemoryObject object;
};

struct Checking {
  std::vector<Reachable> arguments;  ///< one for each
  uint64_t variable_bytes;
  const SharedMemory* shared_memory;
  /// Runs on any thread, and throws nothing.
  std::function<void(const abi::KernelFault&, uint64_t count)> tell;
};

/// The SVM allocation that holds `address`, or else abi::kAnyMemory.
Reachable shared_memory_at(const SharedMemory& memory, uint64_t address);

}  // namespace claro::runtime
