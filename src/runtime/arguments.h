#pragma once

// What devices want to know about a launch's arguments before they pick code for it.

#include <span>

#include "runtime/work.h"

namespace claro::runtime {

/// For an argument of at most 64 bits.
uint64_t value_of(const abi::ArgumentInfo& argument, const Launch& launch);

/// Without the null pointers at the end.
std::span<const Ref<Buffer>> buffers_of(const Launch& launch);

/// Whether every pointer argument is a buffer or null, and no two of the buffers overlap.
bool has_separate_buffers(const Launch& launch, const abi::KernelInfo& kernel, const Device& device);

}  // namespace claro::runtime
