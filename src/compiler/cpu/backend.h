#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "abi/cpu_kernel.h"
#include "abi/job.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

struct CpuCompilation {
  abi::CpuCode code;
  std::string remarks;  ///< lines for the build log: the width chosen, and what gathers or runs lane by lane
  std::string listing;
};

/// Makes native code for one kernel of `module`, which has been through `isolate_kernel`.
/// Throws std::runtime_error, with text for the build log, if it cannot.
CpuCompilation compile_for_cpu(std::unique_ptr<llvm::Module> module, const abi::KernelInfo& kernel,
                               std::string_view target, const abi::CpuVariant& variant, abi::Listing listing);

}  // namespace claro::compiler
