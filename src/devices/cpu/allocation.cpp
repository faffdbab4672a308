#include "devices/cpu/allocation.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>

#include "abi/checks.h"
#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

/// Kernels written on GPUs often reach a little past the end, where it does no harm. It does none here either.
constexpr size_t kPaddingBytes = 256;

/// To clear a buffer below this size costs less than to keep track of what has been written.
constexpr size_t kClearedAtOnceBytes = 16 * kKiB;

/// Smaller buffers fall at different page offsets by themselves.
constexpr size_t kStaggerFromBytes = 16 * kKiB;

/// A kernel reads a[i] and writes b[i]. If both lay at the same offset in their pages, they would compete for one
/// cache set and the processor would take the loads for aliases of the stores. So each buffer starts elsewhere.
size_t next_stagger(size_t step) {
  constexpr size_t kPositions = kPageBytes / abi::kMaxAlignment;
  static std::atomic<size_t> count = 0;
  return count.fetch_add(1, std::memory_order_relaxed) % kPositions * step;
}
constexpr size_t kStaggerStep = 5 * abi::kMaxAlignment;

std::byte* align_up(std::byte* pointer, size_t alignment) {
  return reinterpret_cast<std::byte*>(round_up(reinterpret_cast<uintptr_t>(pointer), alignment));
}

}  // namespace

HostAllocation::HostAllocation(const runtime::AllocationRequest& request) {
  std::byte* start = request.host_storage;
  if (!start && request.bytes >= kHugePageBytes) {
    start = from_huge_pages(request.bytes);
    starts_as_zeros_ = true;
  } else if (!start) {
    start = from_heap(request.bytes);
    starts_as_zeros_ = !request.contents && request.bytes < kClearedAtOnceBytes;
    std::fill(starts_as_zeros_ ? start : start + request.bytes, start + request.bytes + kPaddingBytes, std::byte{0});
  }
  address_ = reinterpret_cast<uintptr_t>(start);
}

std::byte* HostAllocation::from_heap(size_t bytes) {
  const bool staggered = bytes >= kStaggerFromBytes;
  // `claro run --check` protects the pages of a buffer after its unmap, so they must hold nothing else.
  const size_t spare = abi::checks_in_force() != abi::Checks::none ? kPageBytes : 0;
  const size_t alignment = staggered || spare != 0 ? kPageBytes : abi::kMaxAlignment;
  const size_t offset = staggered ? next_stagger(kStaggerStep) % kPageBytes : 0;
  heap_ = std::make_unique_for_overwrite<std::byte[]>(alignment + offset + bytes + kPaddingBytes + spare);
  return align_up(heap_.get(), alignment) + offset;
}

std::byte* HostAllocation::from_huge_pages(size_t bytes) {
  // Huge pages are contiguous, so the larger caches' sets need staggering too.
  const size_t offset = next_stagger(kPageBytes + kStaggerStep), used = offset + bytes + kPaddingBytes;
  pages_ = Pages(kHugePageBytes + used);
  std::byte* start = align_up(pages_.data(), kHugePageBytes);
  madvise(start, used, MADV_HUGEPAGE);
  return start + offset;
}

}  // namespace claro::cpu
