#include "compiler/cpu/local_memory.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "abi/primitives.h"
#include "compiler/cpu/roles.h"
#include "compiler/lowering/local_layout.h"

namespace claro::compiler {

using namespace llvm;

void place_local_variables(Function& item) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : item.getParent()->globals()) {
    variable.removeDeadConstantUsers();
    if (variable.getAddressSpace() == static_cast<unsigned>(abi::AddressSpace::local) && !variable.use_empty())
      variables.push_back(&variable);
  }
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables.begin(), variables.end()));
  const LocalLayout layout = lay_out_local_variables(variables);
  for (const auto [variable, offset] : zip_equal(variables, layout.offsets)) {
    variable->removeDeadConstantUsers();
    DenseMap<Function*, Value*> places;
    for (Use& use : make_early_inc_range(variable->uses())) {
      Function* function = cast<Instruction>(use.getUser())->getFunction();
      IRBuilder<> builder(&function->getEntryBlock().front());
      Value*& place = places[function];
      if (!place)
        place = builder.CreatePtrAdd(parameter_for(*function, {Role::Kind::local_memory}), builder.getInt64(offset));
      use = place;
    }
    variable->eraseFromParent();
  }
}

}  // namespace claro::compiler
