#include "compiler/vectorizer/instructions.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/VectorTypeUtils.h>

#include <llvm/Transforms/Utils/LowerAtomic.h>
#include "abi/primitives.h"
#include "compiler/vectorizer/arithmetic.h"
#include "compiler/vectorizer/memory_access.h"
#include "compiler/vectorizer/real_atomics.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_hint(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getType()->isVoidTy() && (call->isAssumeLikeIntrinsic() || is_prefetch(*call));
}

Value* emit_copy(Instruction& instruction, WideBuilder& builder, function_ref<Value*(Value*)> operand_for) {
  Instruction* copy = instruction.clone();
  for (Use& operand : copy->operands()) operand = operand_for(operand);
  return builder.Insert(copy, instruction.getName());
}

/// The first component of the member that `indices` select.
unsigned first_component(Type* aggregate, ArrayRef<unsigned> indices) {
  unsigned first = 0;
  for (const unsigned index : indices) {
    for (unsigned i = 0; i < index; ++i) first += components_of(ExtractValueInst::getIndexedType(aggregate, i)).size();
    aggregate = ExtractValueInst::getIndexedType(aggregate, index);
  }
  return first;
}

class VectorForm : public InstVisitor<VectorForm, Wide> {
 public:
  VectorForm(ValueForms& forms, WideBuilder& builder) : forms_(forms), builder_(builder) {}

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is how an InstVisitor dispatches.
  Wide visitInstruction(Instruction& instruction) { return lane_by_lane(instruction); }

  Wide visitUnaryOperator(UnaryOperator& operation) {
    return by_component(operation,
                        [&](ArrayRef<Value*> in) { return builder_.CreateUnOp(operation.getOpcode(), in[0]); });
  }

  Wide visitBinaryOperator(BinaryOperator& operation) {
    const auto opcode = operation.getOpcode();
    return by_component(operation, [&](ArrayRef<Value*> in) {
      return operation.isIntDivRem() ? widen_division(opcode, in[0], in[1], builder_)
                                     : builder_.CreateBinOp(opcode, in[0], in[1]);
    });
  }

  Wide visitICmpInst(ICmpInst& comparison) {
    if (Value* lanes = widen_bounds_check(comparison, forms_, builder_)) return {lanes};
    return visitCmpInst(comparison);
  }

  Wide visitCmpInst(CmpInst& comparison) {
    return by_component(
        comparison, [&](ArrayRef<Value*> in) { return builder_.CreateCmp(comparison.getPredicate(), in[0], in[1]); });
  }

  Wide visitBitCastInst(BitCastInst& cast) {
    return builder_.repack(forms_.wide(cast.getOperand(0)), cast.getType()->getScalarType());
  }

  Wide visitCastInst(CastInst& cast) {
    Type* type = builder_.widen(cast.getType()->getScalarType());
    return by_component(cast, [&](ArrayRef<Value*> in) { return builder_.CreateCast(cast.getOpcode(), in[0], type); });
  }

  Wide visitFreezeInst(FreezeInst& freeze) {
    return by_component(freeze, [&](ArrayRef<Value*> in) { return builder_.CreateFreeze(in[0]); });
  }

  Wide visitSelectInst(SelectInst& select) {
    return by_component(select, [&](ArrayRef<Value*> in) { return builder_.CreateSelect(in[0], in[1], in[2]); });
  }

  Wide visitGetElementPtrInst(GetElementPtrInst& gep) {
    if (gep.getType()->isVectorTy()) return lane_by_lane(gep);
    SmallVector<Value*, 4> indices;
    for (Value* index : gep.indices()) indices.push_back(isa<Constant>(index) ? index : forms_.vector(index));
    return {builder_.CreateGEP(gep.getSourceElementType(), forms_.vector(gep.getPointerOperand()), indices)};
  }

