#pragma once

#include "cli/compile/program.h"

namespace claro::cli::compile {

struct Wrappers {
  std::string header, source;
  std::string notes;  ///< a line for each kernel whose function has another name
};

/// C code that calls the kernels of `program`, which has been built into `binary`.
Wrappers make_wrappers(const Options& options, const Program& program, const Bytes& binary,
                       const std::string& header_name);

}  // namespace claro::cli::compile
