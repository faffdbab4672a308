#include "compiler/cpu/lone_items.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include "abi/cpu_kernel.h"
#include "compiler/common/ir.h"
#include "compiler/cpu/local_atomics.h"
#include "compiler/cpu/optimizer.h"
#include "compiler/cpu/roles.h"
#include "compiler/lowering/local_layout.h"
#include "compiler/lowering/private_pointers.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr auto kLocal = static_cast<unsigned>(abi::AddressSpace::local);
/// Each work-item has to clear its copy, and a vector's copies should fit the first caches.
constexpr uint64_t kMostBytes = 8192;

bool asks_about_spaces(const Module& module) {
  return any_of(std::array{abi::primitive::kIsLocal, abi::primitive::kIsPrivate}, [&](std::string_view name) {
    const Function* query = module.getFunction(name);
    return query && !query->use_empty();
  });
}

void make_private(GlobalVariable& variable, Function& item) {
  IRBuilder<> builder(&item.getEntryBlock().front());
  AllocaInst* own = builder.CreateAlloca(variable.getValueType(), nullptr, variable.getName());
  own->setAlignment(std::max(own->getAlign(), variable.getAlign().valueOrOne()));
  builder.SetInsertPointPastAllocas(&item);
  builder.CreateMemSet(own, builder.getInt8(0), *own->getAllocationSize(item.getDataLayout()), own->getAlign());
  Value* pointer = builder.CreateAddrSpaceCast(own, variable.getType());
  for (Use& use : make_early_inc_range(variable.uses())) use = pointer;
  variable.eraseFromParent();
}

}  // namespace

bool make_group_private(Function& item, Optimizer& optimizer) {
  for (Instruction& instruction : make_early_inc_range(instructions(item)))
    if (is_barrier(instruction)) instruction.eraseFromParent();
  if (any_of(item.args(), [](const Argument& each) { return Role::of(each).kind == Role::Kind::local_argument; }))
    return false;

  Module& module = *item.getParent();
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == kLocal) variables.push_back(&variable);
  if (variables.empty()) return true;
  if (asks_about_spaces(module) || lay_out_local_variables(variables).bytes > kMostBytes) return false;
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));
  const auto is_in_item = [&](const User* user) {
    return isa<Instruction>(user) && cast<Instruction>(user)->getFunction() == &item;
  };
  for (GlobalVariable* variable : variables) {
    variable->removeDeadConstantUsers();
    if (!all_of(variable->users(), is_in_item)) return false;
  }

  // Pointers of both kinds may be left to one variable.
  module.setModuleFlag(Module::Max, kPrivatePointsAnywhere, 1U);
  optimizer.run(item, "sroa<modify-cfg>,claro-infer-spaces");
  relax_local_atomics(item);
  for (GlobalVariable* variable : variables) {
    convertUsersOfConstantsToInstructions({variable});
    variable->removeDeadConstantUsers();
    make_private(*variable, item);
  }
  InferAddressSpacesPass(kLocal).run(item, optimizer.analyses());
  optimizer.analyses().clear();
  return true;
}

}  // namespace claro::compiler
