#pragma once

// Programs of any size, each of a shape that compilers find hard.

#include <string>

#include "bench/workload.h"

namespace claro::cli {

struct SizedProgram {
  std::string source;
  bench::Workload workload{0};
};

/// Each is launched once.
SizedProgram many_kernels(int count);
/// Arithmetic, loads and divergent branches in turn.
SizedProgram mixed_lines(int count);
/// One expression in `double`.
SizedProgram long_expression(int terms);
/// Each is under a condition of its own.
SizedProgram conditional_barriers(int count);
/// Each function calls the next.
SizedProgram call_chain(int depth);
SizedProgram divergent_branches(int count);

}  // namespace claro::cli
