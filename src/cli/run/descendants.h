#pragma once

#include <sys/types.h>

namespace claro::cli {

/// Kills a child of this process and all that descend from it. One whose parent has ended is out of reach.
void kill_with_descendants(pid_t child);

}  // namespace claro::cli
