#pragma once

#include <functional>

namespace clang {
class CompilerInstance;
class Token;
}  // namespace clang

namespace claro::compiler {

/// Must see every token. It refuses a `constant` variable that is too large, and does so before Clang reads the
/// initializer, which can take minutes and gigabytes.
std::function<void(const clang::Token&)> table_limiter(clang::CompilerInstance& clang);

}  // namespace claro::compiler
