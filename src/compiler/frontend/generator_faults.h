#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace claro::compiler {

/// Rewrites the valid forms on which Clang's code generator crashes or errs into others that mean the same, and
/// refuses those that cannot be rewritten.
/// Order: before the code generator.
std::unique_ptr<clang::ASTConsumer> make_generator_fault_avoider();

}  // namespace claro::compiler
