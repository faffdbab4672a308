#pragma once

#include "compiler/common/backend.h"

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace claro::compiler {

const Backend& gpu_backend();

void register_gpu_passes(llvm::PassBuilder& builder);

}  // namespace claro::compiler
