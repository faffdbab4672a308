#pragma once

// The layer's line to `claro run`.

#include <atomic>
#include <optional>

#include "layer/protocol.h"

namespace claro::layer {

/// Returns once the news is dealt with. Empty if nobody listens.
std::optional<FindingId> tell_supervisor(decltype(Message::news) news);

/// That of `claro run`, `trace` or `capture`, as the process first found it. Empty if there is none.
const std::string& run_folder();
/// The path of a file in it. Empty if there is no such folder.
std::string run_file(std::string_view name);
bool run_folder_has(const char* file);
/// The start of a file in it, shared with all the run's processes for good. Null if that fails.
void* map_run_file(const char* name, size_t bytes) noexcept;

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
