#include "compiler/vectorizer/wide_builder.h"

#include <llvm/IR/MDBuilder.h>

#include "compiler/vectorizer/annotations.h"

namespace claro::compiler {

using namespace llvm;

namespace {

unsigned member_count(Type* type) {
  if (const auto* vector = dyn_cast<FixedVectorType>(type)) return vector->getNumElements();
  return type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
}

Type* member_type(Type* type, unsigned index) { return GetElementPtrInst::getTypeAtIndex(type, index); }

bool is_composite(const Type* type) { return type->isVectorTy() || type->isAggregateType(); }

}  // namespace

SmallVector<Type*, 4> components_of(Type* type) {
  if (type->isVoidTy()) return {};
  if (!is_composite(type)) return {type};
  SmallVector<Type*, 4> components;
  for (unsigned i = 0; i < member_count(type); ++i) components.append(components_of(member_type(type, i)));
  return components;
}

WideBuilder::WideBuilder(Function& function, unsigned width)
    : IRBuilder(function.getContext()), function_(function), width_(width), target_(VectorTarget::of(function)) {}

bool WideBuilder::is_masked() const {
  const auto* constant = dyn_cast<Constant>(mask_);
  return !constant || !constant->isAllOnesValue();
}

Wide WideBuilder::broadcast(Value* value) {
  Wide wide;
  for (Value* component : take_apart(value)) wide.push_back(splat(component));
  return wide;
}

Value* WideBuilder::series(Value* base, int64_t stride) {
  const bool pointer = base->getType()->isPointerTy();
  Type* type = pointer ? getInt64Ty() : base->getType();
  SmallVector<Constant*, 16> steps;
  for (uint64_t lane = 0; lane < width_; ++lane)
    steps.push_back(ConstantInt::get(type, APInt(64, lane * stride).trunc(type->getIntegerBitWidth())));
  Constant* offsets = ConstantVector::get(steps);
  return pointer ? CreatePtrAdd(base, offsets) : CreateAdd(splat(base), offsets);
}

Value* WideBuilder::any(Value* lanes) { return CreateIsNotNull(bits(lanes)); }

Value* WideBuilder::all(Value* lanes) {
  return CreateICmpEQ(bits(lanes), Constant::getAllOnesValue(getIntNTy(width_)));
}

Value* WideBuilder::mask_word() { return CreateZExt(bits(mask_), getIntNTy(std::max(width_, 64U))); }

Value* WideBuilder::last_active_lane() {
  if (!is_masked()) return getInt64(width_ - 1);
  // LLVM may hoist this to where no lane is active, and its code generator indexes the stack even with a poison lane.
  Value* active = CreateOr(CreateFreeze(mask_word()), 1);
  Value* idle_above = CreateTrunc(CreateBinaryIntrinsic(Intrinsic::ctlz, active, getTrue()), getInt64Ty());
  return CreateSub(getInt64(active->getType()->getIntegerBitWidth() - 1), idle_above);
}

SmallVector<Value*, 4> WideBuilder::take_apart(Value* value) {
  Type* type = value->getType();
  if (!is_composite(type)) return {value};
  SmallVector<Value*, 4> components;
  for (unsigned i = 0; i < member_count(type); ++i)
    components.append(take_apart(type->isVectorTy() ? CreateExtractElement(value, i) : CreateExtractValue(value, i)));
  return components;
}

Value* WideBuilder::put_together(Type* type, ArrayRef<Value*> components) {
  if (!is_composite(type)) return components.front();
  Value* value = PoisonValue::get(type);
  for (unsigned i = 0; i < member_count(type); ++i) {
    Value* member = put_together(member_type(type, i), components);
    components = components.drop_front(components_of(member->getType()).size());
    value = type->isVectorTy() ? CreateInsertElement(value, member, i) : CreateInsertValue(value, member, i);
  }
  return value;
}

Wide WideBuilder::repack(const Wide& value, Type* element) {
  if (value.front()->getType()->getScalarType() == element) return value;
  const unsigned from = value.front()->getType()->getScalarSizeInBits(), to = element->getScalarSizeInBits();
  const unsigned piece = std::gcd(from, to);
  Wide pieces;
  for (Value* component : value) {
    Value* integer = CreateBitCast(component, widen(getIntNTy(from)));
    for (unsigned shift = 0; shift < from; shift += piece)
      pieces.push_back(CreateTrunc(shift ? CreateLShr(integer, shift) : integer, widen(getIntNTy(piece))));
  }
  Wide result;
  for (auto* next = pieces.begin(); next != pieces.end();) {
    // An undefined component, such as a 3-vector's fourth, must not spoil its neighbours in the word.
    const auto extend = [&] { return CreateZExt(piece < to ? CreateFreeze(*next++) : *next++, widen(getIntNTy(to))); };
    Value* integer = extend();
    for (unsigned shift = piece; shift < to; shift += piece) integer = CreateOr(integer, CreateShl(extend(), shift));
    result.push_back(CreateBitCast(integer, widen(element)));
  }
  return result;
}

AllocaInst* WideBuilder::variable(Type* type) {
  const Align alignment = std::min(layout().getPrefTypeAlign(type), Align(target_.register_bytes));
  return new AllocaInst(type, 0, nullptr, alignment, "", function_.getEntryBlock().begin());
}

BasicBlock* WideBuilder::new_block(const Twine& name) {
  return BasicBlock::Create(getContext(), name, &function_, GetInsertBlock()->getNextNode());
}

Wide WideBuilder::branch(Value* condition, function_ref<Wide()> usual, function_ref<Wide()> otherwise) {
  BasicBlock *joined = new_block("joined"), *unusual_block = new_block("unusual"), *usual_block = new_block("usual");
  CreateCondBr(condition, usual_block, unusual_block, MDBuilder(getContext()).createBranchWeights(15, 1));
  const auto emit = [&](BasicBlock*& block, function_ref<Wide()> body) {
    SetInsertPoint(block);
    Wide result = body();
    block = GetInsertBlock();
    CreateBr(joined);
    return result;
  };
  const Wide first = emit(usual_block, usual), second = emit(unusual_block, otherwise);
  SetInsertPoint(joined);
  Wide result;
  for (const auto [a, b] : zip_equal(first, second)) {
    PHINode* phi = CreatePHI(a->getType(), 2);
    phi->addIncoming(a, usual_block);
    phi->addIncoming(b, unusual_block);
    result.push_back(phi);
  }
  return result;
}

Wide WideBuilder::if_all_active(function_ref<Wide()> unmasked, function_ref<Wide()> masked) {
  if (is_masked() && function_.hasFnAttribute(annotation::kSeldomFull)) return masked();
  return is_masked() ? branch(all(mask_), unmasked, masked) : unmasked();
}

/// Vectors of i1 or i24 are packed in memory, so their lanes have no addresses.
Type* WideBuilder::addressable(Type* scalar) {
  return scalar->isIntegerTy() ? getIntNTy(PowerOf2Ceil(std::max(8U, scalar->getIntegerBitWidth()))) : scalar;
}

Wide WideBuilder::loop_over_lanes(ArrayRef<Value*> inputs, Type* result, LaneBody body) {
  SmallVector<AllocaInst*, 4> input_slots, result_slots;
  const auto open_slot = [&](Type* scalar) {
    AllocaInst* slot = variable(widen(addressable(scalar)));
    CreateLifetimeStart(slot);
    return slot;
  };
  for (Value* input : inputs) {
    AllocaInst* slot = input_slots.emplace_back(open_slot(input->getType()->getScalarType()));
    CreateAlignedStore(CreateZExt(input, slot->getAllocatedType()), slot, slot->getAlign());
  }
  const SmallVector<Type*, 4> result_types = components_of(result);
  for (Type* type : result_types) result_slots.push_back(open_slot(type));

  Value* active = mask_word();
  BasicBlock *before = GetInsertBlock(), *after = new_block("lanes.done"), *loop = new_block("lane");
  CreateBr(loop);
  SetInsertPoint(loop);
  PHINode* remaining = CreatePHI(active->getType(), 2);
  Value* lane = CreateTrunc(CreateBinaryIntrinsic(Intrinsic::cttz, remaining, getTrue()), getInt64Ty());
  const auto element = [&](AllocaInst* slot) {
    return CreateGEP(slot->getAllocatedType()->getScalarType(), slot, lane);
  };
  SmallVector<Value*, 4> scalars;
  for (const auto [input, slot] : zip_equal(inputs, input_slots)) {
    Value* stored = CreateLoad(slot->getAllocatedType()->getScalarType(), element(slot));
    scalars.push_back(CreateTrunc(stored, input->getType()->getScalarType()));
  }
  Value* lane_result = body(scalars);
  if (!result_slots.empty()) {
    for (const auto [component, slot] : zip_equal(take_apart(lane_result), result_slots))
      CreateStore(CreateZExt(component, slot->getAllocatedType()->getScalarType()), element(slot));
  }
  Value* rest = CreateAnd(remaining, CreateSub(remaining, ConstantInt::get(active->getType(), 1)));
  remaining->addIncoming(active, before);
  remaining->addIncoming(rest, GetInsertBlock());
  CreateCondBr(CreateIsNotNull(rest), loop, after);

  SetInsertPoint(after);
  Wide wide;
  for (const auto [type, slot] : zip_equal(result_types, result_slots))
    wide.push_back(CreateTrunc(CreateAlignedLoad(slot->getAllocatedType(), slot, slot->getAlign()), widen(type)));
  for (AllocaInst* slot : concat<AllocaInst*>(input_slots, result_slots)) CreateLifetimeEnd(slot);
  return wide;
}

Wide WideBuilder::unroll_over_lanes(ArrayRef<Value*> inputs, Type* result, LaneBody body) {
  Wide wide;
  for (Type* type : components_of(result)) wide.push_back(PoisonValue::get(widen(type)));
  for (unsigned lane = 0; lane < width_; ++lane) {
    SmallVector<Value*, 4> scalars;
    for (Value* input : inputs) scalars.push_back(CreateExtractElement(input, lane));
    Value* lane_result = body(scalars);
    if (wide.empty()) continue;
    for (auto [vector, component] : zip_equal(wide, take_apart(lane_result)))
      vector = CreateInsertElement(vector, component, lane);
  }
  return wide;
}

}  // namespace claro::compiler