  Wide visitExtractElementInst(ExtractElementInst& extract) {
    const Wide components = forms_.wide(extract.getVectorOperand());
    Value* picked = components.front();
    for (unsigned i = 1; i < components.size(); ++i)
      picked = if_index_is(extract.getIndexOperand(), i, components[i], picked);
    return {picked};
  }

  Wide visitInsertElementInst(InsertElementInst& insert) {
    Wide components = forms_.wide(insert.getOperand(0));
    Value* element = forms_.vector(insert.getOperand(1));
    for (auto [i, component] : enumerate(components))
      component = if_index_is(insert.getOperand(2), i, element, component);
    return components;
  }

  Wide visitShuffleVectorInst(ShuffleVectorInst& shuffle) {
    Wide sources = forms_.wide(shuffle.getOperand(0)), result;
    sources.append(forms_.wide(shuffle.getOperand(1)));
    for (const int pick : shuffle.getShuffleMask())
      result.push_back(pick < 0 ? PoisonValue::get(sources.front()->getType()) : sources[pick]);
    return result;
  }

  Wide visitExtractValueInst(ExtractValueInst& extract) {
    const Wide whole = forms_.wide(extract.getAggregateOperand());
    const unsigned first = first_component(extract.getAggregateOperand()->getType(), extract.getIndices());
    return Wide(ArrayRef(whole).slice(first, components_of(extract.getType()).size()));
  }

  Wide visitInsertValueInst(InsertValueInst& insert) {
    Wide whole = forms_.wide(insert.getAggregateOperand());
    copy(forms_.wide(insert.getInsertedValueOperand()),
         whole.begin() + first_component(insert.getType(), insert.getIndices()));
    return whole;
  }

  Wide visitLoadInst(LoadInst& load) {
    return goes_lane_by_lane(load) ? lane_by_lane(load) : widen_load(load, forms_, builder_);
  }

  Wide visitStoreInst(StoreInst& store) {
    if (goes_lane_by_lane(store)) return lane_by_lane(store);
    widen_store(store, forms_, builder_);
    return {};
  }

  Wide visitAtomicRMWInst(AtomicRMWInst& atomic) {
    if (atomic.isFloatingPointOperation())
      return widen_real_atomic(atomic, forms_, builder_, [&] { return lane_by_lane(atomic); });
    if (std::optional<Wide> combined = combine_atomics(atomic, forms_, builder_)) return *combined;
    if (is_block_of_scratch(atomic)) return update_block(atomic);
    return lane_by_lane(atomic);
  }

