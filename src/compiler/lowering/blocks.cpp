#include "compiler/lowering/blocks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include <stdexcept>

#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kBlockAttribute = "claro-block";
constexpr StringLiteral kEnqueueMarker = "_Z14enqueue_marker9ocl_queue";

struct Literal {
  uint64_t bytes;
  Align alignment;
};

Literal describe_literal(const Value& address, const DataLayout& layout) {
  const Value* object = address.stripPointerCasts();
  if (const auto* variable = dyn_cast<AllocaInst>(object))
    return {layout.getTypeAllocSize(variable->getAllocatedType()), variable->getAlign()};
  if (const auto* variable = dyn_cast<GlobalVariable>(object))
    return {layout.getTypeAllocSize(variable->getValueType()), variable->getAlign().valueOrOne()};
  throw std::runtime_error("the block that is enqueued must be known at compile time");
}

/// The operands that name `wrapper`. In each call, the literal is the next one.
SmallVector<Use*> mentions_of(Function& wrapper) {
  SmallVector<Use*> mentions;
  for (User* cast : wrapper.users()) {
    for (Use& use : cast->uses()) {
      const auto* call = dyn_cast<CallInst>(use.getUser());
      if (call && takes_block(call->getCalledOperand()->getName()) && use.getOperandNo() + 1 < call->arg_size())
        mentions.push_back(&use);
    }
  }
  return mentions;
}

/// By value, the captures are kernel arguments like any other: uniform, and unchanged by the kernel's stores.
void make_block_kernel(Function& wrapper, const Literal& literal) {
  LLVMContext& context = wrapper.getContext();
  SmallVector<Type*> parameters(wrapper.getFunctionType()->params());
  parameters.front() = PointerType::get(context, static_cast<unsigned>(abi::AddressSpace::private_memory));
  Function* kernel = Function::Create(FunctionType::get(wrapper.getReturnType(), parameters, false),
                                      Function::ExternalLinkage, "", wrapper.getParent());
  kernel->copyAttributesFrom(&wrapper);
  kernel->copyMetadata(&wrapper, 0);
  kernel->takeName(&wrapper);
  kernel->addFnAttr(kBlockAttribute);
  Type* words = ArrayType::get(Type::getInt64Ty(context), divideCeil(literal.bytes, 8));
  kernel->addParamAttrs(0, AttrBuilder(context).addByValAttr(words).addAlignmentAttr(literal.alignment));
  kernel->splice(kernel->end(), &wrapper);
  IRBuilder<> builder(&kernel->getEntryBlock().front());
  for (auto [from, to] : zip_equal(wrapper.args(), kernel->args()))
    from.replaceAllUsesWith(builder.CreateAddrSpaceCast(&to, from.getType()));
}

void forget_address(Function& function) {
  for (User* user : to_vector(function.users())) {
    auto* cast = dyn_cast<ConstantExpr>(user);
    if (cast && cast->getOpcode() == Instruction::AddrSpaceCast)
      cast->replaceAllUsesWith(Constant::getNullValue(cast->getType()));
  }
  function.removeDeadConstantUsers();
}

/// The built-in library has one such function for each opaque type.
void compare_by_builtin(ICmpInst& comparison, TargetExtType& type) {
  IRBuilder<> builder(&comparison);
  const StringRef name = type.getName().rsplit('.').second;
  FunctionCallee bits =
      comparison.getModule()->getOrInsertFunction(("__bits_of_" + name).str(), builder.getInt64Ty(), &type);
  cast<Function>(bits.getCallee())->setCallingConv(CallingConv::SPIR_FUNC);
  for (Use& operand : comparison.operands()) {
    CallInst* call = builder.CreateCall(bits, {operand.get()});
    call->setCallingConv(CallingConv::SPIR_FUNC);
    operand = call;
  }
}

}  // namespace

bool takes_block(StringRef builtin) {
  return builtin.starts_with("__enqueue_kernel_") || builtin.starts_with("__get_kernel_");
}

bool is_block_wrapper(const Function& function) {
  return is_kernel(function) && !function.arg_empty() && points_into(*function.getArg(0), abi::AddressSpace::generic);
}

bool is_block_kernel(const Function& function) { return function.hasFnAttribute(kBlockAttribute); }

void make_linkable(Module& module, bool uniform_groups_only) {
  for (Function& function : module) {
    if (is_block_wrapper(function)) {
      function.setLinkage(Function::InternalLinkage);
      if (uniform_groups_only) function.addFnAttr("uniform-work-group-size", "true");
    }
    for (Instruction& instruction : instructions(function))
      if (auto* comparison = dyn_cast<ICmpInst>(&instruction))
        if (auto* type = dyn_cast<TargetExtType>(comparison->getOperand(0)->getType()))
          compare_by_builtin(*comparison, *type);
  }
}

void generalize_enqueue_errors(Module& module) {
  constexpr int kEnqueueFailure = -101;
  for (Function& builtin : module) {
    const StringRef name = builtin.getName();
    if (!builtin.isDeclaration() || !(name.starts_with("__enqueue_kernel_") || name.starts_with(kEnqueueMarker)))
      continue;
    for (User* user : builtin.users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (!call || call->use_empty()) continue;
      const SmallVector<Use*> uses(make_pointer_range(call->uses()));
      IRBuilder<> builder(call->getNextNode());
      Value* code = builder.CreateSelect(builder.CreateIsNull(call), builder.getInt32(0),
                                         ConstantInt::getSigned(call->getType(), kEnqueueFailure));
      for (Use* use : uses) use->set(code);
    }
  }
}

void lower_blocks(Module& module) {
  uint64_t position = count_if(module, is_block_kernel);
  for (Function& function : make_early_inc_range(module)) {
    if (function.getName().contains("_block_invoke") && !is_kernel(function)) forget_address(function);
    if (!is_block_wrapper(function)) continue;
    const SmallVector<Use*> mentions = mentions_of(function);
    if (!mentions.empty()) {
      const Value& literal = *mentions.front()->getUser()->getOperand(mentions.front()->getOperandNo() + 1);
      make_block_kernel(function, describe_literal(literal, module.getDataLayout()));
      Constant* number = ConstantInt::get(Type::getInt64Ty(module.getContext()), position++);
      for (Use* mention : mentions) *mention = ConstantExpr::getIntToPtr(number, mention->get()->getType());
    }
    function.replaceAllUsesWith(Constant::getNullValue(function.getType()));
    function.eraseFromParent();
  }
}

}  // namespace claro::compiler
