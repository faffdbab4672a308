#pragma once

#include "cli/report/timeline.h"

namespace claro::cli::report {

/// A call that mapped or unmapped memory.
struct MappingCall {
  Index event;
  Index pointer;  ///< the same for the same address in the same process
  bool unmaps;
};

/// Gives the command of each unmap the size of the map that it ends.
void size_unmaps(Timeline& timeline, std::vector<MappingCall> calls);

}  // namespace claro::cli::report
