#pragma once

namespace clang {
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// Clang knows no register classes for SPIR. This turns PTX's into `r` in the constraints of each `asm` statement, and
/// the back end gets them back from the operands' types.
void accept_ptx_constraints(clang::Preprocessor& preprocessor);

}  // namespace claro::compiler
