#include "compiler/lowering/define_poison.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace claro::compiler {
namespace {

/// Poison is also how IR spells the blank from which a vector or struct is built.
bool is_blank(const llvm::Use& use) {
  const llvm::User* user = use.getUser();
  if (!llvm::isa<llvm::UndefValue>(use)) return false;
  if (llvm::isa<llvm::ShuffleVectorInst>(user)) return use.getOperandNo() == 1;
  return llvm::isa<llvm::InsertElementInst, llvm::InsertValueInst>(user) && use.getOperandNo() == 0;
}

}  // namespace

llvm::PreservedAnalyses DefinePoisonPass::run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    for (llvm::Use& use : instruction.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(use);
      if (constant == nullptr || is_blank(use)) continue;
      llvm::Type* type = constant->getType();
      if (llvm::isa<llvm::PoisonValue>(constant))
        use.set(llvm::Constant::getNullValue(type));
      else if (constant->containsPoisonElement())
        use.set(llvm::Constant::replaceUndefsWith(constant, llvm::Constant::getNullValue(type->getScalarType())));
    }
  }
  return llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>();
}

}  // namespace claro::compiler
