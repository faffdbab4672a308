#pragma once

// The layer's end of capture/protocol.h.

#include <atomic>

#include "capture/protocol.h"

namespace claro::layer::capturing {

/// Both are null unless `join_session` has succeeded.
extern const capture::Request* request;
extern capture::Counts* counts;

/// False if nobody wants launches.
bool join_session();

/// Returns the new count.
inline uint64_t increment(uint64_t& count) {
  return std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed) + 1;
}

/// Of a file of this process in the run's folder.
std::string own_file(std::string_view suffix);

// These start the examiner if need be, and wait for it. They throw std::runtime_error if it is gone.
capture::ProgramFacts ask_examiner(const capture::Recipe& recipe);
capture::Verdict ask_examiner(const capture::EndedLaunch& launch);

/// True for the first caller of the whole run, who alone may `keep` a launch.
bool claim_capture();
/// Leaves the launch for `claro` to write, in place of an earlier state of it. Throws std::system_error.
void keep(const capture::EndedLaunch& launch);

}  // namespace claro::layer::capturing
