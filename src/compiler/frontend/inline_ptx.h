#pragma once

#include <functional>

namespace clang {
class Preprocessor;
class Token;
}  // namespace clang

namespace claro::compiler {

/// Clang knows no register classes for SPIR. This turns those of PTX and of other processors into `r` in the
/// constraints of each `asm` statement, and the GPU's back end gets them back from the operands' types.
/// The result must see each token before the parser does.
std::function<void(const clang::Token&)> ptx_constraint_rewriter(clang::Preprocessor& preprocessor);

}  // namespace claro::compiler
