#include "compiler/frontend/mixed_pointers.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "abi/primitives.h"
#include "compiler/lowering/private_pointers.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool may_be_unqualified(const Type* type) {
  return type->isPointerTy() && is_contained({abi::AddressSpace::private_memory, abi::AddressSpace::generic},
                                             static_cast<abi::AddressSpace>(type->getPointerAddressSpace()));
}

bool differ_only_in_pointers(const FunctionType& one, const FunctionType& other) {
  return std::ranges::equal(one.subtypes(), other.subtypes(), [](const Type* left, const Type* right) {
    return left == right || (may_be_unqualified(left) && may_be_unqualified(right));
  });
}

void convert_at(CallInst& call, Function& callee) {
  IRBuilder<> builder(&call);
  const auto converted = [&](Value* value, Type* type) {
    return value->getType() == type ? value : builder.CreateAddrSpaceCast(value, type);
  };
  SmallVector<Value*> arguments;
  for (const Argument& parameter : callee.args())
    arguments.push_back(converted(call.getArgOperand(parameter.getArgNo()), parameter.getType()));
  CallInst* matching = builder.CreateCall(&callee, arguments);
  matching->setCallingConv(call.getCallingConv());
  matching->setAttributes(call.getAttributes());
  call.replaceAllUsesWith(converted(matching, call.getType()));
  call.eraseFromParent();
}

}  // namespace

void convert_pointers_between_objects(Module& module) {
  bool has_converted = false;
  for (Function& callee : module) {
    for (User* user : make_early_inc_range(callee.users())) {
      auto* call = dyn_cast<CallInst>(user);
      if (!call || call->getCalledOperand() != &callee || call->getFunctionType() == callee.getFunctionType() ||
          !differ_only_in_pointers(*call->getFunctionType(), *callee.getFunctionType()))
        continue;
      convert_at(*call, callee);
      has_converted = true;
    }
  }
  // Pointers also pass within structs, in either direction.
  if (has_converted) module.setModuleFlag(Module::Max, kPrivatePointsAnywhere, 1U);
}

}  // namespace claro::compiler
