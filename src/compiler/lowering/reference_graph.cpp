#include "compiler/lowering/reference_graph.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/Error.h>

#include <stdexcept>

namespace claro::compiler {
namespace {

void check_loaded(llvm::Error error) {
  if (error) throw std::runtime_error("the program's bitcode is damaged: " + llvm::toString(std::move(error)));
}

std::vector<llvm::GlobalValue*> direct_references(llvm::GlobalValue& global) {
  check_loaded(global.materialize());
  llvm::SmallSetVector<llvm::Constant*, 32> constants;
  const auto add_operands = [&](llvm::User& user) {
    for (llvm::Value* operand : user.operands())
      if (llvm::isa_and_present<llvm::Constant>(operand) && !llvm::isa<llvm::ConstantData>(operand))
        constants.insert(llvm::cast<llvm::Constant>(operand));
  };
  add_operands(global);
  if (auto* function = llvm::dyn_cast<llvm::Function>(&global))
    for (llvm::Instruction& instruction : llvm::instructions(*function)) add_operands(instruction);

  std::vector<llvm::GlobalValue*> references;
  for (size_t next = 0; next < constants.size(); ++next) {
    if (auto* referenced = llvm::dyn_cast<llvm::GlobalValue>(constants[next]))
      references.push_back(referenced);
    else
      add_operands(*constants[next]);
  }
  return references;
}

}  // namespace

GlobalSet ReferenceGraph::reachable_from(llvm::ArrayRef<llvm::GlobalValue*> roots) {
  GlobalSet reached(roots.begin(), roots.end());
  for (size_t next = 0; next < reached.size(); ++next) {
    const auto [entry, is_new] = references_.try_emplace(reached[next]);
    if (is_new) entry->second = direct_references(*reached[next]);
    reached.insert_range(entry->second);
  }
  return reached;
}

void delete_unreachable(llvm::Module& module, llvm::ArrayRef<llvm::GlobalValue*> roots) {
  const GlobalSet reached = ReferenceGraph().reachable_from(roots);
  for (llvm::Function& function : module)
    if (!reached.contains(&function) && !function.isDeclaration()) function.deleteBody();
  // The bitcode reader still refers to declarations, so it must finish before any is erased.
  check_loaded(module.materializeAll());

  // Finishing replaces outdated intrinsics with ones that `reached` does not know.
  std::vector<llvm::GlobalValue*> dead;
  for (llvm::GlobalValue& global : module.global_values()) {
    const bool is_needed = global.getName().starts_with("llvm.") ? !global.use_empty() : reached.contains(&global);
    if (!is_needed) dead.push_back(&global);
  }
  for (llvm::GlobalValue* global : dead) global->replaceAllUsesWith(llvm::PoisonValue::get(global->getType()));
  for (llvm::GlobalValue* global : dead) global->eraseFromParent();
}

}  // namespace claro::compiler
