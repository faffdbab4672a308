#include "compiler/vectorizer/steady.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;
using ShapeOf = function_ref<Shape(const Value*)>;

bool decides_branch(const Value& condition, unsigned depth = 6) {
  return any_of(condition.users(), [&](const User* user) {
    return isa<BranchInst>(user) ||
           (depth > 0 && user->getType()->isIntegerTy(1) && !isa<PHINode>(user) && decides_branch(*user, depth - 1));
  });
}

/// As in `x == 0 ? n - 1 : x - 1`.
bool decides_index(const Value& condition) {
  constexpr size_t kMostValues = 32;
  SmallSetVector<const Value*, 16> indices;
  for (const User* user : condition.users())
    if (isa<SelectInst, CastInst>(user)) indices.insert(user);
  for (size_t next = 0; next < std::min(indices.size(), kMostValues); ++next) {
    if (isa<GetElementPtrInst>(indices[next])) return true;
    if (!indices[next]->getType()->isIntegerTy()) continue;
    for (const User* user : indices[next]->users())
      if (isa<BinaryOperator, CastInst, SelectInst, GetElementPtrInst>(user)) indices.insert(user);
  }
  return false;
}

/// How far the last lane is from the first, if the lanes between them are in order unless that one has wrapped; or 0.
uint64_t span_of(const Value& value, unsigned width, ShapeOf shape_of) {
  const Value* narrow = isa<SExtInst, ZExtInst>(value) ? cast<User>(value).getOperand(0) : &value;
  const Shape shape = shape_of(narrow);
  const uint64_t span = SaturatingMultiply<uint64_t>(AbsoluteValue(shape.stride), width - 1);
  return shape.is_exact() && isUIntN(narrow->getType()->getIntegerBitWidth() - 1, span) ? span : 0;
}

class Test {
 public:
  Test(Function& test, const ShapeAnalysis& shapes)
      : test_(test), shapes_(shapes), builder_(BasicBlock::Create(test.getContext(), "", &test)) {}

  void run() {
    for (const Instruction* assumed : shapes_.assumed()) {
      if (const auto* comparison = dyn_cast<ICmpInst>(assumed))
        test_comparison(*comparison);
      else if (isa<SelectInst>(assumed))
        require(builder_.CreateNot(in_lane(assumed->getOperand(0), 0)));
      else
        test_division(*assumed);
    }
    builder_.CreateRet(builder_.CreateFreeze(holds_));
  }

 private:
  void require(Value* condition) { holds_ = builder_.CreateAnd(condition, holds_); }
  [[nodiscard]] unsigned last() const { return shapes_.width() - 1; }

  Value* in_lane(Value* value, unsigned lane) {
    if (isa<Constant>(value)) return value;
    if (Value* same = steady_stand_in(*value, shapes_)) return in_lane(same, lane);
    if (shapes_.of(value).is_uniform()) lane = 0;
    if (Value* known = copies_.lookup({value, lane})) return known;
    Value* copy = nullptr;
    if (const auto* parameter = dyn_cast<Argument>(value)) {
      copy = test_.getArg(parameter->getArgNo());
      if (lane > 0) copy = builder_.CreateAdd(copy, ConstantInt::get(copy->getType(), lane));
    } else {
      copy = compute(cast<Instruction>(*value), lane);
    }
    return copies_[{value, lane}] = copy;
  }

  /// The program may get to it only under a condition, on which its flags and its divisor then rely.
  Value* compute(const Instruction& instruction, unsigned lane) {
    Instruction* copy = instruction.clone();
    for (Use& operand : copy->operands()) operand = in_lane(operand, lane);
    if (const auto* disjoint = dyn_cast<PossiblyDisjointInst>(copy); disjoint && disjoint->isDisjoint()) {
      Value* sum = builder_.CreateAdd(copy->getOperand(0), copy->getOperand(1));
      copy->deleteValue();
      return sum;
    }
    if (copy->isIntDivRem()) copy->setOperand(1, positive(copy->getOperand(1)));
    copy->dropUBImplyingAttrsAndMetadata();
    copy->dropPoisonGeneratingAnnotations();
    return builder_.Insert(copy);
  }

  Value* positive(Value* divisor) {
    Value *frozen = builder_.CreateFreeze(divisor), *one = ConstantInt::get(divisor->getType(), 1);
    require(builder_.CreateICmpSGE(frozen, one));
    return builder_.CreateBinaryIntrinsic(Intrinsic::smax, frozen, one);
  }

  struct Stretch {
    Value* low;
    ConstantInt* span;
  };

  /// The lanes have the values from `low` on, in order.
  Stretch stretch_of(Value* strided, bool is_signed) {
    const Shape shape = shapes_.of(strided);
    const unsigned bits = strided->getType()->getIntegerBitWidth(), lowest = shape.stride < 0 ? last() : 0;
    const Stretch stretch{in_lane(strided, lowest), builder_.getIntN(bits, AbsoluteValue(shape.stride) * last())};
    const APInt most =
        (is_signed ? APInt::getSignedMaxValue(bits) : APInt::getMaxValue(bits)) - stretch.span->getValue();
    require(builder_.CreateICmp(is_signed ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, stretch.low, builder_.getInt(most)));
    if (!shape.is_exact())
      require(builder_.CreateICmpEQ(builder_.CreateSub(in_lane(strided, last() - lowest), stretch.low), stretch.span));
    return stretch;
  }

