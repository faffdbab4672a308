#pragma once

// The layer's line to `claro run`.

#include <optional>

#include "layer/protocol.h"

namespace claro::layer {

/// Returns once the news is dealt with. Empty if nobody listens.
std::optional<FindingId> tell_supervisor(decltype(Message::news) news);

/// Adds to a count that outlives this process.
void count_finding(FindingId id, uint64_t times);

/// Shows a line that is no finding.
void notify(const std::string& text);

/// For when nobody listens.
void print_directly(const std::string& text);

}  // namespace claro::layer