  Wide visitIntrinsicInst(IntrinsicInst& call) {
    const Intrinsic::ID id = call.getIntrinsicID();
    if (is_scalar_call(call) || call.getType()->isVectorTy()) return lane_by_lane(call);
    SmallVector<Value*, 4> arguments;
    for (const auto& [index, argument] : enumerate(call.args())) {
      const bool stays_scalar = isVectorIntrinsicWithScalarOpAtArg(id, index, nullptr);
      if (argument->getType()->isVectorTy() || (stays_scalar && !forms_.shape(argument).is_uniform()))
        return lane_by_lane(call);
      arguments.push_back(stays_scalar ? forms_.base(argument) : forms_.vector(argument));
    }
    Type* type = toVectorizedTy(call.getType(), ElementCount::getFixed(builder_.width()));
    CallInst* wide = builder_.CreateIntrinsic(type, id, arguments);
    wide->copyIRFlags(&call);
    if (!type->isStructTy()) return {wide};
    Wide members;
    for (unsigned i = 0; i < type->getStructNumElements(); ++i) members.push_back(builder_.CreateExtractValue(wide, i));
    return members;
  }
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)

 private:
  /// `operation` gets one component of each operand; an operand that has only one, such as a condition, serves all.
  Wide by_component(Instruction& instruction, function_ref<Value*(ArrayRef<Value*>)> operation) {
    SmallVector<Wide, 3> operands;
    for (Value* operand : instruction.operands()) operands.push_back(forms_.wide(operand));
    Wide result;
    for (size_t i = 0; i < operands.back().size(); ++i) {
      SmallVector<Value*, 3> inputs;
      for (const Wide& operand : operands) inputs.push_back(operand[operand.size() == 1 ? 0 : i]);
      auto* made = dyn_cast<Instruction>(result.emplace_back(operation(inputs)));
      if (made && made->getOpcode() == instruction.getOpcode() && !is_contained(inputs, made))
        made->copyIRFlags(&instruction);
    }
    return result;
  }

  Value* if_index_is(Value* index, uint64_t wanted, Value* then, Value* otherwise) {
    if (const auto* constant = dyn_cast<ConstantInt>(index)) return constant->equalsInt(wanted) ? then : otherwise;
    Value* indices = builder_.CreateZExt(forms_.vector(index), builder_.widen(builder_.getInt64Ty()));
    return builder_.CreateSelect(builder_.CreateICmpEQ(indices, ConstantInt::get(indices->getType(), wanted)), then,
                                 otherwise);
  }

  /// No two lanes collide there, and no other thread comes between them.
  bool is_block_of_scratch(AtomicRMWInst& atomic) const {
    const AddressPattern pattern(atomic.getPointerOperand(), forms_.shape(atomic.getPointerOperand()));
    return pattern.scratch && pattern.has_certain_stride() && atomic.getType()->isIntegerTy() &&
           8 * pattern.shape.stride == atomic.getType()->getIntegerBitWidth();
  }

  Wide update_block(AtomicRMWInst& atomic) {
    Value* first = Addresses(atomic.getPointerOperand(), forms_, builder_).first();
    Value* old = builder_.CreateAlignedLoad(builder_.widen(atomic.getType()), first, atomic.getAlign());
    Value* updated = buildAtomicRMWValue(atomic.getOperation(), builder_, old, forms_.vector(atomic.getValOperand()));
    builder_.CreateAlignedStore(builder_.CreateSelect(builder_.mask(), updated, old), first, atomic.getAlign());
    return {old};
  }

  bool goes_lane_by_lane(Instruction& access) const {
    Value* pointer = getLoadStorePointerOperand(&access);
    return choose_access_method(access, {pointer, forms_.shape(pointer)}) == AccessMethod::lane_by_lane;
  }

  /// Right for any instruction.
  Wide lane_by_lane(Instruction& instruction) {
    Value* pointer = isa<AtomicRMWInst>(instruction) ? instruction.getOperand(0) : nullptr;
    std::optional<Addresses> addresses;
    Wide inputs;
    for (Value* operand : instruction.operands()) {
      if (forms_.shape(operand).is_uniform()) continue;
      if (operand == pointer)
        inputs.push_back(addresses.emplace(pointer, forms_, builder_).locators());
      else
        inputs.append(forms_.wide(operand));
    }
    const auto body = [&](ArrayRef<Value*> lane) {
      return emit_copy(instruction, builder_, [&](Value* operand) {
        if (forms_.shape(operand).is_uniform()) return forms_.base(operand);
        if (operand == pointer) return addresses->at(lane.consume_front());
        Value* value = builder_.put_together(operand->getType(), lane);
        lane = lane.drop_front(components_of(operand->getType()).size());
        return value;
      });
    };
    Type* result = instruction.use_empty() ? builder_.getVoidTy() : instruction.getType();
    const auto looped = [&] { return builder_.loop_over_lanes(inputs, result, body); };
    // Only an atomic on scratch memory, which becomes a plain update, is cheap enough for the loop's cost to show.
    if (!addresses || !addresses->scratch) return looped();
    return builder_.if_all_active([&] { return builder_.unroll_over_lanes(inputs, result, body); }, looped);
  }

  ValueForms& forms_;
  WideBuilder& builder_;
};

