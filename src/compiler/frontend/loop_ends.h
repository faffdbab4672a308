#pragma once

#include <clang/AST/ASTConsumer.h>

#include <memory>

namespace claro::compiler {

/// In `for (;;) { if (a) continue; f(); break; }` the only way back comes before `f`, and nothing in the IR says that
/// `f` is inside the loop. This gives such loops an empty step, which Clang puts after the body.
/// Order: before the code generator.
std::unique_ptr<clang::ASTConsumer> make_loop_end_marker();

}  // namespace claro::compiler