  void test_comparison(const ICmpInst& comparison) {
    const bool is_swapped = shapes_.of(comparison.getOperand(0)).is_uniform();
    const auto [low, span] = stretch_of(comparison.getOperand(is_swapped), !comparison.isUnsigned());
    const auto predicate = is_swapped ? comparison.getSwappedPredicate() : comparison.getPredicate();
    // The outcome changes after this value, which must not be that of any lane but the last.
    Value* edge = in_lane(comparison.getOperand(!is_swapped), 0);
    if (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate))
      edge = builder_.CreateSub(edge, ConstantInt::get(edge->getType(), 1));
    require(builder_.CreateICmp(comparison.isEquality() ? CmpInst::ICMP_UGT : CmpInst::ICMP_UGE,
                                builder_.CreateSub(edge, low), span));
  }

  void test_division(const Instruction& division) {
    const auto [low, span] = stretch_of(division.getOperand(0), /*is_signed=*/true);
    Value* divisor = positive(in_lane(division.getOperand(1), 0));
    require(builder_.CreateIsNotNeg(low));
    // The lanes fit into what is left before the next multiple.
    require(builder_.CreateICmpULT(span, builder_.CreateSub(divisor, builder_.CreateURem(low, divisor))));
  }

  Function& test_;
  const ShapeAnalysis& shapes_;
  IRBuilder<> builder_;
  Value* holds_ = builder_.getTrue();
  DenseMap<std::pair<Value*, unsigned>, Value*> copies_;
};

}  // namespace

bool is_testable(const Instruction& instruction) {
  return instruction.getType()->isIntegerTy() && instruction.getNumOperands() > 0 &&
         instruction.getOperand(0)->getType()->isIntegerTy() &&
         instruction.getOperand(0)->getType()->getIntegerBitWidth() <= 64 &&
         instruction.getType()->getIntegerBitWidth() <= 64 &&
         isa<BinaryOperator, CastInst, ICmpInst, SelectInst, FreezeInst, MinMaxIntrinsic>(instruction);
}

std::optional<Shape> steady_shape(const Instruction& instruction, unsigned width, ShapeOf shape_of) {
  const auto span_beside_uniform = [&](unsigned index) {
    return shape_of(instruction.getOperand(1 - index)).is_uniform()
               ? span_of(*instruction.getOperand(index), width, shape_of)
               : 0;
  };
  if (isa<ICmpInst>(instruction) && (span_beside_uniform(0) > 0 || span_beside_uniform(1) > 0) &&
      (decides_branch(instruction) || decides_index(instruction)))
    return Shape::uniform();
  // The guard of a signed division negates the dividend if the divisor is -1.
  if (isa<SelectInst>(instruction) && shape_of(instruction.getOperand(0)).is_uniform()) {
    const Shape negated = shape_of(instruction.getOperand(1)), dividend = shape_of(instruction.getOperand(2));
    if (negated.is_exact() && dividend.is_exact() && static_cast<uint64_t>(negated.stride) + dividend.stride == 0 &&
        all_of(instruction.users(), [](const User* user) { return match(user, m_SDiv(m_Value(), m_Value())); }))
      return dividend;
  }
  if (!instruction.isIntDivRem() || span_beside_uniform(0) == 0) return std::nullopt;
  constexpr uint64_t kFewestVectors = 4;  // in a row, or too many would span two rows
  if (const auto* row = dyn_cast<ConstantInt>(instruction.getOperand(1));
      row && row->getZExtValue() / kFewestVectors < span_beside_uniform(0))
    return std::nullopt;
  const bool is_quotient = is_contained({Instruction::UDiv, Instruction::SDiv}, instruction.getOpcode());
  return Shape{Shape::Kind::strided, is_quotient ? 0 : shape_of(instruction.getOperand(0)).stride, Shape::kAllBits};
}

const Value* steady_choice(const Instruction& instruction, ArrayRef<const Instruction*> assumed, ShapeOf shape_of) {
  const auto* condition = isa<SelectInst>(instruction) ? dyn_cast<ICmpInst>(instruction.getOperand(0)) : nullptr;
  if (!condition || !condition->isEquality() || !is_contained(assumed, condition) ||
      !all_of(instruction.operand_values(), [&](const Value* each) { return shape_of(each).has_base(); }))
    return nullptr;
  return instruction.getOperand(condition->getPredicate() == CmpInst::ICMP_NE ? 1 : 2);
}

Value* steady_stand_in(Value& value, const ShapeAnalysis& shapes) {
  auto* select = dyn_cast<SelectInst>(&value);
  return select && is_contained(shapes.assumed(), select) ? select->getFalseValue() : nullptr;
}

Function* make_steadiness_test(Function& scalar, const ShapeAnalysis& shapes) {
  auto* type = FunctionType::get(Type::getInt1Ty(scalar.getContext()), scalar.getFunctionType()->params(), false);
  Function* test = Function::Create(type, Function::InternalLinkage, scalar.getName() + ".test", scalar.getParent());
  Test(*test, shapes).run();
  return test;
}

}  // namespace claro::compiler
