#pragma once

// What Claro's compiler can tell of a program, whichever driver the application gave it to.

#include "capture/protocol.h"

namespace claro::cli::capturing {

/// It changes the working folder.
capture::ProgramFacts read_program(const capture::Recipe& recipe);

}  // namespace claro::cli::capturing
