#pragma once

// Portable bitcode in and out of LLVM. Readers throw std::runtime_error if it is damaged or not SPIR.

#include <memory>
#include <span>

#include "abi/job.h"
#include "compiler/frontend/error_log.h"
#include "support/encoding.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace claro::compiler {

Bytes write_bitcode(const llvm::Module& module);

/// Function bodies are read when they are first needed, so `bitcode` must outlive the module.
std::unique_ptr<llvm::Module> read_bitcode_lazily(const Bytes& bitcode, llvm::LLVMContext& context);

/// Joins objects and libraries. Null, with errors, if two of them define the same name.
/// For an executable, functions that no kernel can reach may be left unread.
std::unique_ptr<llvm::Module> link_bitcode(std::span<const Bytes> inputs, abi::ProgramKind output,
                                           llvm::LLVMContext& context, ErrorLog& errors);

}  // namespace claro::compiler
