#include "compiler/lowering/marks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/narrow_components.h"
#include "compiler/lowering/spir.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act;

CallInst* call_mark(Instruction& before, const std::string& name, Type* result, ArrayRef<Value*> arguments) {
  return IRBuilder<>(&before).CreateCall(declare_opaque(*before.getModule(), name, result, arguments), arguments);
}

/// `arguments` start with the pointer that the mark gives back.
CallInst* call_pointer_mark(Instruction& before, StringRef kind, ArrayRef<Value*> arguments) {
  Type* type = arguments.front()->getType();
  return call_mark(before, cat(std::string_view(kind), '.', type->getPointerAddressSpace()), type, arguments);
}

uint64_t alignment_of(const Instruction& access, unsigned operand) {
  if (const auto* block = dyn_cast<MemIntrinsic>(&access)) return block->getParamAlign(operand).valueOrOne().value();
  if (isa<LoadInst, StoreInst>(access)) return getLoadStoreAlignment(&access).value();
  return access.getDataLayout().getTypeStoreSize(access.getOperand(1)->getType());
}

/// Does nothing unless the use is the address of an access.
void mark_access(Use& pointer) {
  auto& access = *cast<Instruction>(pointer.getUser());
  const DataLayout& layout = access.getDataLayout();
  IRBuilder<> builder(&access);
  const auto size_of = [&](const Value* value) { return builder.getInt64(layout.getTypeStoreSize(value->getType())); };
  const unsigned operand = pointer.getOperandNo();
  Value* bytes = nullptr;
  Act act = Act::read;
  if (isa<LoadInst>(access)) {
    bytes = size_of(&access);
    act = access.isAtomic() ? Act::atomic_read : Act::read;
  } else if (isa<StoreInst>(access) && operand == StoreInst::getPointerOperandIndex()) {
    bytes = size_of(access.getOperand(0));
    act = access.isAtomic() ? Act::atomic_write : Act::write;
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access) && operand == 0) {
    bytes = size_of(access.getOperand(1));
    act = Act::atomic_update;
  } else if (auto* block = dyn_cast<MemIntrinsic>(&access); block && operand < (isa<MemSetInst>(block) ? 1U : 2U)) {
    bytes = builder.CreateZExt(block->getLength(), builder.getInt64Ty());
    act = operand == 0 ? Act::write : Act::read;
  }
  if (!bytes) return;
  const uint64_t alignment = alignment_of(access, operand);
  if (!is_within_private_variable(pointer, bytes, alignment, layout))
    pointer = call_access_mark(access, pointer, bytes, act, alignment);
}

void mark_async_copy(CallInst& copy) {
  IRBuilder<> builder(&copy);
  const auto word = [&](unsigned index) {
    return builder.CreateBitOrPointerCast(copy.getArgOperand(index), builder.getInt64Ty());
  };
  Value* arguments[] = {word(0), word(1), word(2), copy.arg_size() == 5 ? word(3) : builder.getInt64(1),
                        copy.getArgOperand(copy.arg_size() - 1)};
  copy.replaceAllUsesWith(call_mark(copy, mark::kAsyncCopy.str(), copy.getType(), arguments));
}

void mark_wait(CallInst& wait, Type* event) {
  IRBuilder<> builder(&wait);
  const auto mark_event = [&](Instruction& before, Value* index) {
    builder.SetInsertPoint(&before);
    builder.SetCurrentDebugLocation(wait.getDebugLoc());
    Value* each = builder.CreateLoad(event, builder.CreateGEP(event, wait.getArgOperand(1), index));
    call_mark(before, mark::kWait.str(), builder.getVoidTy(), each)->setDebugLoc(wait.getDebugLoc());
  };
  Value* count = wait.getArgOperand(0);
  if (count == builder.getInt32(1)) return mark_event(wait, builder.getInt32(0));
  Instruction* some = SplitBlockAndInsertIfThen(builder.CreateICmpSGT(count, builder.getInt32(0)), &wait, false);
  const auto [body, index] = SplitBlockAndInsertSimpleForLoop(count, some->getIterator());
  mark_event(*body, index);
}

/// Keeps the line at which each kernel returns, which inlining loses.
void mark_ends(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (!is_kernel(*function) && !function->getName().starts_with(kKernelBodyPrefix)) continue;
    for (Instruction& end : instructions(*function))
      if (isa<ReturnInst>(end) && end.getDebugLoc() && end.getDebugLoc().getLine() != 0)
        call_mark(end, mark::kEnd.str(), end.getType(), {});
  }
}

