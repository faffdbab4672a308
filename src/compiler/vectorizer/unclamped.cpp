#include "compiler/vectorizer/unclamped.h"

#include <llvm/IR/IntrinsicInst.h>

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_linear(const Instruction& instruction) {
  if (const auto* either = dyn_cast<PossiblyDisjointInst>(&instruction)) return either->isDisjoint();
  return isa<GetElementPtrInst, SExtInst, ZExtInst, TruncInst>(instruction) ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul, Instruction::Shl},
                      instruction.getOpcode());
}

class Unclamper {
 public:
  Unclamper(ValueForms& forms, WideBuilder& builder) : forms_(forms), builder_(builder) {}

  std::optional<Unclamped> visit(Value* value, unsigned depth) {
    const Shape shape = forms_.shape(value);
    if (shape.has_base()) return Unclamped{shape, forms_.base(value), builder_.getTrue()};
    auto* instruction = dyn_cast<Instruction>(value);
    if (!instruction || !shape.is_strided() || depth == 0) return std::nullopt;
    if (auto* bound = dyn_cast<MinMaxIntrinsic>(instruction)) return pass_bound(*bound, depth);
    return is_linear(*instruction) ? combine(*instruction, depth) : std::nullopt;
  }

 private:
  std::optional<Unclamped> pass_bound(MinMaxIntrinsic& call, unsigned depth) {
    Value *bounded = call.getLHS(), *bound = call.getRHS();
    if (!forms_.shape(bound).is_uniform()) std::swap(bounded, bound);
    std::optional<Unclamped> inner = forms_.shape(bound).is_uniform() ? visit(bounded, depth - 1) : std::nullopt;
    const unsigned bits = call.getType()->getIntegerBitWidth();
    if (!inner || !inner->shape.is_exact() || !isUInt<16>(inner->shape.stride) || bits < 32) return std::nullopt;
    Value* first = inner->base;
    Value* last = builder_.CreateAdd(first, builder_.getIntN(bits, inner->shape.stride * (builder_.width() - 1)));
    Value* ascends = builder_.CreateICmp(call.isSigned() ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, first, last);
    Value* within = builder_.CreateICmp(CmpInst::getNonStrictPredicate(call.getPredicate()),
                                        call.isMin() ? last : first, forms_.base(bound));
    inner->holds = builder_.CreateAnd(inner->holds, builder_.CreateAnd(ascends, within));
    return inner;
  }

  std::optional<Unclamped> combine(Instruction& instruction, unsigned depth) {
    SmallDenseMap<const Value*, Unclamped, 4> operands;
    Value* holds = builder_.getTrue();
    for (Value* operand : instruction.operands()) {
      const std::optional<Unclamped> known = visit(operand, depth - 1);
      if (!known) return std::nullopt;
      operands[operand] = *known;
      holds = builder_.CreateAnd(holds, known->holds);
    }
    const Shape shape =
        derive_shape(instruction, builder_.width(), [&](const Value* operand) { return operands.at(operand).shape; });
    if (!shape.has_base()) return std::nullopt;
    const auto base_of = [&](unsigned index) { return operands.at(instruction.getOperand(index)).base; };
    if (instruction.getOpcode() == Instruction::Or)
      return Unclamped{shape, builder_.CreateAdd(base_of(0), base_of(1)), holds};
    Instruction* base = builder_.Insert(instruction.clone());
    base->dropPoisonGeneratingAnnotations();
    for (unsigned index = 0; index < base->getNumOperands(); ++index) base->setOperand(index, base_of(index));
    return Unclamped{shape, base, holds};
  }

  ValueForms& forms_;
  WideBuilder& builder_;
};

}  // namespace

std::optional<Unclamped> unclamp(Value* value, ValueForms& forms, WideBuilder& builder) {
  constexpr unsigned kDepth = 10;
  return Unclamper(forms, builder).visit(value, kDepth);
}

}  // namespace claro::compiler
