#pragma once

namespace llvm {
class PassBuilder;
}  // namespace llvm

namespace claro::compiler {

/// Names the vectorizer's stages, so that tests can run each alone.
void register_vectorizer_passes(llvm::PassBuilder& builder);

}  // namespace claro::compiler
