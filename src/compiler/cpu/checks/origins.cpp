#include "compiler/cpu/checks/origins.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

Value* least(IRBuilder<>& builder, Value* a, Value* b) {
  if (a == b || is_written(a)) return a;
  return is_written(b) ? b : builder.CreateBinaryIntrinsic(Intrinsic::umin, a, b);
}

}  // namespace

bool is_mask(Value* value, const DataLayout& layout) {
  const auto* extension = dyn_cast<ZExtInst>(value);
  if (extension && extension->getSrcTy()->isIntOrIntVectorTy(1)) return true;
  return ComputeNumSignBits(value, layout) == value->getType()->getScalarSizeInBits();
}

Value* component(IRBuilder<>& builder, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index) : value;
}

unsigned component_count(const Type* type) {
  const auto* vector = dyn_cast<FixedVectorType>(type);
  return vector ? vector->getNumElements() : 1;
}

bool is_written(const Value* origin) { return isa<Constant>(origin) && cast<Constant>(origin)->isNullValue(); }

Origins regroup(IRBuilder<>& builder, const Origins& origins, unsigned count) {
  Origins result;
  for (size_t index = 0; index < count; ++index) {
    const size_t first = index * origins.size() / count, end = divideCeil((index + 1) * origins.size(), count);
    result.push_back(origins[first]);
    for (size_t part = first + 1; part < end; ++part) result.back() = least(builder, result.back(), origins[part]);
  }
  return result;
}

bool OriginFlow::passes_through(const Use& operand) {
  const auto& user = *cast<Instruction>(operand.getUser());
  if (user.getType()->isVoidTy() || isa<InsertValueInst, AllocaInst>(user) || user.isAtomic()) return false;
  if (isa<LoadInst>(user)) return points_into(*operand, abi::AddressSpace::constant);  // a built-in's table
  const auto* call = dyn_cast<CallInst>(&user);
  if (!call || isa<IntrinsicInst>(call)) return true;
  if (calls_primitive(user, abi::primitive::kShuffle)) return operand.getOperandNo() == 0;
  return !callee_in(user) && !call->getCalledFunction()->isDeclaration();
}

Origins OriginFlow::of(const Value* value) const {
  const auto found = known_.find(value);
  return found != known_.end() ? found->second : Origins(component_count(value->getType()), builder_.getInt32(0));
}

Value* OriginFlow::worst(const Origins& origins) {
  Value* result = builder_.getInt32(0);
  for (Value* origin : origins) result = either(result, origin);
  return result;
}

Value* OriginFlow::either(Value* a, Value* b) {
  constexpr size_t kMostSources = 64;
  if (is_written(a) || is_written(b)) return is_written(a) ? b : a;
  const auto sources_of = [&](Value* origin) { return sources_.lookup_or(origin, SmallVector<Value*, 4>{origin}); };
  const SmallVector<Value*, 4> left = sources_of(a), right = sources_of(b);
  SmallVector<Value*, 4> all;
  std::ranges::set_union(left, right, std::back_inserter(all));
  if (all.size() == left.size()) return a;
  if (all.size() == right.size()) return b;
  Value* result = builder_.CreateBinaryIntrinsic(Intrinsic::umax, a, b);
  if (all.size() <= kMostSources && isa<Instruction>(result)) sources_[result] = std::move(all);
  return result;
}

Value* OriginFlow::choose(Value* condition, Value* a, Value* b) {
  return a == b ? a : builder_.CreateSelect(builder_.CreateFreeze(condition), a, b);
}

Origins OriginFlow::spread(const Value* value, unsigned count) {
  const Origins origins = of(value);
  return origins.size() == count ? origins : Origins(count, worst(origins));
}

