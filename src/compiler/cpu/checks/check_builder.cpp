#include "compiler/cpu/checks/check_builder.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/common/ir.h"

namespace claro::compiler {

using namespace llvm;
using Kind = Role::Kind;

namespace {

/// Computes a 64-bit integer again from its narrower parts, to which it adds `zero` so that LLVM keeps the copy. If
/// reports shared the original, every vector would compute all its lanes, where the access needs only the first.
Value* recomputed(IRBuilder<>& builder, Value* value, Value* zero, unsigned depth = 8) {
  auto* original = dyn_cast<Instruction>(value);
  if (!original || depth == 0 || !value->getType()->isIntegerTy(64) || original->isIntDivRem() ||
      !isa<BinaryOperator, SExtInst, ZExtInst, SelectInst>(original))
    return value;
  Instruction* copy = original->clone();
  for (Use& operand : copy->operands())
    operand = isa<CastInst>(copy) ? builder.CreateAdd(operand, builder.CreateTrunc(zero, operand->getType()))
                                  : recomputed(builder, operand, zero, depth - 1);
  return builder.Insert(copy);
}

}  // namespace

CheckBuilder::CheckBuilder(Function& function, const abi::KernelInfo& kernel)
    : IRBuilder(function.getContext()), function_(function), kernel_(kernel) {}

Value* CheckBuilder::parameter(Role role) {
  Value*& found = parameters_[{role.kind, role.index}];
  if (!found) found = parameter_for(function_, role);
  return found;
}

Value* CheckBuilder::group_state(size_t member) {
  Value* offset = CreateAdd(header_word(offsetof(abi::CheckHeader, group_state)), getInt64(member));
  return CreatePtrAdd(parameter({Kind::local_memory}), offset);
}

Value* CheckBuilder::item_number() {
  if (item_number_) return item_number_;
  IRBuilder<> entry(&function_.getEntryBlock(), function_.getEntryBlock().begin());
  item_number_ = parameter_for(function_, {Kind::local_id, 2});
  for (const unsigned d : {1U, 0U})
    item_number_ = entry.CreateAdd(entry.CreateMul(item_number_, parameter_for(function_, {Kind::local_size, d})),
                                   parameter_for(function_, {Kind::local_id, d}));
  return item_number_;
}

Value* CheckBuilder::local_log(abi::Log log) {
  Value* logs = group_state(sizeof(abi::GroupState));
  Value* distance = header_word(offsetof(abi::CheckHeader, log_distance));
  return CreatePtrAdd(logs, CreateMul(distance, getInt64(static_cast<unsigned>(log))));
}

Value* CheckBuilder::offset_in_log(Value* offset, uint64_t granule) {
  return CreateShl(CreateLShr(offset, Log2_64(granule)), Log2_64(sizeof(uint32_t)));
}

Value* CheckBuilder::afresh(Value* pointer) {
  return CreatePtrAdd(pointer, header_word(offsetof(abi::CheckHeader, zero)));
}

/// Compares bits, so that a NaN is the same as itself.
Value* CheckBuilder::would_change(StoreInst& store, Value* pointer) {
  Value *own = store.getValueOperand(), *theirs = CreateAlignedLoad(own->getType(), afresh(pointer), store.getAlign());
  if (own->getType()->isFPOrFPVectorTy()) {
    Type* bits = own->getType()->getWithNewType(getIntNTy(own->getType()->getScalarSizeInBits()));
    own = CreateBitCast(own, bits);
    theirs = CreateBitCast(theirs, bits);
  }
  own = CreateFreeze(own);
  return any(CreateICmpNE(own, CreateFreeze(theirs)));
}

Type* CheckBuilder::words(unsigned count, unsigned bits) {
  Type* word = getIntNTy(bits);
  return count == 1 ? word : FixedVectorType::get(word, count);
}

CheckBuilder::Values CheckBuilder::components(Value* vector) {
  const auto* type = dyn_cast<FixedVectorType>(vector->getType());
  if (!type) return {vector};
  Values all;
  for (unsigned i = 0; i < type->getNumElements(); ++i) all.push_back(CreateExtractElement(vector, i));
  return all;
}

Value* CheckBuilder::joined(ArrayRef<Value*> components) {
  if (components.size() == 1) return components[0];
  Value* vector = PoisonValue::get(FixedVectorType::get(components[0]->getType(), components.size()));
  for (const auto [index, component] : enumerate(components)) vector = CreateInsertElement(vector, component, index);
  return vector;
}

Value* CheckBuilder::both(Value* a, Value* b) {
  if (isa<ConstantInt>(a)) std::swap(a, b);
  if (const auto* known = dyn_cast<ConstantInt>(b)) return known->isOne() ? a : b;
  return CreateAnd(a, b);
}

Value* CheckBuilder::call_hook(std::string_view name, ArrayRef<Value*> arguments, Type* result) {
  SmallVector<Value*, 8> all;
  for (Value* each : arguments) all.push_back(recomputed(*this, each, header_word(offsetof(abi::CheckHeader, zero))));
  all.append({parameter({Kind::origin}), item_number()});
  Function* hook = declare_opaque(*function_.getParent(), name, result ? result : getVoidTy(), all);
  // It keeps spills out of the usual path, whose branches lose their weights in vector code.
  if (name != abi::hook::kAsyncCopy && name != abi::hook::kWait) hook->addFnAttr(Attribute::Cold);
  return CreateCall(hook, all);
}

void CheckBuilder::insert_before(Instruction& position, function_ref<void()> emit) {
  BasicBlock *head = position.getParent(), *tail = head->splitBasicBlock(&position);
  head->getTerminator()->eraseFromParent();
  SetInsertPoint(head);
  SetCurrentDebugLocation(position.getDebugLoc());
  emit();
  CreateBr(tail);
}

void CheckBuilder::rarely_when(Value* condition, function_ref<void()> body) {
  branch(condition, body, MDBuilder(getContext()).createUnlikelyBranchWeights());
}

CheckBuilder::Values CheckBuilder::values_when(Value* condition, const Values& otherwise, function_ref<Values()> body) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) return known->isOne() ? body() : otherwise;
  BasicBlock *before = GetInsertBlock(), *last = nullptr;
  Values values;
  when(condition, [&] {
    values = body();
    last = GetInsertBlock();
  });
  for (const auto [value, other] : zip_equal(values, otherwise)) {
    PHINode* merged = CreatePHI(other->getType(), 2);
    merged->addIncoming(value, last);
    merged->addIncoming(other, before);
    value = merged;
  }
  return values;
}

void CheckBuilder::branch(Value* condition, function_ref<void()> body, MDNode* weights) {
  if (const auto* known = dyn_cast<ConstantInt>(condition)) {
    if (known->isOne()) body();
    return;
  }
  BasicBlock* after = BasicBlock::Create(getContext(), "checked", &function_, GetInsertBlock()->getNextNode());
  BasicBlock* then = BasicBlock::Create(getContext(), "check", &function_, after);
  CreateCondBr(condition, then, after, weights);
  SetInsertPoint(then);
  body();
  CreateBr(after);
  SetInsertPoint(after);
}

}  // namespace claro::compiler