Value* emit_base(Instruction& instruction, ValueForms& forms, WideBuilder& builder) {
  auto* load = dyn_cast<LoadInst>(&instruction);
  if (load && load->isSimple() && load->getType()->isVectorTy() && load->getType()->getScalarSizeInBits() >= 32) {
    // Its components are usually broadcast, which is free from memory.
    SmallVector<Value*, 4> components;
    for (const auto [i, type] : enumerate(components_of(load->getType()))) {
      Value* address = builder.CreateConstGEP1_64(type, forms.base(load->getPointerOperand()), i);
      components.push_back(builder.CreateAlignedLoad(type, address, commonAlignment(load->getAlign(), 4)));
    }
    return builder.put_together(load->getType(), components);
  }
  const auto base_of = [&](Value* operand) { return forms.base(operand); };
  if (all_of(instruction.operands(), [&](Value* operand) { return forms.shape(operand).is_uniform(); }))
    return emit_copy(instruction, builder, base_of);

  // What the flags promise holds for active lanes only, and the base may belong to an idle one.
  if (auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction); disjoint && disjoint->isDisjoint())
    return builder.CreateAdd(base_of(instruction.getOperand(0)), base_of(instruction.getOperand(1)));
  auto* base = cast<Instruction>(emit_copy(instruction, builder, base_of));
  base->dropPoisonGeneratingAnnotations();
  return base;
}

/// A sub-group is one vector, so its barrier needs no code.
void emit_sub_group_operation(Instruction& call, ValueForms& forms, WideBuilder& builder) {
  if (call.getType()->isVoidTy()) return;
  Value* values = builder.CreateFreeze(forms.vector(call.getOperand(0)));
  const auto from_lane = [&](Value* lane) {
    return builder.CreateExtractElement(values, builder.CreateAnd(lane, builder.width() - 1));
  };
  Value* common = nullptr;
  if (calls_primitive(call, abi::primitive::kBallot)) {
    common = builder.CreateZExt(builder.bits(builder.CreateAnd(values, builder.mask())), call.getType());
  } else if (Value* lane = call.getOperand(1); forms.shape(lane).is_uniform()) {
    common = from_lane(builder.CreateFreeze(forms.base(lane)));
  } else {
    // With constant lanes, this folds to one shuffle.
    forms.set_wide(&call, builder.unroll_over_lanes(builder.CreateFreeze(forms.vector(lane)), call.getType(),
                                                    [&](ArrayRef<Value*> in) { return from_lane(in[0]); }));
    return;
  }
  forms.set_base(&call, common);
}

}  // namespace

bool is_prefetch(const Value& value) {
  const auto* call = dyn_cast<IntrinsicInst>(&value);
  return call && call->getIntrinsicID() == Intrinsic::prefetch;
}

bool is_scalar_call(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call && !is_hint(instruction) && !is_sub_group_operation(instruction) && !callee_in(instruction) &&
         !isTriviallyVectorizable(call->getIntrinsicID());
}

void widen_instruction(Instruction& instruction, ValueForms& forms, WideBuilder& builder) {
  if (is_prefetch(instruction)) return widen_prefetch(cast<IntrinsicInst>(instruction), forms, builder);
  if (is_hint(instruction)) return;
  if (is_sub_group_operation(instruction)) return emit_sub_group_operation(instruction, forms, builder);
  const bool same_for_all =
      isa<StoreInst, FenceInst>(instruction) &&
      all_of(instruction.operands(), [&](Value* operand) { return forms.shape(operand).is_uniform(); });
  if (same_for_all) {
    emit_base(instruction, forms, builder);
    return;
  }
  const Shape shape = instruction.getType()->isVoidTy() ? Shape::varying() : forms.shape(&instruction);
  if (!shape.is_exact()) forms.set_wide(&instruction, VectorForm(forms, builder).visit(instruction));
  if (shape.has_base()) forms.set_base(&instruction, emit_base(instruction, forms, builder));
}

}  // namespace claro::compiler
