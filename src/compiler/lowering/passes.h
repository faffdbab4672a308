#pragma once

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace claro::compiler {

/// Gives this part's passes their names in claro-opt's pipelines.
void register_lowering_passes(llvm::PassBuilder& builder);

}  // namespace claro::compiler
