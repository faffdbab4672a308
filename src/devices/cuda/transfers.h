#pragma once

// Copies and fills. The GPU reaches only pinned host memory, so any other goes through pinned buffers, on several
// threads, since one core copies far slower than the bus.

#include <span>

#include "devices/cuda/graph.h"
#include "runtime/mappings.h"

namespace claro::cuda {

using runtime::Size3;

/// One side of a copy.
struct Side {
  uint64_t address;
  bool is_pageable = false;
  size_t row_pitch = 0, slice_pitch = 0;
  bool is_mirror = false;  ///< pageable, at an address that CUDA takes for the GPU's

  static Side pageable(const void* pointer) { return {reinterpret_cast<uint64_t>(pointer), true}; }
  /// The same side, from `place` on.
  [[nodiscard]] Side from(const Size3& place) const {
    return {address + place[2] * slice_pitch + place[1] * row_pitch + place[0], is_pageable, row_pitch, slice_pitch,
            is_mirror};
  }
};

/// All of this needs a Gpu::Scope, and throws runtime::DeviceError. A region is bytes, rows and slices.
class Transfers {
 public:
  explicit Transfers(Gpu& gpu) : gpu_(gpu) {}

  /// Whether the GPU cannot reach `pointer`.
  static bool is_pageable(const void* pointer);
  /// Whether `copy` would have to wait for the GPU.
  static bool blocks(const Side& from, const Side& to, const Size3& region);

  /// In the order of `stream`, if there is one. It is done with pageable memory when it returns.
  void copy(StreamHandle stream, Side from, Side to, Size3 region);
  /// The pattern's size is a power of two that divides a row's. It blocks only for pageable memory.
  void fill(StreamHandle stream, const Side& target, const Size3& region, std::span<const std::byte> pattern);

  // The same as one node. False, and nothing is added, if it would take more, or the host's help.
  static bool add_copy(Graph& graph, const Side& from, const Side& to, const Size3& region);
  static bool add_fill(Graph& graph, const Side& target, const Size3& region, std::span<const std::byte> pattern);

 private:
  struct Staging;
  class StagedCopy;
  struct ReturnStaging {
    Transfers* owner;

    void operator()(Staging* staging) const noexcept;
  };
  using BorrowedStaging = std::unique_ptr<Staging, ReturnStaging>;

  BorrowedStaging borrow_staging();
  void copy_directly(StreamHandle stream, const Side& from, const Side& to, const Size3& region) const;

  Gpu& gpu_;
  SpinLock stagings_lock_;
  Staging* idle_stagings_ = nullptr;
  std::atomic<uint64_t> staged_bytes_ = 0;  ///< of all the copies that threads could share
};

}  // namespace claro::cuda
