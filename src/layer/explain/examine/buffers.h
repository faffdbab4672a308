#pragma once

#include "layer/explain/inquiry.h"
#include "rules/memory.h"

namespace claro::layer {

rules::BufferFacts buffer_facts(cl_mem buffer);

/// The three sizes that a parameter points at. Empty, and noted, if it is NULL.
std::optional<std::array<size_t, 3>> triple(Inquiry& call, std::string_view parameter);

/// For a call that reads or writes `memory` from the host, as its name says.
void check_host_access(Inquiry& call, cl_mem memory);

}  // namespace claro::layer
