#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace claro::compiler {

/// In `*(int*)(bytes + 1)`, Clang gives the access the alignment that it can work out from the variable, which hides
/// the mistake from the checks. This makes an access through a cast claim the alignment of its type. Order: before the
/// code generator.
std::unique_ptr<clang::ASTConsumer> make_cast_aligner();

}  // namespace claro::compiler
