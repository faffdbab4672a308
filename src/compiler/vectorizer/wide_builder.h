#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {

/// A value of all lanes: one vector for each scalar component of its type, so four for a float4.
using Wide = llvm::SmallVector<llvm::Value*, 4>;

/// The scalar types that make up `type`, in order.
llvm::SmallVector<llvm::Type*, 4> components_of(llvm::Type* type);

/// An IRBuilder that knows the width and which lanes are active.
class WideBuilder : public llvm::IRBuilder<> {
 public:
  /// Gets one lane's inputs, a scalar for each vector, and returns that lane's result, or null.
  using LaneBody = llvm::function_ref<llvm::Value*(llvm::ArrayRef<llvm::Value*>)>;

  WideBuilder(llvm::Function& function, unsigned width);

  [[nodiscard]] unsigned width() const { return width_; }
  [[nodiscard]] const VectorTarget& target() const { return target_; }
  [[nodiscard]] const llvm::DataLayout& layout() const { return function_.getDataLayout(); }

  /// The active lanes. Code that touches memory only runs with at least one.
  [[nodiscard]] llvm::Value* mask() const { return mask_; }
  void set_mask(llvm::Value* mask) { mask_ = mask; }
  [[nodiscard]] bool is_masked() const;

  llvm::VectorType* widen(llvm::Type* scalar) const { return llvm::FixedVectorType::get(scalar, width_); }
  llvm::Value* splat(llvm::Value* scalar) { return CreateVectorSplat(width_, scalar); }
  Wide broadcast(llvm::Value* value);
  /// base, base + stride, ... for an integer or a pointer.
  llvm::Value* series(llvm::Value* base, int64_t stride);

  llvm::Value* bits(llvm::Value* lanes) { return CreateBitCast(lanes, getIntNTy(width_)); }
  llvm::Value* any(llvm::Value* lanes);
  llvm::Value* all(llvm::Value* lanes);
  llvm::Value* last_active_lane();

  llvm::SmallVector<llvm::Value*, 4> take_apart(llvm::Value* value);
  llvm::Value* put_together(llvm::Type* type, llvm::ArrayRef<llvm::Value*> components);
  /// Reinterprets each lane's bits as components of type `element`.
  Wide repack(const Wide& value, llvm::Type* element);

  llvm::AllocaInst* variable(llvm::Type* type);
  llvm::BasicBlock* new_block(const llvm::Twine& name);

  /// A real branch on a scalar condition, which is expected to hold.
  Wide branch(llvm::Value* condition, llvm::function_ref<Wide()> usual, llvm::function_ref<Wide()> otherwise);
  /// `unmasked` if all lanes turn out to be active, else `masked`.
  Wide if_all_active(llvm::function_ref<Wide()> unmasked, llvm::function_ref<Wide()> masked);

  /// Runs `body` for each active lane in turn, in a loop.
  Wide loop_over_lanes(llvm::ArrayRef<llvm::Value*> inputs, llvm::Type* result, LaneBody body);
  /// Runs `body` for every lane, active or not, in straight-line code.
  Wide unroll_over_lanes(llvm::ArrayRef<llvm::Value*> inputs, llvm::Type* result, LaneBody body);

 private:
  /// The mask's bits, in at least 64.
  llvm::Value* mask_word();

  llvm::Type* addressable(llvm::Type* scalar);

  llvm::Function& function_;
  unsigned width_;
  VectorTarget target_;
  llvm::Value* mask_ = nullptr;
};

}  // namespace claro::compiler
