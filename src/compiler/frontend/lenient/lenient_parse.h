#pragma once

#include <functional>

#include "abi/job.h"
#include "compiler/frontend/lenient/allowances.h"

namespace clang {
class CompilerInstance;
class Token;
}  // namespace clang

namespace claro::compiler {

/// Makes one parse take what is allowed, where the language's version and the target do not see to that. `version` is
/// the one that the program asked for. The result must see each token before the parser does, and may change it.
std::function<void(clang::Token&)> parse_leniently(clang::CompilerInstance& clang, const Allowances& allowed,
                                                   const abi::Target& target, int version);

}  // namespace claro::compiler
