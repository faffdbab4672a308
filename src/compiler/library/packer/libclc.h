#pragma once

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/StringSet.h>

#include <memory>

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// What the library puts before the symbols of libclc, whose own names it defines itself.
constexpr llvm::StringLiteral kLibclcPrefix = "__libclc.";

/// The `wanted` functions of libclc's NVPTX build and all that they need, as SPIR, with prefixed symbols.
std::unique_ptr<llvm::Module> import_libclc(std::unique_ptr<llvm::Module> libclc, const llvm::StringSet<>& wanted);

}  // namespace claro::compiler
