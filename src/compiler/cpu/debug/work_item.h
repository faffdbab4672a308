#pragma once

// The abi::WorkItem that a debugger shows.

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// Makes the variable and fills it, at the start of a kernel whose primitives are still calls.
llvm::Value* emit_work_item(llvm::IRBuilder<>& builder);

llvm::DIType* describe_work_item(llvm::Module& module);

/// Names and definitions with which a debugger can evaluate get_global_id(0) and its kin. With more than one lane the
/// variable is an array, and they speak of its first element.
std::vector<std::pair<std::string, std::string>> work_item_macros(std::string_view variable, unsigned width);

}  // namespace claro::compiler
