#pragma once

#include <llvm/ADT/StringRef.h>

namespace claro::compiler {

/// A flag of a module in which private pointers may point into any address space, as generic ones do.
constexpr llvm::StringLiteral kPrivatePointsAnywhere = "claro-private-points-anywhere";

}  // namespace claro::compiler
