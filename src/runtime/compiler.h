#pragma once

// The runtime's side of claro-compiler.

#include "abi/job.h"

namespace claro::runtime {

using CompilerWork = decltype(abi::Job::work);

/// Tells one build of the compiler from every other. Empty if the compiler is missing.
const Bytes& compiler_identity();

/// Answers from the cache, or else runs the compiler. A compiler that is missing, crashes or passes a limit gives a
/// failed answer whose log says so.
abi::Answer run_compiler(CompilerWork work);

}  // namespace claro::runtime
