#pragma once

#include "devices/cuda/clearing.h"
#include "devices/cuda/transfers.h"
#include "runtime/device.h"

namespace claro::cuda {

/// Makes a GPU's allocations. Any thread may use it.
class Memory {
 public:
  Memory(Gpu& owner, Transfers& copier) : gpu(owner), transfers(copier) {}

  /// Null if there is not enough memory.
  std::unique_ptr<runtime::Allocation> allocate(const runtime::AllocationRequest& request);

  struct Block {
    Address address = 0;
    size_t bytes = 0;
    bool is_pooled = false;
  };
  /// Its address is 0 if there is not enough memory. It needs a Gpu::Scope.
  Block take(size_t bytes);
  void give_back(const Block& block) noexcept;

  Gpu& gpu;
  Transfers& transfers;
  Clearing clearing{gpu};
  std::atomic<size_t> managed_bytes = 0;

 private:
  std::unique_ptr<runtime::Allocation> try_to_allocate(const runtime::AllocationRequest& request);
  bool uses_pool_for(size_t bytes);

  std::atomic<size_t> requested_bytes_ = 0;  ///< in all
  std::once_flag pool_made_;
  PoolHandle pool_ = nullptr;  ///< null if the GPU has none
  StreamHandle stream_ = nullptr;
};

}  // namespace claro::cuda
