#include "compiler/cpu/checks/unwritten_bits.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace claro::compiler {
namespace {

using namespace llvm;
namespace pattern = PatternMatch;

Type* bits_type(Type* type) {
  return type->getWithNewType(Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()));
}

/// Whether the user moves the operand's bits, or joins them with others at the same positions.
bool carries_bits(const Use& operand) {
  auto& user = *cast<Instruction>(operand.getUser());
  if (!user.getType()->isIntOrIntVectorTy() && !user.getType()->isFPOrFPVectorTy()) return false;
  if (user.isBitwiseLogicOp() || isa<PHINode, TruncInst, ZExtInst, SExtInst, BitCastInst, FreezeInst>(user))
    return true;
  const unsigned number = operand.getOperandNo();
  if (isa<SelectInst>(user)) return number != 0;
  if (const auto* call = dyn_cast<IntrinsicInst>(&user))
    return number < 2 && is_contained({Intrinsic::fshl, Intrinsic::fshr}, call->getIntrinsicID());
  if (isa<InsertElementInst, ShuffleVectorInst>(user)) return number < 2;
  const bool divides = user.getOpcode() == Instruction::UDiv || user.getOpcode() == Instruction::URem;
  return number == 0 && (user.isShift() || isa<ExtractElementInst>(user) ||
                         (divides && pattern::match(user.getOperand(1), pattern::m_Power2())));
}

/// Whether it clears part of a word, and something else may then be put there.
bool makes_room(Instruction& instruction) {
  const auto is_or = [](User* user) { return cast<Instruction>(user)->getOpcode() == Instruction::Or; };
  if (instruction.isLogicalShift())
    return isa<PHINode>(instruction.getOperand(0)) && any_of(instruction.users(), is_or);
  const auto is_truth = [&](Value* operand) { return is_mask(operand, instruction.getDataLayout()); };
  return instruction.getOpcode() == Instruction::And &&
         any_of(instruction.users(), [&](User* user) { return is_or(user) || isa<PHINode>(user); }) &&
         none_of(instruction.operand_values(), is_truth);
}

}  // namespace

void UnwrittenBits::choose_among(const SetVector<Value*>& values) {
  for (Value* value : values)
    if (makes_room(*cast<Instruction>(value))) followed_.insert(value);
  for (size_t next = 0; next < followed_.size(); ++next)
    for (const Use& use : followed_[next]->uses())
      if (values.contains(use.getUser()) && carries_bits(use)) followed_.insert(use.getUser());
}

void UnwrittenBits::refine(Instruction& instruction) {
  if (!followed_.contains(&instruction)) return;
  if (isa<PHINode>(instruction)) {
    bits_[&instruction] = builder_.CreatePHI(bits_type(instruction.getType()), 2);
    return;
  }
  Value* bits = builder_.CreateFreeze(derive(instruction));
  bits_[&instruction] = bits;
  flow_.set(&instruction, keep_where(builder_.CreateIsNotNull(bits), flow_.of(&instruction)));
}

void UnwrittenBits::complete_phis() {
  for (Value* each : followed_) {
    auto* phi = dyn_cast<PHINode>(each);
    if (!phi) continue;
    auto& merged = *cast<PHINode>(bits_.lookup(phi));
    for (const auto [value, block] : zip_equal(phi->incoming_values(), phi->blocks())) {
      builder_.SetInsertPoint(block->getTerminator());
      const int earlier = merged.getBasicBlockIndex(block);
      merged.addIncoming(earlier < 0 ? bits_of(value) : merged.getIncomingValue(earlier), block);
    }
  }
}

SmallVector<Value*> UnwrittenBits::sources_of(Value* value) const {
  if (!followed_.contains(value)) return {};
  SetVector<Value*> sources;
  sources.insert(value);
  for (size_t next = 0; next < sources.size(); ++next)
    if (auto* instruction = dyn_cast<Instruction>(sources[next]))
      sources.insert_range(make_filter_range(instruction->operands(), carries_bits));
  return SmallVector<Value*>(sources.getArrayRef());
}

Origins UnwrittenBits::unless_partly_written(Value* value, uint32_t least, uint32_t most) {
  Origins origins = flow_.of(value);
  Value* bits = bits_.lookup(value);
  if (!bits) return origins;
  const Origins whole = keep_where(builder_.CreateIsNull(builder_.CreateNot(bits)), origins);
  for (const auto [origin, if_whole] : zip_equal(origins, whole)) {
    Value* above = builder_.CreateSub(origin, builder_.getInt32(least));
    origin = builder_.CreateSelect(builder_.CreateICmpULE(above, builder_.getInt32(most - least)), if_whole, origin);
  }
  return origins;
}

Value* UnwrittenBits::bits_of(Value* value) {
  Value* known = bits_.lookup(value);
  return known ? known : all_or_none(flow_.of(value), bits_type(value->getType()));
}

Value* UnwrittenBits::all_or_none(const Origins& origins, Type* type) {
  const auto filled = [&](Value* origin) {
    return builder_.CreateSExt(builder_.CreateIsNotNull(origin), type->getScalarType());
  };
  if (!type->isVectorTy()) return filled(origins[0]);
  Value* bits = Constant::getNullValue(type);
  for (const auto [index, origin] : enumerate(origins))
    if (!is_written(origin)) bits = builder_.CreateInsertElement(bits, filled(origin), index);
  return bits;
}

Value* UnwrittenBits::derive(Instruction& instruction) {
  Type* type = bits_type(instruction.getType());
  if (instruction.isBitwiseLogicOp()) {
    Value *left = instruction.getOperand(0), *right = instruction.getOperand(1);
    Value *of_left = bits_of(left), *of_right = bits_of(right);
    if (instruction.getOpcode() == Instruction::Xor) return builder_.CreateOr(of_left, of_right);
    // A written 0 settles an `and` alone, and a written 1 an `or`.
    const auto leaves_open = [&](Value* operand, Value* bits) {
      return builder_.CreateOr(instruction.getOpcode() == Instruction::Or ? builder_.CreateNot(operand) : operand,
                               bits);
    };
    Value* from_left = builder_.CreateAnd(of_left, leaves_open(right, of_right));
    return builder_.CreateOr(builder_.CreateAnd(of_right, leaves_open(left, of_left)), from_left);
  }
  // Any other does the same to the bits, and spoils them all if what steers it is unwritten.
  Instruction* same = instruction.clone();
  same->mutateType(type);
  same->dropPoisonGeneratingAnnotations();
  same->dropUnknownNonDebugMetadata();
  same->clearSubclassOptionalData();
  Value* spoiled = Constant::getNullValue(type);
  for (Use& operand : instruction.operands()) {
    if (carries_bits(operand))
      same->setOperand(operand.getOperandNo(), bits_of(operand));
    else
      spoiled = builder_.CreateOr(all_or_none(flow_.spread(operand, component_count(type)), type), spoiled);
  }
  return builder_.CreateOr(builder_.Insert(same), spoiled);
}

Origins UnwrittenBits::keep_where(Value* condition, Origins origins) {
  for (const auto [index, origin] : enumerate(origins))
    if (!is_written(origin))
      origin = builder_.CreateSelect(component(builder_, condition, index), origin, builder_.getInt32(0));
  return origins;
}

}  // namespace claro::compiler
