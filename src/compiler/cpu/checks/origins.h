#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// An abi::origin for each component of a value. A struct counts as one component.
using Origins = llvm::SmallVector<llvm::Value*, 4>;

/// Whether it is a truth value, in any width.
bool is_mask(llvm::Value* value, const llvm::DataLayout& layout);
llvm::Value* component(llvm::IRBuilder<>& builder, llvm::Value* value, unsigned index);
unsigned component_count(const llvm::Type* type);
bool is_written(const llvm::Value* origin);

/// Those of `count` components that cover the same bytes. One written part makes the whole count as written: structs
/// have padding, and programs fill words byte by byte.
Origins regroup(llvm::IRBuilder<>& builder, const Origins& origins, unsigned count);

/// Works out, beside the code that computes a value, whether it comes from unwritten memory.
class OriginFlow {
 public:
  explicit OriginFlow(llvm::IRBuilder<>& builder) : builder_(builder) {}

  /// Whether the origin of `operand` can become that of its user.
  static bool passes_through(const llvm::Use& operand);

  /// Zeros unless `value` has been given others.
  [[nodiscard]] Origins of(const llvm::Value* value) const;
  /// Any of a value's origins that is not 0, if there is one.
  llvm::Value* worst(const Origins& origins);
  /// Those that `value` brings to a result of `count` components.
  Origins spread(const llvm::Value* value, unsigned count);
  void set(const llvm::Value* value, Origins origins) { known_[value] = std::move(origins); }

  /// Gives origins to an instruction that does not read the program's memory. Order: after its operands, but a phi's.
  void derive(llvm::Instruction& instruction);
  void complete_phis();

 private:
  llvm::Value* either(llvm::Value* a, llvm::Value* b);
  llvm::Value* choose(llvm::Value* condition, llvm::Value* a, llvm::Value* b);
  Origins of_operands(llvm::Instruction& instruction);
  Origins of_logic(llvm::BinaryOperator& operation);
  Origins of_select(llvm::SelectInst& select);
  Origins of_rearrangement(llvm::Instruction& instruction);
  Origins of_lane(llvm::CallInst& shuffle);

  llvm::IRBuilder<>& builder_;
  llvm::DenseMap<const llvm::Value*, Origins> known_;
  /// What an origin is the largest of, in order. Long arithmetic on a few inputs then needs next to no code.
  llvm::DenseMap<llvm::Value*, llvm::SmallVector<llvm::Value*, 4>> sources_;
  llvm::SmallVector<llvm::PHINode*> phis_;
};

}  // namespace claro::compiler
