#pragma once

#include "compiler/frontend/lenient/allowances.h"

namespace clang {
class CompilerInstance;
}  // namespace clang

namespace claro::compiler {

/// Replaces SPIR by a target that also has the types and the conversions of pointers that are allowed.
/// Order: before there is a preprocessor.
void use_lenient_target(clang::CompilerInstance& clang, const Allowances& allowed, int version);

}  // namespace claro::compiler
