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

  [[nodiscard]] Byte* at(const runtime::Size3& place) const {
    return start + place[2] * slice_pitch + place[1] * row_pitch + place[0];
  }
};

/// `region` is bytes, rows and slices.
void copy(const CommandThread& caller, Pitched<const std::byte> from, Pitched<std::byte> to, runtime::Size3 region);

/// The pattern's size is a power of two that divides a row's, and at most abi::kMaxAlignment.
void fill(const CommandThread& caller, Pitched<std::byte> target, runtime::Size3 region,
          std::span<const std::byte> pattern);

}  // namespace claro::cpu
