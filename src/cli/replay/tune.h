#pragma once

#include "cli/replay/subject.h"

namespace claro::cli::replay {

/// Times each local size with each choice of macros, and prints those whose results are right. Returns the exit status.
int tune(Subject& subject, const ListedDevice& device);

}  // namespace claro::cli::replay
