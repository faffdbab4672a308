#pragma once

#include <string>

namespace claro::cli {

/// As a shell finds it, or else as it is.
std::string path_of_program(const std::string& name);

}  // namespace claro::cli
