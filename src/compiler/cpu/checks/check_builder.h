#pragma once

#include <llvm/IR/IRBuilder.h>

#include "abi/checks.h"

namespace claro::compiler {

/// Emits the code of checks, in an item function, one of its regions, or a callee.
class CheckBuilder : public llvm::IRBuilder<> {
 public:
  CheckBuilder(llvm::Function& function, const abi::KernelInfo& kernel);

  [[nodiscard]] const abi::KernelInfo& kernel() const { return kernel_; }

  /// 64 bits of the argument block.
  llvm::Value* argument_word(uint32_t offset);
  /// A member of the abi::CheckHeader.
  llvm::Value* header_word(size_t member) { return argument_word(abi::check_header_offset(kernel_) + member); }
  /// The address of a member of the abi::GroupState.
  llvm::Value* group_state(size_t member);
  llvm::Value* item_number();

  /// Calls one of the hooks that end in the work-item.
  void call_hook(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments);

  /// Cuts the block open just before `position` for `emit`, which may add blocks and leaves the last one open.
  void insert_before(llvm::Instruction& position, llvm::function_ref<void()> emit);

  // These need an open block.
  void when(llvm::Value* condition, llvm::function_ref<void()> body) { branch(condition, body, nullptr); }
  void rarely_when(llvm::Value* condition, llvm::function_ref<void()> body);

 private:
  void branch(llvm::Value* condition, llvm::function_ref<void()> body, llvm::MDNode* weights);

  llvm::Function& function_;
  const abi::KernelInfo& kernel_;
  llvm::Value* item_number_ = nullptr;
};

}  // namespace claro::compiler
