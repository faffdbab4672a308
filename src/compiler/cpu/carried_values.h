#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// Where values wait while the rest of the group catches up with a barrier: once for the group if they are the same in
/// all of it, nowhere if they are cheap to recompute, once per vector if they are strided, else once per work-item.
class CarriedValues {
 public:
  using Values = llvm::SmallSetVector<llvm::Instruction*, 16>;

  /// The carried block starts with the number of the region to run next.
  static constexpr uint64_t kNextRegionBytes = 8;

  /// `resumptions` are the blocks that follow the barriers of `item`, which is in canonical form.
  CarriedValues(llvm::Function& item, llvm::ArrayRef<llvm::BasicBlock*> resumptions, bool tolerates_skipping);

  /// Whether some work-items may have returned while others wait at a barrier. The specification forbids that, but GPUs
  /// tolerate it, and programs rely on it.
  [[nodiscard]] bool items_may_leave() const { return items_may_leave_; }
  /// See Regions::held.
  [[nodiscard]] const std::optional<llvm::APInt>& held_regions() const { return held_regions_; }
  [[nodiscard]] uint64_t group_bytes() const { return group_bytes_; }

  /// What is live at `resumption`, with what it takes to recompute that.
  [[nodiscard]] const Values& live_at(llvm::BasicBlock* resumption) const { return live_.find(resumption)->second; }
  [[nodiscard]] bool is_stored(llvm::Instruction* value) const { return homes_.contains(value); }

  /// Emits code that gives each value of `live_at(resumption)` anew.
  llvm::DenseMap<llvm::Value*, llvm::Value*> restore(llvm::BasicBlock* resumption) const;
  /// Emits code, in a function with the item function's parameters, that stores `current` in the home of `value`.
  llvm::StoreInst* save(llvm::IRBuilder<>& builder, llvm::Instruction* value, llvm::Value* current) const;
  /// Whether restoring `first` and saving it as `second` would change nothing.
  [[nodiscard]] bool share_home(llvm::Instruction* first, llvm::Instruction* second) const;

  /// The address of this work-item's element of an array at `offset` in the vector's part of the arena.
  static llvm::Value* item_slot(llvm::IRBuilder<>& builder, uint64_t offset, llvm::Type* type);

 private:
  struct Home {
    enum class Per : uint8_t { group, vector, item } per;
    uint64_t offset;
    llvm::Type* stored_type;
    llvm::Value* object;  ///< a pointer is stored as an offset into this, so that what it points into stays known
    Shape shape;

    [[nodiscard]] bool is_like(const Home& other) const;
  };

  void find_live_values(llvm::ArrayRef<llvm::BasicBlock*> resumptions);
  /// Whether work-items that hold it may have computed it at different times.
  [[nodiscard]] bool is_out_of_phase(const llvm::Instruction* value) const;
  [[nodiscard]] bool is_common(const llvm::Instruction* value) const;
  unsigned recomputation_cost(llvm::Value* value);
  void settle(llvm::Instruction* value, Values& live);
  [[nodiscard]] Home make_home(llvm::Instruction* value) const;
  void place_homes();
  llvm::Value* reload(llvm::IRBuilder<>& builder, llvm::Instruction* value) const;

  llvm::Function& item_;
  ShapeAnalysis in_group_, in_vector_;
  bool items_may_leave_ = false;
  std::optional<llvm::APInt> held_regions_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 16> out_of_phase_;
  uint64_t group_bytes_ = kNextRegionBytes;
  llvm::MapVector<llvm::BasicBlock*, Values> live_;
  llvm::DenseMap<llvm::Value*, unsigned> costs_;
  llvm::MapVector<llvm::Instruction*, Home> homes_;
};

}  // namespace claro::compiler
