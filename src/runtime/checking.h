#pragma once

// What a device needs to know to check a launch and its descendants.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "abi/checks.h"

namespace claro::runtime {

class Shadow;
class SharedMemory;

/// Shared memory that has been freed is an allocation of no bytes.
inline bool is_freed_memory(const abi::MemoryObject& object, uint64_t bytes) {
  return object.kind == abi::MemoryObject::Kind::svm && bytes == 0;
}

struct Reachable {
  abi::Extent extent;  ///< of a `local` argument, only the sizes
  abi::MemoryObject object;
  std::shared_ptr<Shadow> shadow;  ///< of the buffer or allocation that it is part of, if any
  bool is_write_only = false;

  [[nodiscard]] bool is_freed() const { return is_freed_memory(object, extent.bytes); }
};

struct Checking {
  std::vector<Reachable> arguments;  ///< one for each
  uint64_t variable_bytes;
  const SharedMemory* shared_memory;
  /// Runs on any thread, and throws nothing.
  std::function<void(const abi::KernelFault&, uint64_t count)> tell;
  void (*tell_unchecked)(const std::string& what);
};

/// The shared allocation that holds or held `address`, or else abi::kAnyMemory.
Reachable shared_memory_at(const SharedMemory& memory, uint64_t address);

}  // namespace claro::runtime
