#include "runtime/shared_memory.h"

#include <algorithm>

#include "abi/checks.h"
#include "runtime/shadow.h"
#include "support/arithmetic.h"

namespace claro::runtime {
namespace {

constexpr size_t kMostFreedBytes = 256 * kMiB, kMostFreedBlocks = 1 << 16;

/// Any memory will do for a CPU, so another device chooses.
Device& allocator_for(std::span<Device* const> memories) {
  const auto choosy = std::ranges::find_if_not(memories, &Device::uses_host_memory);
  return choosy == memories.end() ? *memories.front() : **choosy;
}

}  // namespace

void* SharedMemory::allocate(std::span<Device* const> memories, size_t bytes, size_t alignment,
                             cl_svm_mem_flags flags) {
  return add(allocator_for(memories), memories.size() == 1 ? Sharing::with_host : Sharing::with_all, alignment,
             {.bytes = bytes, .flags = flags});
}

void* SharedMemory::allocate(std::span<Device* const> memories, const Label& label, size_t alignment) {
  using enum Label::Type;
  const bool names_gpu = label.device && !label.device->uses_host_memory();
  Device& home = names_gpu || label.type == device ? label.device->memory_owner() : allocator_for(memories);
  const bool is_exclusive = label.type == device && (names_gpu || memories.size() > 1);
  const Sharing sharing = label.type == host     ? Sharing::with_all
                          : label.type == shared ? Sharing::migrating
                                                 : Sharing::with_commands;
  return add(home, sharing, alignment,
             {.bytes = label.bytes,
              .is_on_gpu = label.type != host && !home.uses_host_memory(),
              .owner = is_exclusive ? &home : nullptr,
              .label = label});
}

void* SharedMemory::add(Device& device, Sharing sharing, size_t alignment, Block block) {
  const size_t slack = alignment > abi::kMaxAlignment ? alignment : 0;
  block.allocation = device.allocate_or_throw({.bytes = block.bytes + slack, .sharing = sharing});
  Allocation& allocation = *block.allocation;
  if (allocation.is_mirrored() || block.is_on_gpu || block.owner) has_distant_memory_ = true;
  const uintptr_t address = round_up(allocation.address(), std::max<size_t>(alignment, 1));
  // At once, since no command need name it before it is used.
  if (!allocation.starts_as_zeros()) allocation.clear(address - allocation.address(), block.bytes);
  if (abi::checks_in_force() != abi::Checks::none) {
    // The host writes to all other kinds without a command.
    const bool needs_commands = block.label.type == Label::Type::none ? !(block.flags & CL_MEM_SVM_FINE_GRAIN_BUFFER)
                                                                      : block.label.type == Label::Type::device;
    block.shadow = std::make_shared<Shadow>(ByteRange{address, address + block.bytes}, !needs_commands);
  }
  if (block.label.type != Label::Type::none) block.label.start = reinterpret_cast<void*>(address);
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(address, std::move(block));
  return reinterpret_cast<void*>(address);
}

void SharedMemory::adopt(std::unique_ptr<Allocation> allocation, Label label) {
  if (allocation->is_mirrored()) has_distant_memory_ = true;
  const uintptr_t address = allocation->address();
  label.start = reinterpret_cast<void*>(address);
  const std::scoped_lock lock(mutex_);
  blocks_.emplace(address,
                  Block{.allocation = std::move(allocation), .bytes = label.bytes, .is_adopted = true, .label = label});
}

void SharedMemory::disown(void* pointer) {
  const std::scoped_lock lock(mutex_);
  if (const auto entry = blocks_.find(reinterpret_cast<uintptr_t>(pointer)); entry != blocks_.end()) take_out(entry);
}

bool SharedMemory::free(void* pointer) {
  Blocks freed_after_unlocking;
  const std::scoped_lock lock(mutex_);
  const auto entry = blocks_.find(reinterpret_cast<uintptr_t>(pointer));
  if (entry == blocks_.end() || entry->second.is_adopted) return false;
  if (abi::checks_in_force() == abi::Checks::none)
    freed_after_unlocking.insert(take_out(entry));
  else
    keep_freed(take_out(entry), freed_after_unlocking);
  return true;
}

SharedMemory::Blocks::node_type SharedMemory::take_out(Blocks::iterator entry) {
  const ByteRange addresses{entry->first, entry->first + entry->second.bytes};
  mappings.drop(addresses);
  host_writes_.drop(addresses);
  return blocks_.extract(entry);
}

void SharedMemory::keep_freed(Blocks::node_type freed, Blocks& dropped) {
  while (freed_bytes_ > kMostFreedBytes || freed_order_.size() >= kMostFreedBlocks) {
    freed_bytes_ -= dropped.insert(freed_.extract(freed_order_.front())).position->second.bytes;
    freed_order_.pop_front();
  }
  freed_order_.push_back(freed.key());
  freed_bytes_ += freed.mapped().bytes;
  freed_.insert(std::move(freed));
}

const SharedMemory::Blocks::value_type* SharedMemory::entry_at(const Blocks& blocks, const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto after = blocks.upper_bound(address);
  if (after == blocks.begin()) return nullptr;
  const Blocks::value_type& entry = *std::prev(after);
  return address - entry.first < entry.second.bytes ? &entry : nullptr;
}

std::optional<SharedMemory::BlockPosition> SharedMemory::find(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto* entry = entry_at(blocks_, pointer);
  if (!entry) return std::nullopt;
  const auto& [start, block] = *entry;
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - start;
  return BlockPosition{offset,
                       block.bytes - offset,
                       block.allocation->is_mirrored(),
                       (block.flags & CL_MEM_READ_ONLY) != 0,
                       (block.flags & CL_MEM_SVM_ATOMICS) != 0,
                       block.is_on_gpu,
                       block.owner,
                       (block.flags & CL_MEM_WRITE_ONLY) != 0,
                       block.shadow};
}

SharedMemory::Label SharedMemory::label_at(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto* entry = entry_at(blocks_, pointer);
  return entry ? entry->second.label : Label();
}

const void* SharedMemory::find_freed(const void* pointer) const {
  if (abi::checks_in_force() == abi::Checks::none) return nullptr;
  const std::scoped_lock lock(mutex_);
  const auto* entry = entry_at(freed_, pointer);
  return entry ? reinterpret_cast<const void*>(entry->first) : nullptr;
}

bool SharedMemory::is_mirrored(const std::byte* pointer) const {
  if (!has_distant_memory()) return false;
  const std::optional<BlockPosition> place = find(pointer);
  return place && place->is_mirrored;
}

Allocation* SharedMemory::device_allocation_at(const void* pointer) const {
  const std::scoped_lock lock(mutex_);
  const auto* entry = entry_at(blocks_, pointer);
  return entry && entry->second.owner ? entry->second.allocation.get() : nullptr;
}

void SharedMemory::read(const std::byte* from, std::span<std::byte> bytes) const {
  if (Allocation* allocation = device_allocation_at(from))
    return allocation->read(reinterpret_cast<uintptr_t>(from) - allocation->address(), bytes);
  std::copy_n(from, bytes.size(), bytes.data());
}

void SharedMemory::write(std::byte* to, std::span<const std::byte> bytes) const {
  if (Allocation* allocation = device_allocation_at(to))
    return allocation->write(reinterpret_cast<uintptr_t>(to) - allocation->address(), bytes);
  std::ranges::copy(bytes, to);
}

}  // namespace claro::runtime
