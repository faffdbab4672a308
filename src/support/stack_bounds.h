#pragma once

#include <pthread.h>

#include <cstdint>
#include <optional>

#include "support/cancellation.h"

namespace claro {

struct StackBounds {
  uintptr_t bottom = 0, top = 0;

  [[nodiscard]] bool holds(const void* address) const {
    return reinterpret_cast<uintptr_t>(address) >= bottom && reinterpret_cast<uintptr_t>(address) < top;
  }
};

/// The calling thread's. It is slow, so keep the answer.
inline std::optional<StackBounds> find_stack() {
  const DeferCancellation deferred;  // the main thread's is read from a file
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return std::nullopt;
  void* bottom = nullptr;
  size_t bytes = 0;
  pthread_attr_getstack(&attributes, &bottom, &bytes);
  pthread_attr_destroy(&attributes);
  return StackBounds{reinterpret_cast<uintptr_t>(bottom), reinterpret_cast<uintptr_t>(bottom) + bytes};
}

}  // namespace claro
