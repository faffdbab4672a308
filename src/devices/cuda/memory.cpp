#include "devices/cuda/memory.h"

#include <sys/mman.h>

#include "support/arithmetic.h"
#include "support/pages.h"

namespace claro::cuda {
namespace {

/// Released memory beyond this goes back to the system.
constexpr uint64_t kPoolReserve = 512 * kMiB;
/// A pool frees without waiting for the GPU, but takes 7 ms to start. A program with a few buffers does without.
constexpr size_t kBytesBeforePool = 256 * kMiB, kLeastCountedBytes = 4 * kMiB;

struct NoRoom {};

void check_allocation(const Gpu& gpu, Result result) {
  if (result == Result::out_of_memory) throw NoRoom();
  gpu.check(result, "allocating shared memory");
}

/// Bytes that the GPU addresses. On its own it stands for shared memory that something else owns.
class OnGpu : public runtime::Allocation {
 public:
  OnGpu(Memory& memory, const void* address) : memory_(memory) { address_ = reinterpret_cast<uint64_t>(address); }

  [[nodiscard]] std::byte* host_view() override { return reinterpret_cast<std::byte*>(address_); }
  void read(size_t offset, std::span<std::byte> bytes) override {
    copy({address_ + offset}, Side::pageable(bytes.data()), bytes.size());
  }
  void write(size_t offset, std::span<const std::byte> bytes) override {
    copy(Side::pageable(bytes.data()), {address_ + offset}, bytes.size());
  }
  void clear(size_t offset, size_t bytes) override {
    memory_.clearing.start(address_ + offset, bytes);
    was_cleared_ = true;
  }

 protected:
  /// It needs a Gpu::Scope.
  void await_clearing() {
    if (was_cleared_) memory_.clearing.await();
  }

  Memory& memory_;

 private:
  void copy(const Side& from, const Side& to, size_t bytes) {
    const Gpu::Scope scope(memory_.gpu);
    await_clearing();
    memory_.transfers.copy(nullptr, from, to, {bytes, 1, 1});
  }

  std::atomic<bool> was_cleared_ = false;
};

/// A buffer. The host has a copy only once it maps it.
class DeviceMemory : public OnGpu {
 public:
  DeviceMemory(Memory& memory, const runtime::AllocationRequest& request)
      : OnGpu(memory, nullptr),
        block_(memory.take(request.bytes)),
        wants_pinned_(request.is_for_transfers),
        view_(request.host_storage) {
    address_ = block_.address;
    if (address_ == 0) throw NoRoom();
  }
  ~DeviceMemory() override {
    memory_.give_back(block_);
    if (pinned_) memory_.gpu.releases.add(block_.bytes, [pinned = pinned_] { cu.MemFreeHost(pinned); });
  }

  [[nodiscard]] std::byte* host_view() override {
    const std::scoped_lock lock(mutex_);
    if (view_) return view_;
    const Gpu::Scope scope(memory_.gpu);
    if (wants_pinned_ && cu.MemHostAlloc(&pinned_, block_.bytes, kHostPortable) == Result::success)
      return view_ = static_cast<std::byte*>(std::memset(pinned_, 0, block_.bytes));  // a map that invalidates shows it
    pages_ = Pages(block_.bytes);
    madvise(pages_.data(), block_.bytes, MADV_HUGEPAGE);
    return view_ = pages_.data();
  }

 private:
  Memory::Block block_;
  bool wants_pinned_;
  std::mutex mutex_;
  std::byte* view_;
  void* pinned_ = nullptr;
  Pages pages_;
};

/// A device allocation of unified shared memory. It is cleared outside any command, so that may not have ended yet.
class AddressedMemory final : public DeviceMemory {
 public:
  using DeviceMemory::DeviceMemory;
  ~AddressedMemory() override {
    memory_.gpu.clean_up([&] {
      try {
        await_clearing();
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the GPU is lost, or the process is ending
      }
    });
  }
};

/// Coarse-grained SVM at the speed of a buffer. CUDA keeps a device address unused in the host's address space, so the
/// host's copy can lie at that same address.
class MirroredMemory final : public OnGpu {
 public:
  MirroredMemory(Memory& memory, size_t bytes) : OnGpu(memory, nullptr), bytes_(round_up(bytes, kPageBytes)) {
    check_allocation(memory.gpu, cu.MemAlloc(&block_, bytes_ + kPageBytes));
    address_ = round_up(block_, kPageBytes);
    if (map_host_pages(PROT_READ | PROT_WRITE)) return;
    cu.MemFree(block_);
    throw NoRoom();
  }
  ~MirroredMemory() override {
    map_host_pages(PROT_NONE);
    memory_.gpu.releases.add(bytes_, [block = block_] { cu.MemFree(block); });
  }

  [[nodiscard]] bool is_mirrored() const override { return true; }

