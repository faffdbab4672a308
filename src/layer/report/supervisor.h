#pragma once

// The layer's line to `claro run`.

#include <atomic>
#include <optional>

#include "layer/protocol.h"

namespace claro::layer {

/// Returns once the news is dealt with. Empty if nobody listens.
std::optional<FindingId> tell_supervisor(decltype(Message::news) news);

/// Whether the folder of `claro run` or `claro trace` has that file.
bool run_folder_has(const char* file);

/// Adds to a count that outlives this process.
void count_finding(FindingId id, const Finding& finding);

inline constinit std::atomic<bool> has_probed = false;
void end_round_of_probes();

/// A program that launches a kernel has not given up over the probes so far.
inline void note_launch() {
  if (has_probed.load(std::memory_order_relaxed)) [[unlikely]]
    end_round_of_probes();
}

/// These two tell whether a program gave up over the devices that it found.
void note_context() noexcept;
void note_device_type(uint64_t type) noexcept;

/// Shows a line that is no finding.
void notify(const std::string& text);

/// For when nobody listens.
void print_directly(const std::string& text);

}  // namespace claro::layer
