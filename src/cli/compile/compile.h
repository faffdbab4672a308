#pragma once

#include <span>
#include <string>

namespace claro::cli::compile {

/// `words` are those after "compile". Returns the exit status.
int run(std::span<const std::string> words);

}  // namespace claro::cli::compile
