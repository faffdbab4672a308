#pragma once

namespace clang {
class Preprocessor;
}  // namespace clang
namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Describes the macros of the program and its options for a debugger, as they are at the end of the source.
void describe_macros(const clang::Preprocessor& preprocessor, llvm::Module& module);

}  // namespace claro::compiler
