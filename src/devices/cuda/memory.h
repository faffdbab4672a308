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

  /// 0 if there is not enough memory. It needs a Gpu::Scope.
  Address take(size_t bytes);
  void give_back(Address address, size_t bytes) noexcept;

  Gpu& gpu;
  Transfers& transfers;
  Clearing clearing{gpu};
  std::atomic<size_t> managed_bytes = 0;

 private:
  std::unique_ptr<runtime::Allocation> try_to_allocate(const runtime::AllocationRequest& request);

  std::once_flag pool_made_;
  PoolHandle pool_ = nullptr;  ///< null if the GPU has none
  StreamHandle stream_ = nullptr;
};

}  // namespace claro::cuda
