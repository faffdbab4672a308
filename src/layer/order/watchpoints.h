#pragma once

// The processor's watchpoints, as Linux's perf events. An access raises SIGTRAP on the thread that has opened one.

#include <csignal>
#include <vector>

#include "layer/order/region.h"

namespace claro::layer {

inline constexpr size_t kWatchpointsOfThread = 4;

/// A debugger would stop at each SIGTRAP, and needs the watchpoints itself.
bool is_debugged();

/// All, if there are few enough. Otherwise the first, the middle, the last, and one that moves on with each `turn`.
std::vector<Region> words_to_watch(const Region& addresses, uint32_t turn);

/// A mapping that keeps it alive without a descriptor. Null if the system refuses, with the reason in errno.
void* open_watchpoint(const Region& word);
void close_watchpoint(void* mapping);

/// Whether a SIGTRAP is from one of these, and not from a perf event of the program's.
bool is_from_watchpoint(const siginfo_t& info);
/// Whether the signal was blocked at the time of the access, which then was somewhere else.
bool was_held_up(const siginfo_t& info);

}  // namespace claro::layer
