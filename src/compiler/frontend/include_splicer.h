#pragma once

#include <functional>
#include <string>

namespace clang {
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// Starts to watch `preprocessor`. Once that has read everything, the result gives the main file with each included
/// file in place of its directive, and the rest of the text left for another compiler to judge.
std::function<std::string()> splice_includes(clang::Preprocessor& preprocessor);

}  // namespace claro::compiler
