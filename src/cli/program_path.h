#pragma once

#include <string>

namespace claro::cli {

/// As a shell finds it: the first on the PATH that may be run, or else the first that may not, or else `name`.
std::string path_of_program(const std::string& name);

}  // namespace claro::cli