void OriginFlow::derive(Instruction& instruction) {
  builder_.SetInsertPoint(&instruction);
  const unsigned count = component_count(instruction.getType());
  Origins origins;
  if (auto* phi = dyn_cast<PHINode>(&instruction)) {
    phis_.push_back(phi);
    while (origins.size() < count) origins.push_back(builder_.CreatePHI(builder_.getInt32Ty(), 2));
  } else if (auto* select = dyn_cast<SelectInst>(&instruction)) {
    origins = of_select(*select);
  } else if (isa<BitCastInst>(instruction)) {
    origins = regroup(builder_, of(instruction.getOperand(0)), count);
  } else if (isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(instruction)) {
    origins = of_rearrangement(instruction);
  } else if (is_contained({Instruction::And, Instruction::Or, Instruction::Mul}, instruction.getOpcode())) {
    origins = of_logic(cast<BinaryOperator>(instruction));
  } else if (calls_primitive(instruction, abi::primitive::kShuffle)) {
    origins = of_lane(cast<CallInst>(instruction));
  } else {
    origins = of_operands(instruction);
  }
  set(&instruction, std::move(origins));
}

void OriginFlow::complete_phis() {
  for (PHINode* phi : phis_) {
    const Origins own = of(phi);
    for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks()))
      for (const auto [merged, origin] : zip_equal(own, of(value))) cast<PHINode>(merged)->addIncoming(origin, block);
  }
}

Origins OriginFlow::of_operands(Instruction& instruction) {
  Origins origins(component_count(instruction.getType()), builder_.getInt32(0));
  for (const Value* operand : instruction.operands())
    for (const auto [origin, other] : zip_equal(origins, spread(operand, origins.size())))
      origin = either(origin, other);
  return origins;
}

Origins OriginFlow::of_logic(BinaryOperator& operation) {
  const DataLayout& layout = operation.getDataLayout();
  const bool is_or = operation.getOpcode() == Instruction::Or;
  // A written truth value may settle the result alone.
  Origins origins = of_operands(operation);
  for (Value* operand : operation.operands()) {
    if (is_or ? !operand->getType()->isIntOrIntVectorTy(1) : !is_mask(operand, layout)) continue;
    const Origins own = of(operand);
    for (unsigned i = 0; i < origins.size(); ++i) {
      if (origins[i] == own[i]) continue;
      Value* mask = component(builder_, operand, i);
      Value* settles = is_or ? mask : builder_.CreateIsNull(mask);
      origins[i] = choose(builder_.CreateAnd(settles, builder_.CreateIsNull(own[i])), builder_.getInt32(0), origins[i]);
    }
  }
  return origins;
}

Origins OriginFlow::of_select(SelectInst& select) {
  Origins origins = spread(select.getCondition(), component_count(select.getType()));
  const Origins chosen = of(select.getTrueValue()), other = of(select.getFalseValue());
  for (unsigned i = 0; i < origins.size(); ++i)
    origins[i] = either(origins[i], choose(component(builder_, select.getCondition(), i), chosen[i], other[i]));
  return origins;
}

Origins OriginFlow::of_rearrangement(Instruction& instruction) {
  Origins all = of(instruction.getOperand(0)), origins;
  if (const auto* shuffle = dyn_cast<ShuffleVectorInst>(&instruction)) {
    all.append(of(instruction.getOperand(1)));
    for (const int pick : shuffle->getShuffleMask()) origins.push_back(pick < 0 ? builder_.getInt32(0) : all[pick]);
    return origins;
  }
  Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
  const auto if_index_is = [&](uint64_t wanted, Value* then, Value* otherwise) {
    if (const auto* known = dyn_cast<ConstantInt>(index)) return known->equalsInt(wanted) ? then : otherwise;
    return choose(builder_.CreateICmpEQ(index, ConstantInt::get(index->getType(), wanted)), then, otherwise);
  };
  if (isa<ExtractElementInst>(instruction)) {
    origins = {all[0]};
    for (unsigned i = 1; i < all.size(); ++i) origins[0] = if_index_is(i, all[i], origins[0]);
  } else {
    for (unsigned i = 0; i < all.size(); ++i)
      origins.push_back(if_index_is(i, of(instruction.getOperand(1))[0], all[i]));
  }
  for (Value*& origin : origins) origin = either(origin, of(index)[0]);
  return origins;
}

Origins OriginFlow::of_lane(CallInst& shuffle) {
  Instruction* same = builder_.Insert(shuffle.clone());
  same->setOperand(0, of(shuffle.getOperand(0))[0]);
  return {same};
}

}  // namespace claro::compiler
