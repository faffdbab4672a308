#include "compiler/nvptx/shared_layout.h"

#include <llvm/IR/Constants.h>

#include "abi/gpu_kernel.h"
#include "compiler/lowering/local_layout.h"
#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {

using namespace llvm;

SharedLayout::SharedLayout(Module& module) : module_(module) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != kShared) continue;
    variables.push_back(&variable);
    // It takes no more room this way.
    if (isAligned(kWidestAccess, variable.getDataLayout().getTypeAllocSize(variable.getValueType())))
      variable.setAlignment(std::max(kWidestAccess, variable.getAlign().valueOrOne()));
  }
  const LocalLayout layout = lay_out_local_variables(variables);
  for (const auto [variable, offset] : zip(variables, layout.offsets)) {
    variable->setInitializer(nullptr);
    variable->setLinkage(GlobalValue::ExternalLinkage);
    // Or a `switch` that picks among them would become a table of their addresses, which PTX cannot initialise.
    variable->setDLLStorageClass(GlobalValue::DLLImportStorageClass);
    variable->setDSOLocal(false);
    variable->setName("local." + variable->getName());
    offsets_[variable->getName()] = offset;
  }
}

GlobalVariable* SharedLayout::declare(const Twine& name) {
  auto* variable =
      new GlobalVariable(module_, ArrayType::get(Type::getInt8Ty(module_.getContext()), 0), false,
                         GlobalValue::ExternalLinkage, nullptr, name, nullptr, GlobalValue::NotThreadLocal, kShared);
  variable->setAlignment(Align(abi::kMaxAlignment));
  return variable;
}

Constant* SharedLayout::new_base() {
  GlobalVariable* base = declare("local.argument");
  offsets_[base->getName()] = 0;
  return base;
}

void SharedLayout::place() {
  if (!is_used()) return;
  GlobalVariable* block = declare("$local_memory");
  Type* index = Type::getInt64Ty(module_.getContext());
  for (const auto& [name, offset] : offsets_) {
    GlobalVariable* variable = module_.getNamedGlobal(name);
    if (!variable) continue;
    variable->replaceAllUsesWith(ConstantExpr::getGetElementPtr(Type::getInt8Ty(module_.getContext()), block,
                                                                ConstantInt::get(index, abi::kGpuLocalStart + offset)));
    variable->eraseFromParent();
  }
}

}  // namespace claro::compiler::nvptx
