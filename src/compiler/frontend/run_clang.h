#pragma once

#include <memory>

#include "abi/build_options.h"
#include "abi/job.h"
#include "compiler/frontend/error_log.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// OpenCL C or C++ to unoptimised SPIR with source lines; null if Clang finds errors. Fills in the answer's log and
/// what it says about caching, and adds the files that were read to `sources`.
std::unique_ptr<llvm::Module> run_clang(const abi::CompileJob& job, const abi::BuildOptions& options,
                                        llvm::LLVMContext& context, abi::Answer& answer, SourceTexts& sources,
                                        ErrorLog& errors);

}  // namespace claro::compiler