 private:
  /// Every page that the block touches, so that neighbours merge: a process may have only 65,530 mappings. A page that
  /// two blocks share holds the bytes of neither.
  bool map_host_pages(int access) {
    const Address first = round_down(block_, kPageBytes), end = address_ + bytes_ + kPageBytes;
    return mmap(reinterpret_cast<void*>(first), end - first, access,
                MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  }

  size_t bytes_;
  Address block_ = 0;
};

/// Host memory, which GPUs reach over the bus: a host allocation, or SVM for several devices.
class PinnedMemory final : public OnGpu {
 public:
  PinnedMemory(Memory& memory, size_t bytes) : OnGpu(memory, nullptr), bytes_(bytes) {
    void* start = nullptr;
    check_allocation(memory.gpu, cu.MemHostAlloc(&start, bytes, kHostPortable | kHostMapped));
    address_ = reinterpret_cast<uint64_t>(start);
  }
  ~PinnedMemory() override {
    memory_.gpu.releases.add(bytes_, [start = address_] { cu.MemFreeHost(reinterpret_cast<void*>(start)); });
  }

  void clear(size_t offset, size_t bytes) override { std::memset(host_view() + offset, 0, bytes); }

 private:
  size_t bytes_;
};

/// A shared allocation, whose pages CUDA moves to whichever side touches them. It would hand out more than the GPU
/// has, but a GPU that pages so can stall for minutes.
class ManagedMemory final : public OnGpu {
 public:
  ManagedMemory(Memory& memory, size_t bytes) : OnGpu(memory, nullptr), bytes_(bytes) {
    size_t free = 0, total = 0;
    memory.gpu.check(cu.MemGetInfo(&free, &total), "asking about free memory");
    // Those that are in the host's memory for now do not show in `free`.
    if (bytes > free || memory.managed_bytes + bytes > total) throw NoRoom();
    Address start = 0;
    check_allocation(memory.gpu, cu.MemAllocManaged(&start, bytes, kManagedForAll));
    address_ = start;
    memory.managed_bytes += bytes;
  }
  ~ManagedMemory() override {
    memory_.managed_bytes -= bytes_;
    memory_.gpu.releases.add(bytes_, [start = address_] { cu.MemFree(start); });
  }

  void clear(size_t offset, size_t bytes) override { std::memset(host_view() + offset, 0, bytes); }

 private:
  size_t bytes_;
};

}  // namespace

std::unique_ptr<runtime::Allocation> Memory::allocate(const runtime::AllocationRequest& request) {
  const Gpu::Scope scope(gpu);
  if (std::unique_ptr<runtime::Allocation> allocation = try_to_allocate(request)) return allocation;
  gpu.free_unused_memory();
  return try_to_allocate(request);
}

std::unique_ptr<runtime::Allocation> Memory::try_to_allocate(const runtime::AllocationRequest& request) {
  try {
    if (request.is_shared) return std::make_unique<OnGpu>(*this, request.host_storage);
    using enum runtime::Sharing;
    if (request.sharing == with_commands) return std::make_unique<AddressedMemory>(*this, request);
    if (request.sharing == with_host) return std::make_unique<MirroredMemory>(*this, request.bytes);
    if (request.sharing == migrating && gpu.attribute(DeviceAttribute::shares_managed_memory) != 0)
      return std::make_unique<ManagedMemory>(*this, request.bytes);
    if (request.sharing != none) return std::make_unique<PinnedMemory>(*this, request.bytes);
    auto allocation = std::make_unique<DeviceMemory>(*this, request);
    if (request.contents) allocation->write(0, {request.contents, request.bytes});
    return allocation;
  } catch (const NoRoom&) {
    return nullptr;
  }
}

bool Memory::uses_pool_for(size_t bytes) {
  const size_t requested = requested_bytes_ += std::max(bytes, kLeastCountedBytes);
  if (requested <= kBytesBeforePool) return false;
  std::call_once(pool_made_, [&] {
    stream_ = gpu.new_stream();
    const PoolProperties properties{.location = gpu.ordinal()};
    uint64_t reserve = kPoolReserve;
    if (gpu.attribute(DeviceAttribute::has_pools) != 0 && cu.MemPoolCreate(&pool_, &properties) == Result::success)
      cu.MemPoolSetAttribute(pool_, PoolAttribute::release_threshold, &reserve);
  });
  return pool_;
}

Memory::Block Memory::take(size_t bytes) {
  Block block{.bytes = bytes, .is_pooled = uses_pool_for(bytes)};
  const Result result = block.is_pooled ? cu.MemAllocFromPoolAsync(&block.address, bytes, pool_, stream_)
                                        : cu.MemAlloc(&block.address, bytes);
  if (result == Result::out_of_memory) return {};
  gpu.check(result, "an allocation");
  if (block.is_pooled) gpu.check(cu.StreamSynchronize(stream_), "an allocation");
  return block;
}

void Memory::give_back(const Block& block) noexcept {
  if (!block.is_pooled) return gpu.releases.add(block.bytes, [address = block.address] { cu.MemFree(address); });
  gpu.clean_up([&] {
    cu.MemFreeAsync(block.address, stream_);
    cu.StreamSynchronize(stream_);  // the pool shrinks only then
  });
}

}  // namespace claro::cuda
