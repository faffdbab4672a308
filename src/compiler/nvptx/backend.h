#pragma once

#include <memory>
#include <string>

#include "abi/gpu_kernel.h"
#include "abi/job.h"

namespace llvm {
class Module;
class PassBuilder;
}  // namespace llvm

namespace claro::compiler {

struct GpuCompilation {
  abi::GpuCode code;
  std::string listing;
};

/// From portable bitcode to PTX for the kernel that `key` names. Throws std::runtime_error.
GpuCompilation compile_for_gpu(std::unique_ptr<llvm::Module> module, const abi::KernelInfo& kernel,
                               const abi::CodeKey& key, const abi::GpuVariant& variant, abi::Listing listing);

void register_gpu_passes(llvm::PassBuilder& builder);

}  // namespace claro::compiler
