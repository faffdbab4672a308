#pragma once

#include <span>

#include "abi/interface.h"

namespace clang {
class FunctionDecl;
class Preprocessor;
}  // namespace clang

namespace claro::compiler {

/// Fills in the parameters of `interface.kernels`, which `kernels` declare in the same order, and the structs and
/// unions that they lead to.
void describe_parameters(std::span<const clang::FunctionDecl* const> kernels, clang::Preprocessor& preprocessor,
                         abi::Interface& interface);

}  // namespace claro::compiler
