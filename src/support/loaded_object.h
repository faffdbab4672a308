#pragma once

#include <cstdint>

namespace claro {

/// The program or library that holds an address. Unlike dladdr, this searches no symbols and does not wait for the
/// constructors of another thread's dlopen. Its one lock is recursive, so the handler of a fault or a watchpoint may
/// ask. _dl_find_object would need glibc 2.35.
struct LoadedObject {
  /// Empty for the program, and null if no file holds the address.
  const char* path = nullptr;

  explicit LoadedObject(uintptr_t address);
  explicit LoadedObject(const void* address) : LoadedObject(reinterpret_cast<uintptr_t>(address)) {}
  bool operator==(const LoadedObject&) const = default;
};

}  // namespace claro
