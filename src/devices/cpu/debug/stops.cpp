#include "devices/cpu/debug/stops.h"

#include <algorithm>
#include <set>

#include "abi/debugging.h"
#include "devices/cpu/workspace.h"
#include "support/debug_settings.h"
#include "support/debug_stops.h"
#include "support/fork.h"

namespace claro::cpu {
namespace {

/// From when a fault is to be told until its kernel asks.
constinit thread_local std::optional<ShownFindings> shown;

bool is_watched(const abi::WorkItem* items, uint32_t count) noexcept try {
  static const auto& watched =
      *new std::optional<abi::WatchedItem>(abi::WatchedItem::parse(settings::kDebugItem.get().value_or("")));
  return watched && std::ranges::count(std::span(items, count), watched->global_id, &abi::WorkItem::global_id) != 0 &&
         (watched->kernel.empty() || watched->kernel == Workspace::running_kernel()) && has_debugger();
} catch (const std::bad_alloc&) {
  return false;
}

bool has_new_finding() noexcept try {
  return shown && std::exchange(shown, std::nullopt)->call_for_stop();
} catch (const std::bad_alloc&) {
  return false;
}

}  // namespace

uintptr_t find_stop_hook(std::string_view name) {
  if (name == abi::stop::kIsWatched) return reinterpret_cast<uintptr_t>(is_watched);
  return name == abi::stop::kHasNewFinding ? reinterpret_cast<uintptr_t>(has_new_finding) : 0;
}

bool stop_for_fault(const std::function<abi::KernelFault()>& describe) {
  if (!stops_at_findings()) return false;
  const abi::KernelFault fault = describe();
  {
    static constinit ForkSafeMutex mutex;
    static auto& seen = *new std::set<Bytes>;
    const std::scoped_lock lock(mutex);
    if (!seen.insert(encode(fault.identity(), fault.kind)).second) return false;
  }
  if (!shown) shown.emplace();
  return true;
}

}  // namespace claro::cpu
