#pragma once

#include <functional>

namespace clang {
class CompilerInstance;
class Token;
class VarDecl;
}  // namespace clang

namespace claro::compiler {

/// Must see every token. It calls `handle` for a variable that is declared with a list or a string, before that is
/// read.
std::function<void(const clang::Token&)> table_watcher(clang::CompilerInstance& clang,
                                                       std::function<void(clang::VarDecl&)> handle);

/// Such a watcher. It refuses a `constant` variable that is too large, and does so before Clang reads the
/// initializer, which can take minutes and gigabytes.
std::function<void(const clang::Token&)> table_limiter(clang::CompilerInstance& clang);

}  // namespace claro::compiler
