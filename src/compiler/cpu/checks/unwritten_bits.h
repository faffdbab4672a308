#pragma once

#include <llvm/ADT/SetVector.h>

#include "compiler/cpu/checks/origins.h"

namespace claro::compiler {

/// Follows single bits where a program builds a word from parts, as in `x & MASK | y`. A component has an origin only
/// while one of its bits is unwritten.
class UnwrittenBits {
 public:
  UnwrittenBits(llvm::IRBuilder<>& builder, OriginFlow& flow) : builder_(builder), flow_(flow) {}

  /// Picks those among `values` of which some bits may be written and others not.
  void choose_among(const llvm::SetVector<llvm::Value*>& values);
  /// Order: right after OriginFlow::derive.
  void refine(llvm::Instruction& instruction);
  void complete_phis();

  /// The values from which bits of `value` come unchanged. It is empty unless its bits are followed.
  [[nodiscard]] llvm::SmallVector<llvm::Value*> sources_of(llvm::Value* value) const;
  /// Its origins, but 0 for a component that has a written bit, and an origin from `least` to `most`.
  Origins unless_partly_written(llvm::Value* value, uint32_t least = 0, uint32_t most = UINT32_MAX);

 private:
  /// Integers of the same shape, whose set bits are the unwritten ones.
  llvm::Value* bits_of(llvm::Value* value);
  llvm::Value* all_or_none(const Origins& origins, llvm::Type* type);
  llvm::Value* derive(llvm::Instruction& instruction);
  Origins keep_where(llvm::Value* condition, Origins origins);

  llvm::IRBuilder<>& builder_;
  OriginFlow& flow_;
  llvm::SetVector<llvm::Value*> followed_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> bits_;
};

}  // namespace claro::compiler