void mark_async_copies(Module& module) {
  const auto calls_of = [&](StringRef name) {
    SmallVector<CallInst*> calls;
    for (Function& builtin : module)
      if (builtin.isDeclaration() && split_mangled(builtin.getName()).name == name)
        for (User* call : builtin.users()) calls.push_back(cast<CallInst>(call));
    return calls;
  };
  Type* event = nullptr;
  for (const StringRef name : {"async_work_group_copy", "async_work_group_strided_copy"}) {
    for (CallInst* copy : calls_of(name)) {
      event = copy->getType();
      mark_async_copy(*copy);
    }
  }
  if (event) mark_ends(module);
  for (CallInst* wait : calls_of("wait_group_events"))
    mark_wait(*wait, event ? event : TargetExtType::get(module.getContext(), "spirv.Event"));
}

void mark_barrier(Function& builtin) {
  for (Instruction& instruction : instructions(builtin))
    if (is_barrier(instruction)) call_mark(instruction, mark::kFences.str(), instruction.getType(), builtin.getArg(0));
}

/// The image's descriptor is the first parameter, and all other global memory is pixels.
void mark_pixels(Function& function) {
  for (Instruction& instruction : instructions(function))
    for (Use& operand : instruction.operands())
      if (operand->getType()->isPointerTy() && points_into(*operand, abi::AddressSpace::global) &&
          getUnderlyingObject(operand) != function.getArg(0))
        mark_access(operand);
}

/// At a pixel's centre, a linear filter also reads the neighbours, to which it gives no weight.
void mark_weightless_pixels(Function& decode) {
  for (User* pixel : decode.users()) {
    for (Use& use : make_early_inc_range(pixel->uses())) {
      auto* sum = dyn_cast<CallInst>(use.getUser());
      const bool is_weighed =
          sum && sum->arg_size() == 3 && use.getOperandNo() < 2 && sum->getArgOperand(2)->getType() == pixel->getType();
      if (!is_weighed) continue;
      IRBuilder<> builder(sum);
      Value* weight = sum->getArgOperand(1 - use.getOperandNo());
      Value* is_weightless = builder.CreateFCmpOEQ(weight, Constant::getNullValue(weight->getType()));
      use = builder.CreateSelect(is_weightless, call_mark(*sum, mark::kWritten.str(), pixel->getType(), pixel), pixel);
    }
  }
}

/// Any work-item may copy any element. If each copied "its own", the usual bugs would not show as races.
void shift_async_copy(Function& builtin) {
  for (Instruction& instruction : make_early_inc_range(instructions(builtin))) {
    if (!calls_primitive(instruction, "_Z19get_local_linear_idv")) continue;
    IRBuilder<> builder(instruction.getNextNode());
    const FunctionCallee size = builtin.getParent()->getOrInsertFunction(abi::primitive::kLocalSize,
                                                                         builder.getInt64Ty(), builder.getInt32Ty());
    Value* items = builder.CreateCall(size, builder.getInt32(0));
    for (const unsigned d : {1, 2}) items = builder.CreateMul(items, builder.CreateCall(size, builder.getInt32(d)));
    Value* next = builder.CreateAdd(&instruction, builder.getInt64(1));
    Value* is_last = builder.CreateICmpEQ(next, items);
    Value* shifted = builder.CreateSelect(is_last, builder.getInt64(0), next);
    instruction.replaceUsesWithIf(shifted, [&](const Use& use) { return use.getUser() != next; });
  }
}

/// As a load and a store, a small copy or fill to shared memory has a value that can be compared with a rival's.
void make_plain_store(MemIntrinsic& block) {
  constexpr uint64_t kMostWords = 64;
  const auto* size = dyn_cast<ConstantInt>(block.getLength());
  if (!size || size->isZero() || isa<AllocaInst>(getUnderlyingObject(block.getRawDest())) ||
      points_into(*block.getRawDest(), abi::AddressSpace::private_memory))
    return;
  const auto* copy = dyn_cast<MemTransferInst>(&block);
  const uint64_t word =
      commonAlignment(std::min(block.getDestAlign().valueOrOne(), Align(4)), size->getZExtValue()).value();
  if (size->getZExtValue() > kMostWords * word) return;
  IRBuilder<> builder(&block);
  Type* type = FixedVectorType::get(builder.getIntNTy(8 * word), size->getZExtValue() / word);
  Value* contents =
      copy ? builder.CreateAlignedLoad(type, copy->getRawSource(), copy->getSourceAlign().valueOrOne(),
                                       block.isVolatile())
           : builder.CreateBitCast(builder.CreateVectorSplat(size->getZExtValue(), cast<MemSetInst>(block).getValue()),
                                   type);
  Value* store =
      builder.CreateAlignedStore(contents, block.getRawDest(), block.getDestAlign().valueOrOne(), block.isVolatile());
  for (Value* each : {contents, store})
    if (auto* access = dyn_cast<Instruction>(each))
      access->setMetadata(mark::kCopy, MDNode::get(block.getContext(), {}));
  block.eraseFromParent();
}

}  // namespace

bool is_mark(const Function& function) {
  return function.isDeclaration() && function.getName().starts_with("__claro_mark_");
}

