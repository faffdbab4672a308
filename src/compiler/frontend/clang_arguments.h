#pragma once

#include <string>
#include <vector>

#include "abi/build_options.h"
#include "abi/job.h"

namespace claro::compiler {

/// The arguments of `clang -cc1` for a job.
std::vector<std::string> clang_arguments(const abi::CompileJob& job, const abi::BuildOptions& options);

}  // namespace claro::compiler
