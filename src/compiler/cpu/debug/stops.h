#pragma once

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {

/// Adds the places at which a function stops for its debugger, if the driver says so: see abi::stop. A breakpoint's
/// condition would cost the debugger a round trip for every work-item.
class Stops {
 public:
  /// `arena` points to the address from which the abi::WorkItems of `width` lanes are `items_offset` away.
  Stops(llvm::Function& function, llvm::Value* arena, uint64_t items_offset, unsigned width);

  /// Before `first`, on no line of `scope`.
  void if_watched(llvm::Instruction& first, llvm::DILocalScope& scope);
  /// Does nothing unless `instruction` calls a hook of the checks.
  void if_found_by(llvm::Instruction& instruction);

 private:
  void stop_if(std::string_view question, llvm::ArrayRef<llvm::Value*> arguments);

  llvm::IRBuilder<> builder_;
  llvm::Value *arena_, *unread_;
  uint64_t items_offset_;
  unsigned width_;
};

}  // namespace claro::compiler
