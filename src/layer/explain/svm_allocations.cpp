#include "layer/explain/svm_allocations.h"

#include <atomic>
#include <map>
#include <mutex>

#include "support/fork.h"

namespace claro::layer::svm_allocations {
namespace {

struct Allocation {
  cl_context context;
  size_t bytes;
};

constinit std::atomic<bool> has_lost_track = false;
constinit ForkSafeMutex mutex;

/// Never destroyed: exit handlers still make calls.
std::map<uintptr_t, Allocation>& by_start() {
  static auto& all = *new std::map<uintptr_t, Allocation>;
  return all;
}

}  // namespace

void add(cl_context context, const void* start, size_t bytes) noexcept try {
  const std::scoped_lock lock(mutex);
  const auto address = reinterpret_cast<uintptr_t>(start);
  // Those that were here have gone with their context.
  by_start().erase(by_start().lower_bound(address), by_start().lower_bound(address + bytes));
  by_start()[address] = {context, bytes};
} catch (const std::bad_alloc&) {
  lose_track();
}

bool remove(const void* start) noexcept try {
  const std::scoped_lock lock(mutex);
  return by_start().erase(reinterpret_cast<uintptr_t>(start)) != 0 || has_lost_track;
} catch (const std::bad_alloc&) {
  return true;
}

void lose_track() noexcept { has_lost_track = true; }

std::optional<rules::SvmPlace> find(cl_context context, const void* pointer) {
  const std::scoped_lock lock(mutex);
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto next = by_start().upper_bound(address);
  if (next == by_start().begin()) return std::nullopt;
  const auto& [start, allocation] = *std::prev(next);
  if (allocation.context != context || address - start >= allocation.bytes) return std::nullopt;
  return rules::SvmPlace{address - start, allocation.bytes - (address - start)};
}

}  // namespace claro::layer::svm_allocations
