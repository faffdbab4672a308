#include "compiler/cpu/clipping.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include <llvm/ADT/SmallPtrSet.h>
#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/steady.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;
using Kind = Role::Kind;

bool has_effects(const BasicBlock& block) {
  return any_of(block, [](const Instruction& each) { return each.mayHaveSideEffects(); });
}

bool only_returns(const BasicBlock* block) {
  SmallPtrSet<const BasicBlock*, 8> seen;
  for (; block && seen.insert(block).second && !has_effects(*block); block = block->getSingleSuccessor())
    if (isa<ReturnInst>(block->getTerminator())) return true;
  return false;
}

class Clip {
 public:
  Clip(Function& clip, Value* length, bool knows_row)
      : clip_(clip),
        knows_row_(knows_row),
        builder_(BasicBlock::Create(clip.getContext(), "", &clip)),
        length_(length),
        end_(length_) {}

  /// Work-items for which `condition` is not `outcome` do nothing.
  void require(Value* condition, bool outcome, unsigned depth = 0) {
    constexpr unsigned kDeepest = 6;
    Value *a = nullptr, *b = nullptr;
    if (outcome ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
                : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
      if (depth == kDeepest) return;
      require(a, outcome, depth + 1);
      require(b, outcome, depth + 1);
      return;
    }
    const auto* comparison = dyn_cast<ICmpInst>(condition);
    if (!comparison || !is_testable(*comparison)) return;
    std::optional<Line> left = line_of(comparison->getOperand(0)), right = line_of(comparison->getOperand(1));
    if (!left || !right) return;
    const auto predicate = outcome ? comparison->getPredicate() : comparison->getInversePredicate();
    if (left->slope == 0 && right->slope == 0)
      end_ =
          builder_.CreateSelect(builder_.CreateICmp(predicate, left->first, right->first), end_, builder_.getInt32(0));
    else if (!ICmpInst::isEquality(predicate))
      require_order(predicate, *left, *right);
  }

  /// Returns whether it clips anything.
  bool finish() {
    builder_.CreateAggregateRet(std::array{begin_, end_}.data(), 2);
    return end_ != length_ || !isa<Constant>(begin_);
  }

 private:
  /// The work-item at x has first + slope * x in the value's type, if `holds`.
  struct Line {
    Value* first;
    int slope;  ///< -1, 0 or 1
    Value* holds;
  };

