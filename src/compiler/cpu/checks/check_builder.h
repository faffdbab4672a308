#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/check_layout.h"
#include "compiler/cpu/roles.h"

namespace claro::compiler {

/// Emits the code of checks, in an item function, one of its regions, or a callee.
class CheckBuilder : public llvm::IRBuilder<> {
 public:
  using Values = llvm::SmallVector<llvm::Value*, 4>;

  CheckBuilder(llvm::Function& function, const abi::KernelInfo& kernel);

  [[nodiscard]] const abi::KernelInfo& kernel() const { return kernel_; }

  llvm::Value* parameter(Role role);
  /// 64 bits of the argument block.
  llvm::Value* argument_word(uint32_t offset) { return parameter({Role::Kind::argument, offset}); }
  /// A member of the abi::CheckHeader.
  llvm::Value* header_word(size_t member) { return argument_word(abi::check_header_offset(kernel_) + member); }
  /// The address of a member of the abi::GroupState.
  llvm::Value* group_state(size_t member);
  llvm::Value* item_number();
  llvm::Value* local_log(abi::Log log);
  /// Where a log that has 32 bits for each `granule` speaks of the byte at `offset`.
  llvm::Value* offset_in_log(llvm::Value* offset, uint64_t granule);
  /// The same address, of whose contents the optimiser knows nothing.
  llvm::Value* afresh(llvm::Value* pointer);
  /// Whether `store` has other bits than there are at `pointer`.
  llvm::Value* would_change(llvm::StoreInst& store, llvm::Value* pointer);

  // To these, a scalar is a vector of one.
  llvm::Type* words(unsigned count, unsigned bits = 32);
  Values components(llvm::Value* vector);
  llvm::Value* joined(llvm::ArrayRef<llvm::Value*> components);
  llvm::Value* any(llvm::Value* conditions) { return CreateOr(components(conditions)); }

  /// It is a constant if one of the two settles it.
  llvm::Value* both(llvm::Value* a, llvm::Value* b);

  /// Calls one of the hooks that end in the work-item.
  llvm::Value* call_hook(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result = nullptr);

  /// Cuts the block open just before `position` for `emit`, which may add blocks and leaves the last one open.
  void insert_before(llvm::Instruction& position, llvm::function_ref<void()> emit);

  // These need an open block.
  void when(llvm::Value* condition, llvm::function_ref<void()> body) { branch(condition, body, nullptr); }
  void rarely_when(llvm::Value* condition, llvm::function_ref<void()> body);
  Values values_when(llvm::Value* condition, const Values& otherwise, llvm::function_ref<Values()> body);

 private:
  void branch(llvm::Value* condition, llvm::function_ref<void()> body, llvm::MDNode* weights);

  llvm::Function& function_;
  const abi::KernelInfo& kernel_;
  llvm::Value* item_number_ = nullptr;
  llvm::DenseMap<std::pair<Role::Kind, unsigned>, llvm::Value*> parameters_;
};

}  // namespace claro::compiler
