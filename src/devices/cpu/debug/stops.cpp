#include "devices/cpu/debug/stops.h"

#include <algorithm>
#include <set>

#include "abi/debugging.h"
#include "devices/cpu/workspace.h"
#include "support/debug_settings.h"
#include "support/files.h"
#include "support/fork.h"

namespace claro::cpu {
namespace {

constinit thread_local bool has_finding = false;

/// A child that the debugger did not follow would die of the trap.
bool has_debugger() {
  const Bytes status = read_file("/proc/self/status").value_or("");
  return status.find("\nTracerPid:") != Bytes::npos && status.find("\nTracerPid:\t0\n") == Bytes::npos;
}

bool is_watched(const abi::WorkItem* items, uint32_t count) noexcept try {
  static const auto& watched =
      *new std::optional<abi::WatchedItem>(abi::WatchedItem::parse(settings::kDebugItem.get().value_or("")));
  return watched && std::ranges::count(std::span(items, count), watched->global_id, &abi::WorkItem::global_id) != 0 &&
         (watched->kernel.empty() || watched->kernel == Workspace::running_kernel()) && has_debugger();
} catch (const std::bad_alloc&) {
  return false;
}

bool has_new_finding() noexcept { return std::exchange(has_finding, false); }

}  // namespace

uintptr_t find_stop_hook(std::string_view name) {
  if (name == abi::stop::kIsWatched) return reinterpret_cast<uintptr_t>(is_watched);
  return name == abi::stop::kHasNewFinding ? reinterpret_cast<uintptr_t>(has_new_finding) : 0;
}

bool stop_for_fault(const std::function<abi::KernelFault()>& describe) {
  static const bool is_asked = settings::kDebug.get().has_value();
  if (!is_asked) return false;
  const abi::KernelFault fault = describe();
  {
    static constinit ForkSafeMutex mutex;
    static auto& seen = *new std::set<Bytes>;
    const std::scoped_lock lock(mutex);
    if (!seen.insert(encode(fault.identity(), fault.kind)).second) return false;
  }
  return has_finding = has_debugger();
}

}  // namespace claro::cpu
