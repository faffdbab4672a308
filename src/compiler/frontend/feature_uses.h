#pragma once

#include "abi/interface.h"

namespace clang {
class FunctionDecl;
}  // namespace clang

namespace claro::compiler {

/// Notes in `signature` the optional features and the memory that `kernel` and its callees rely on.
void find_uses(const clang::FunctionDecl& kernel, abi::KernelSignature& signature);

}  // namespace claro::compiler
