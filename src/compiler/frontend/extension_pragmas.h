#pragma once

namespace clang {
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// Lets a program enable any extension whose macro is defined. Clang warns of those that it does not know, that need
/// no pragma or that it takes to need a later OpenCL C, and under -Werror that fails the build.
void accept_extension_pragmas(clang::Preprocessor& preprocessor);

}  // namespace claro::compiler
