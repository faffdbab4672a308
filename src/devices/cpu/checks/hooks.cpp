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

const abi::Watch* find_watch(uint64_t address) {
  const abi::Watch* watch = &kAnyMemoryWatch;
  with_check([&](ThreadCheck& check) { watch = &check.find_watch(address); });
  return watch;
}

void bad_access(uint32_t site, uint32_t object, int64_t offset, uint64_t bytes, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.bad_access(site, object, offset, bytes, {origin, item}); });
}

void local_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.local_race(site, object, offset, stamp, {origin, item}); });
}

void global_race(uint32_t site, uint32_t object, int64_t offset, uint32_t stamp, uint64_t origin, uint32_t item) {
  if (stamp == 0) return;
  with_check([&](ThreadCheck& check) { check.global_race(site, object, offset, stamp, {origin, item}); });
}

void unwritten_read(uint32_t site, uint32_t object, int64_t offset, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.unwritten_read(site, object, offset, {origin, item}); });
}

void unwritten_use(uint32_t site, uint32_t value_origin, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.unwritten_use(site, value_origin, {origin, item}); });
}

uint64_t async_copy(uint32_t site, uint64_t to, uint64_t from, uint64_t count, uint64_t stride, uint64_t event,
                    uint64_t origin, uint32_t item) {
  with_check(
      [&](ThreadCheck& check) { event = check.start_copy(site, {to, from, count, stride}, event, {origin, item}); });
  return event;
}

void wait_for_copy(uint32_t site, uint64_t event, uint64_t origin, uint32_t item) {
  with_check([&](ThreadCheck& check) { check.wait(site, event, {origin, item}); });
}

void enter_region(void* /*local_memory*/, uint32_t region, uint64_t origin) {
  with_check([&](ThreadCheck& check) { check.enter_region(region, origin); });
}

}  // namespace

uintptr_t find_hook(std::string_view name) {
  using namespace abi::hook;
  const auto address = [](auto* function) { return reinterpret_cast<uintptr_t>(function); };
  for (const auto& [hook, found] : {std::pair{kFindWatch, address(find_watch)},
                                    {kBadAccess, address(bad_access)},
                                    {kLocalRace, address(local_race)},
                                    {kGlobalRace, address(global_race)},
                                    {kUnwrittenRead, address(unwritten_read)},
                                    {kUnwrittenUse, address(unwritten_use)},
                                    {kAsyncCopy, address(async_copy)},
                                    {kWait, address(wait_for_copy)},
                                    {kEnterRegion, address(enter_region)}})
    if (name == hook) return found;
  return 0;
}

}  // namespace claro::cpu
