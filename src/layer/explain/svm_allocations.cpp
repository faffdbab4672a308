#include "layer/explain/svm_allocations.h"

#include <atomic>

#include "layer/allocation_map.h"

namespace claro::layer::svm_allocations {
namespace {

constinit std::atomic<bool> has_lost_track = false;
constinit AllocationMap<cl_context> contexts;

}  // namespace

void add(cl_context context, const void* start, size_t bytes) noexcept try {
  contexts.add(start, bytes, context);
} catch (const std::bad_alloc&) {
  lose_track();
}

bool remove(const void* start) noexcept { return contexts.remove(start).has_value() || has_lost_track; }

void lose_track() noexcept { has_lost_track = true; }

std::optional<rules::SvmPlace> find(cl_context context, const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto found = contexts.holding(address);
  if (!found || found->value != context) return std::nullopt;
  return rules::SvmPlace{address - found->start, found->bytes - (address - found->start)};
}

}  // namespace claro::layer::svm_allocations
