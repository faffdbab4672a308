#pragma once

#include "abi/job.h"

namespace llvm {
class LLVMContext;
}  // namespace llvm

namespace claro::compiler {

/// Does the work of a job. Whatever goes wrong, short of a crash, is in the answer's log. The context is fit only to be
/// freed afterwards, which nobody need wait for.
abi::Answer run_job(const abi::Job& job, llvm::LLVMContext& context);

/// Gets ready for a CodeJob.
void warm_up(std::string_view target);

/// The remarks of a CodeJob join the log.
abi::Answer run_with_remarks(const abi::CodeJob& job);

}  // namespace claro::compiler
