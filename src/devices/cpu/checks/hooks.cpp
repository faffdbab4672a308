#include "devices/cpu/checks/hooks.h"

#include "devices/cpu/checks/thread_check.h"

namespace claro::cpu {
namespace {

/// Nothing can be thrown through a kernel. Without memory, a fault goes untold.
void with_check(const auto& action) noexcept {
  try {
    action(ThreadCheck::of_this_thread());
  } catch (const std::bad_alloc&) {
    return;
  }
}

const abi::Extent* find_extent(uint64_t address) {
  const abi::Extent* extent = &abi::kAnyMemory;
  with_check([&](ThreadCheck& check) { extent = &check.find_extent(address); });
  return extent;
}

void bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.bad_access(site, object, offset, bytes, {origin, item}); });
}

void local_hazard(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.local_hazard(site, object, offset, stamp, {origin, item}); });
}

void global_access(uint32_t site, uint32_t object, int64_t offset, const std::byte* address, uint64_t bytes,
                   uint32_t digest, uint64_t origin, uint32_t item) {
  with_check(
      [&](ThreadCheck& check) { check.global_access(site, object, offset, {address, bytes}, digest, {origin, item}); });
}

void enter_region(void* /*local_memory*/, uint32_t region, uint64_t origin) {
  with_check([&](ThreadCheck& check) { check.enter_region(region, origin); });
}

}  // namespace

uintptr_t find_hook(std::string_view name) {
  using namespace abi::hook;
  const auto address = [](auto* function) { return reinterpret_cast<uintptr_t>(function); };
  for (const auto& [hook, found] : {std::pair{kFindExtent, address(find_extent)},
                                    {kBadAccess, address(bad_access)},
                                    {kLocalHazard, address(local_hazard)},
                                    {kGlobalAccess, address(global_access)},
                                    {kEnterRegion, address(enter_region)}})
    if (name == hook) return found;
  return 0;
}

}  // namespace claro::cpu
