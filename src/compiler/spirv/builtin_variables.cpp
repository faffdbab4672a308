#include "compiler/spirv/builtin_variables.h"

#include <llvm/IR/ReplaceConstant.h>

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {
namespace {

using spv::BuiltIn;

struct Query {
  BuiltIn variable;
  const char* function;
  bool takes_dimension = false;
};

constexpr Query kQueries[] = {
    {BuiltIn::GlobalInvocationId, "get_global_id", true},
    {BuiltIn::GlobalSize, "get_global_size", true},
    {BuiltIn::GlobalOffset, "get_global_offset", true},
    {BuiltIn::LocalInvocationId, "get_local_id", true},
    {BuiltIn::WorkgroupSize, "get_local_size", true},
    {BuiltIn::EnqueuedWorkgroupSize, "get_enqueued_local_size", true},
    {BuiltIn::WorkgroupId, "get_group_id", true},
    {BuiltIn::NumWorkgroups, "get_num_groups", true},
    {BuiltIn::WorkDim, "get_work_dim"},
    {BuiltIn::GlobalLinearId, "get_global_linear_id"},
    {BuiltIn::LocalInvocationIndex, "get_local_linear_id"},
    {BuiltIn::SubgroupSize, "get_sub_group_size"},
    {BuiltIn::SubgroupMaxSize, "get_max_sub_group_size"},
    {BuiltIn::NumSubgroups, "get_num_sub_groups"},
    {BuiltIn::NumEnqueuedSubgroups, "get_enqueued_num_sub_groups"},
    {BuiltIn::SubgroupId, "get_sub_group_id"},
    {BuiltIn::SubgroupLocalInvocationId, "get_sub_group_local_id"},
    {BuiltIn::SubgroupEqMask, "get_sub_group_eq_mask"},
    {BuiltIn::SubgroupGeMask, "get_sub_group_ge_mask"},
    {BuiltIn::SubgroupGtMask, "get_sub_group_gt_mask"},
    {BuiltIn::SubgroupLeMask, "get_sub_group_le_mask"},
    {BuiltIn::SubgroupLtMask, "get_sub_group_lt_mask"},
};

constexpr unsigned kDimensions = 3;

Value* ask(Translation& translation, const BuiltinVariable& builtin) {
  const Query* query = std::ranges::find(kQueries, builtin.meaning, &Query::variable);
  if (query == std::end(kQueries)) fail("OpenCL has no built-in variable ", static_cast<uint32_t>(builtin.meaning));
  llvm::IRBuilder<>& builder = translation.builder;
  Value* answer = nullptr;
  if (query->takes_dimension) {
    answer = llvm::PoisonValue::get(llvm::FixedVectorType::get(builder.getInt64Ty(), kDimensions));
    for (unsigned axis = 0; axis < kDimensions; ++axis)
      answer = builder.CreateInsertElement(answer, translation.builtins.call(query->function, {builder.getInt32(axis)}),
                                           axis);
  } else {
    answer = translation.builtins.call(query->function);
  }
  Type* type = builtin.variable->getValueType();
  if (!type->isIntOrIntVectorTy() || components_in(type) != components_in(answer->getType()))
    fail("its type does not fit the built-in variable that it stands for");
  return builder.CreateZExtOrTrunc(answer, type);
}

void lower(Translation& translation, const BuiltinVariable& builtin) {
  llvm::GlobalVariable& variable = *builtin.variable;
  llvm::IRBuilder<>& builder = translation.builder;
  llvm::convertUsersOfConstantsToInstructions(&variable);
  variable.removeDeadConstantUsers();
  // Anything but a load of the whole gets a private copy, which LLVM takes apart again.
  llvm::DenseMap<llvm::Function*, Value*> copies;
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (!user) fail("another variable's initializer holds its address");
    if (llvm::isa<llvm::LoadInst>(user) && user->getType() == variable.getValueType()) {
      builder.SetInsertPoint(user);
      user->replaceAllUsesWith(ask(translation, builtin));
      user->eraseFromParent();
      continue;
    }
    Value*& copy = copies[user->getFunction()];
    if (!copy) {
      builder.SetInsertPoint(&*user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      copy = builder.CreateAddrSpaceCast(translation.spill(ask(translation, builtin)), variable.getType());
    }
    use = copy;
  }
  variable.eraseFromParent();
}

}  // namespace

void lower_builtin_variables(Translation& translation) {
  for (const BuiltinVariable& builtin : translation.builtin_variables)
    blame(*builtin.instruction, [&] { lower(translation, builtin); });
}

}  // namespace claro::compiler::spirv
