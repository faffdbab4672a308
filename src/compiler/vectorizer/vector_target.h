#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// What the vectorizer needs to know about the processor. Only for small tables does it emit IR that is not generic.
struct VectorTarget {
  unsigned register_bytes = 16;
  unsigned register_count = 16;
  bool masked_moves = false;    ///< masked loads and (slow) stores of 32- and 64-bit elements
  bool mask_registers = false;  ///< any operation can be masked at no cost, and there is a scatter
  bool fast_gather = false;

  static VectorTarget of(const llvm::Function& function) {
    const llvm::StringRef features = function.getFnAttribute("target-features").getValueAsString();
    const bool gather = features.contains("+fast-gather");
    if (features.contains("+avx512f")) return {64, 32, true, true, gather};
    if (features.contains("+avx2")) return {32, 16, true, false, gather};
    return {};
  }
};

}  // namespace claro::compiler
