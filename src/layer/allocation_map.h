#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

#include "support/fork.h"

namespace claro::layer {

/// A value for each of the application's allocations, for any thread. It frees nothing: exit handlers still make calls.
template <class Value>
class AllocationMap {
 public:
  struct Allocation {
    uintptr_t start;
    size_t bytes;
    Value value;
  };

  void add(const void* start, size_t bytes, Value value) {
    const auto address = reinterpret_cast<uintptr_t>(start);
    const std::scoped_lock lock(mutex_);
    if (!by_start_) by_start_ = new std::map<uintptr_t, Allocation>;
    // Those that were here have gone with their context.
    by_start_->erase(by_start_->lower_bound(address), by_start_->lower_bound(address + bytes));
    by_start_->insert_or_assign(address, Allocation{address, bytes, std::move(value)});
  }

  std::optional<Value> remove(const void* start) {
    const std::scoped_lock lock(mutex_);
    if (!by_start_) return std::nullopt;
    const auto removed = by_start_->extract(reinterpret_cast<uintptr_t>(start));
    return removed ? std::optional(std::move(removed.mapped().value)) : std::nullopt;
  }

  std::optional<Allocation> holding(uintptr_t address) {
    const std::scoped_lock lock(mutex_);
    if (!by_start_) return std::nullopt;
    const auto next = by_start_->upper_bound(address);
    if (next == by_start_->begin()) return std::nullopt;
    const Allocation& before = std::prev(next)->second;
    return address - before.start < before.bytes ? std::optional(before) : std::nullopt;
  }

 private:
  ForkSafeMutex mutex_;
  std::map<uintptr_t, Allocation>* by_start_ = nullptr;
};

}  // namespace claro::layer
