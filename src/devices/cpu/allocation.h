#pragma once

#include <cstdlib>
#include <memory>

#include "runtime/device.h"
#include "support/pages.h"

namespace claro::cpu {

/// Host memory for a buffer: the application's own, or else Claro's.
class HostAllocation final : public runtime::Allocation {
 public:
  /// Leaves the request's contents to the caller. Throws std::bad_alloc.
  explicit HostAllocation(const runtime::AllocationRequest& request);

  std::byte* host_view() override { return reinterpret_cast<std::byte*>(address_); }

 private:
  std::byte* from_heap(size_t bytes);
  std::byte* from_huge_pages(size_t bytes);

  std::unique_ptr<std::byte[]> heap_;
  Pages pages_;
};

}  // namespace claro::cpu
