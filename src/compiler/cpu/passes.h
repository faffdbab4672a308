#pragma once

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace claro::compiler {

/// Names the CPU back end's passes, for its own pipelines and for tests.
void register_cpu_passes(llvm::PassBuilder& builder);

}  // namespace claro::compiler
