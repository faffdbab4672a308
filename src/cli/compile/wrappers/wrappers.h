#pragma once

#include <filesystem>

#include "cli/compile/program.h"

namespace claro::cli::compile {

struct Wrappers {
  std::string header, source;
  std::string notes;  ///< a line for each kernel whose function has another name
};

/// C code that calls the kernels of `program`, which has been built into `binary`.
Wrappers make_wrappers(const Options& options, const Program& program, const Bytes& binary,
                       const std::filesystem::path& header);

/// Whether a file that begins with `start` is from `make_wrappers`.
bool is_wrapper(std::string_view start);

}  // namespace claro::cli::compile
