#pragma once

// SPIR-V to portable bitcode, in the form that the front end gives to OpenCL C.

#include <memory>
#include <optional>
#include <string_view>

#include "abi/build_options.h"
#include "abi/job.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// The job's source or the contents of its file, if that is SPIR-V. The file is then among the answer's dependencies.
std::optional<Bytes> spirv_input(const abi::CompileJob& job, abi::Answer& answer);

/// With `keeps_source` the result keeps the text of sources and the names of variables. Throws std::runtime_error,
/// which names the instruction that is at fault.
std::unique_ptr<llvm::Module> read_spirv(std::string_view bytes, const abi::BuildOptions& options, bool keeps_source,
                                         llvm::LLVMContext& context);

}  // namespace claro::compiler
