#pragma once

// Copies and fills. Large ones are shared among threads, since one core cannot saturate memory.

#include <cstddef>
#include <span>

#include "devices/cpu/parallel_loop.h"

namespace claro::cpu {

template <class Byte>
struct Pitched {
  Byte* start;
  size_t row_pitch = 0, slice_pitch = 0;
};

/// `region` is bytes, rows and slices.
void copy(const Crew& crew, Pitched<const std::byte> from, Pitched<std::byte> to, runtime::Size3 region);

/// The pattern's size is a power of two that divides the target's, and at most abi::kMaxAlignment.
void fill(const Crew& crew, std::span<std::byte> target, std::span<const std::byte> pattern);

}  // namespace claro::cpu