  void require_order(CmpInst::Predicate predicate, Line left, Line right) {
    if (ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate)) std::swap(left, right);
    const int slope = right.slope - left.slope;
    if (std::abs(slope) != 1) return;
    Type* exact = builder_.getIntNTy(left.first->getType()->getIntegerBitWidth() > 32 ? 128 : 64);
    left = extended(left, exact, ICmpInst::isSigned(predicate));
    right = extended(right, exact, ICmpInst::isSigned(predicate));
    // The guard lets x through where room + slope * x > 0.
    Value* room = builder_.CreateAdd(builder_.CreateSub(right.first, left.first),
                                     ConstantInt::get(exact, CmpInst::isNonStrictPredicate(predicate)));
    Value* edge = slope < 0 ? room : builder_.CreateSub(ConstantInt::get(exact, 1), room);
    edge = builder_.CreateBinaryIntrinsic(Intrinsic::smax, edge, ConstantInt::get(exact, 0));
    edge = builder_.CreateBinaryIntrinsic(Intrinsic::smin, edge, builder_.CreateZExt(length_, exact));
    Value*& limit = slope < 0 ? end_ : begin_;
    Value* tighter = builder_.CreateBinaryIntrinsic(slope < 0 ? Intrinsic::umin : Intrinsic::umax, limit,
                                                    builder_.CreateTrunc(edge, builder_.getInt32Ty()));
    limit = builder_.CreateSelect(builder_.CreateAnd(left.holds, right.holds), tighter, limit);
  }

  /// It stays a line if it does not wrap within the row. `type` has at least 32 bits.
  Line extended(const Line& line, Type* type, bool is_signed) {
    Value* first = builder_.CreateIntCast(line.first, type, is_signed);
    if (line.slope == 0) return {first, 0, line.holds};
    const auto last_from = [&](Value* start) {
      Value* steps = builder_.CreateZExtOrTrunc(builder_.CreateSub(length_, builder_.getInt32(1)), start->getType());
      return line.slope > 0 ? builder_.CreateAdd(start, steps) : builder_.CreateSub(start, steps);
    };
    Value* last = builder_.CreateIntCast(last_from(line.first), type, is_signed);
    return {first, line.slope, builder_.CreateAnd(builder_.CreateICmpEQ(last, last_from(first)), line.holds)};
  }

  std::optional<Line> line_of(Value* value, unsigned depth = 0) {
    constexpr unsigned kDeepest = 12;
    if (isa<ConstantInt>(value)) return Line{value, 0, builder_.getTrue()};
    if (const auto* parameter = dyn_cast<Argument>(value)) return line_of(*parameter);
    if (const auto known = lines_.find(value); known != lines_.end()) return known->second;
    const auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !is_testable(*instruction) || instruction->isIntDivRem() || depth == kDeepest) return {};
    SmallVector<Line, 3> operands;
    for (Value* operand : isa<CallInst>(value) ? cast<CallInst>(value)->args() : cast<User>(value)->operands()) {
      const std::optional<Line> line = line_of(operand, depth + 1);
      if (!line) return lines_[value] = std::nullopt;
      operands.push_back(*line);
    }
    return lines_[value] = combine(*instruction, operands);
  }

  std::optional<Line> line_of(const Argument& parameter) {
    const Role role = Role::of(parameter);
    const bool is_id = role.kind == Kind::local_id;
    if (role.kind == Kind::lane || role.kind == Kind::sub_group_id || (is_id && role.index == 1 && !knows_row_))
      return {};
    return Line{clip_.getArg(parameter.getArgNo()), is_id && role.index == 0, builder_.getTrue()};
  }

  std::optional<Line> combine(const Instruction& instruction, ArrayRef<Line> operands) {
    if (all_of(operands, [](const Line& each) { return each.slope == 0; })) {
      // The program may get to it only under a condition, on which its flags then rely.
      Instruction* copy = builder_.Insert(instruction.clone());
      copy->dropUBImplyingAttrsAndMetadata();
      copy->dropPoisonGeneratingAnnotations();
      copy->setDebugLoc({});
      for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand.first);
      return Line{builder_.CreateFreeze(copy), 0, builder_.getTrue()};
    }
    const Line& a = operands.front();
    if (isa<TruncInst>(instruction))
      return Line{builder_.CreateTrunc(a.first, instruction.getType()), a.slope, a.holds};
    if (isa<SExtInst, ZExtInst>(instruction) && instruction.getType()->getIntegerBitWidth() >= 32)
      return extended(a, instruction.getType(), isa<SExtInst>(instruction));
    const bool subtracts = instruction.getOpcode() == Instruction::Sub;
    if ((!subtracts && !match(&instruction, m_AddLike(m_Value(), m_Value()))) ||
        (a.slope != 0 && operands[1].slope != 0))
      return {};
    const Line& b = operands[1];
    return Line{subtracts ? builder_.CreateSub(a.first, b.first) : builder_.CreateAdd(a.first, b.first),
                subtracts ? a.slope - b.slope : a.slope + b.slope, builder_.CreateAnd(a.holds, b.holds)};
  }

  Function& clip_;
  bool knows_row_;
  IRBuilder<> builder_;
  Value *length_, *begin_ = builder_.getInt32(0), *end_;
  DenseMap<const Value*, std::optional<Line>> lines_;
};

}  // namespace

Function* make_row_clip(Function& region, bool knows_row) {
  Type* word = Type::getInt32Ty(region.getContext());
  Function* function =
      Function::Create(FunctionType::get(StructType::get(word, word), region.getFunctionType()->params(), false),
                       Function::InternalLinkage, region.getName() + ".clip", region.getParent());
  const Argument* length = parameter_for(region, {Kind::local_size});
  Clip clip(*function, function->getArg(length->getArgNo()), knows_row);
  for (const BasicBlock* block = &region.getEntryBlock(); block && !has_effects(*block);) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    if (!branch) break;
    const bool outcome = branch->isUnconditional() || !only_returns(branch->getSuccessor(0));
    if (branch->isConditional()) {
      if (!only_returns(branch->getSuccessor(outcome))) break;
      clip.require(branch->getCondition(), outcome);
    }
    const BasicBlock* next = branch->getSuccessor(!outcome);
    block = next->getSinglePredecessor() ? next : nullptr;
  }
  if (clip.finish()) return function;
  function->eraseFromParent();
  return nullptr;
}

}  // namespace claro::compiler
