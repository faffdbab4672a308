#pragma once

// Starts claro-compiler and asks it one job.

#include "abi/job.h"

namespace claro::abi {

using CompilerWork = decltype(Job::work);

std::string compiler_path();

/// Tells one build of the compiler from every other. Empty if the compiler is missing.
const Bytes& compiler_identity();

/// A compiler that is missing, crashes or passes a limit gives a failed answer whose log says so.
Answer ask_compiler(CompilerWork work);

}  // namespace claro::abi