CallInst* as_mark(Value* value, StringRef kind) {
  auto* call = dyn_cast<CallInst>(value);
  return call && call->getCalledOperand()->getName().starts_with(kind) ? call : nullptr;
}

SmallVector<CallInst*> marks_in(Function& function, StringRef kind) {
  SmallVector<CallInst*> marks;
  for (Instruction& instruction : instructions(function))
    if (CallInst* call = as_mark(&instruction, kind)) marks.push_back(call);
  return marks;
}

StringRef name_of(const AllocaInst& variable) {
  const MDNode* name = variable.getMetadata(mark::kName);
  return name ? cast<MDString>(name->getOperand(0))->getString() : "";
}

bool is_within_private_variable(const Value* pointer, const Value* bytes, uint64_t alignment,
                                const DataLayout& layout) {
  APInt offset(64, 0);
  const auto* variable = dyn_cast<AllocaInst>(pointer->stripAndAccumulateConstantOffsets(layout, offset, true));
  const auto* size = dyn_cast<ConstantInt>(bytes);
  return variable && size && offset.urem(alignment) == 0 &&
         offset.uadd_sat(size->getValue()).ule(*variable->getAllocationSize(layout));
}

CallInst* call_access_mark(Instruction& before, Value* pointer, Value* bytes, Act act, uint64_t alignment) {
  IRBuilder<> builder(&before);
  return call_pointer_mark(before, mark::kAccess,
                           {pointer, bytes, builder.getInt8(static_cast<uint8_t>(act)), builder.getInt64(alignment)});
}

void mark_variables(ArrayRef<GlobalVariable*> variables) {
  convertUsersOfConstantsToInstructions(SmallVector<Constant*>(variables));
  for (GlobalVariable* variable : variables) {
    Value* bytes = ConstantInt::get(Type::getInt64Ty(variable->getContext()),
                                    variable->getDataLayout().getTypeAllocSize(variable->getValueType()));
    DenseMap<Function*, CallInst*> marks;
    for (Use* use : to_vector(make_pointer_range(variable->uses()))) {
      auto* user = dyn_cast<Instruction>(use->getUser());
      if (!user) continue;
      CallInst*& call = marks[user->getFunction()];
      if (!call) {
        Instruction& start = *user->getFunction()->getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
        call = call_pointer_mark(start, mark::kVariable, {use->get(), bytes});
        call->addFnAttr(Attribute::get(variable->getContext(), mark::kName, variable->getName()));
      }
      *use = call;
    }
  }
}

std::vector<std::string> mark_program(Module& module) {
  std::vector<std::string> builtins;
  mark_async_copies(module);
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration() && !is_printf(*function)) builtins.push_back(function->getName().str());
    narrow_component_loads(*function);
    for (Instruction& instruction : make_early_inc_range(instructions(*function)))
      if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) make_plain_store(*block);
    for (Instruction& instruction : instructions(*function)) {
      if (instruction.isTerminator() && instruction.getNumSuccessors() > 1)
        instruction.setMetadata(mark::kDecision, MDNode::get(module.getContext(), {}));
      for (Use& operand : instruction.operands())
        if (operand->getType()->isPointerTy()) mark_access(operand);
    }
  }
  return builtins;
}

void mark_builtins(Module& module, ArrayRef<std::string> builtins) {
  SetVector<Value*> pointers;
  for (const std::string& name : builtins) {
    Function* builtin = module.getFunction(name);
    if (!builtin || builtin->isDeclaration()) continue;
    if (name == "_Z7barrierj" || name.starts_with("_Z18work_group_barrierj")) mark_barrier(*builtin);
    for (Argument& parameter : builtin->args())
      if (parameter.getType()->isPointerTy()) pointers.insert(&parameter);
  }
  SmallVector<Use*> uses;
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (Use& use : pointers[next]->uses()) {
      const auto* call = dyn_cast<CallInst>(use.getUser());
      Function* callee = call ? call->getCalledFunction() : nullptr;
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(use.getUser()))
        pointers.insert(use.getUser());
      else if (!callee || callee->isDeclaration())
        uses.push_back(&use);
      else if (!callee->hasFnAttribute(Attribute::NoInline))
        pointers.insert(callee->getArg(use.getOperandNo()));
    }
  }
  for (Use* use : uses) mark_access(*use);
  for (Function* function : to_vector(make_pointer_range(module)))
    if (split_mangled(function->getName()).name.starts_with("async_work_group")) shift_async_copy(*function);

  for (const char* name : {"__image.fetch", "__image.store", "__image.fetch_word", "__image.store_word"})
    if (Function* function = module.getFunction(name)) mark_pixels(*function);
  if (Function* decode = module.getFunction("__image.decode")) mark_weightless_pixels(*decode);
  if (Function* store = module.getFunction("__image.store"))
    call_mark(*store->getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), mark::kImageWrite.str(), store->getReturnType(),
              {store->getArg(0), store->getArg(1), store->getArg(2)});
}

}  // namespace claro::compiler
