#include "compiler/vectorizer/shape.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <bit>

#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
constexpr unsigned kAllBits = Shape::kAllBits;

/// 0 for a type that cannot have a stride.
unsigned bits_of(const Type* type) {
  if (type->isPointerTy()) return kAllBits;
  return type->isIntegerTy() && type->getIntegerBitWidth() <= kAllBits ? type->getIntegerBitWidth() : 0;
}

Shape strided(uint64_t stride, unsigned exact_bits, unsigned zero_bits, unsigned type_bits) {
  return {Shape::Kind::strided, SignExtend64(stride, type_bits), exact_bits >= type_bits ? kAllBits : exact_bits,
          exact_bits > 0 ? std::min(zero_bits, type_bits) : 0};
}

Shape sum(const Shape& a, const Shape& b, unsigned bits) {
  if (!a.is_strided() || !b.is_strided()) return Shape::varying();
  return strided(static_cast<uint64_t>(a.stride) + b.stride, std::min(a.exact_bits, b.exact_bits),
                 std::min(a.zero_bits, b.zero_bits), bits);
}

Shape scaled(const Shape& a, uint64_t factor, unsigned bits) {
  if (!a.is_strided()) return a;
  const unsigned shift = std::countr_zero(factor);
  return strided(a.stride * factor, a.has_base() ? a.exact_bits + shift : 0, a.zero_bits + shift, bits);
}

/// The number of low bits in which the lanes' offsets from the base lie.
unsigned span_bits(const Shape& shape, unsigned width) {
  const uint64_t step = shape.stride < 0 ? -static_cast<uint64_t>(shape.stride) : shape.stride;
  return std::bit_width(SaturatingMultiply<uint64_t>(step, width - 1));
}

class Derivation {
 public:
  Derivation(const Instruction& instruction, unsigned width, function_ref<Shape(const Value*)> shape_of)
      : instruction_(instruction), width_(width), bits_(bits_of(instruction.getType())), shape_of_(shape_of) {}

  Shape result() const {
    bool uniform = true, likely_uniform = true;
    for (const Value* value : instruction_.operands()) {
      const Shape shape = shape_of_(value);
      if (shape.is_unknown()) return shape;
      uniform &= shape.is_uniform();
      likely_uniform &= shape.is_strided() && shape.stride == 0;
    }
    const Shape shape = bits_ > 0 ? by_opcode() : Shape::varying();
    if (uniform) return Shape::uniform(shape.is_uniform() ? shape.zero_bits : 0);
    return likely_uniform && bits_ > 0 && !shape.is_strided() ? Shape::likely(0) : shape;
  }

 private:
  Shape operand(unsigned index) const { return shape_of_(instruction_.getOperand(index)); }
  const ConstantInt* constant(unsigned index) const { return dyn_cast<ConstantInt>(instruction_.getOperand(index)); }
  bool confined(const Shape& shape) const {
    return is_confined(shape, width_, bits_of(instruction_.getOperand(0)->getType()));
  }
  /// The operands of a commutative operation, with a uniform one last.
  std::pair<Shape, Shape> commuted() const {
    return operand(0).is_uniform() ? std::pair(operand(1), operand(0)) : std::pair(operand(0), operand(1));
  }
  /// For operations that, in the usual case, pass a strided operand through.
  static Shape probably_first(const Shape& a, const Shape& b) {
    return a.is_strided() && b.is_strided() && b.stride == 0 ? Shape::likely(a.stride) : Shape::varying();
  }

  Shape by_opcode() const {
    switch (instruction_.getOpcode()) {
      case Instruction::Add:
        return sum(operand(0), operand(1), bits_);
      case Instruction::Sub:
        return sum(operand(0), scaled(operand(1), -1, bits_), bits_);
      case Instruction::Mul:
        if (constant(1)) return scaled(operand(0), constant(1)->getSExtValue(), bits_);
        if (!operand(0).is_uniform() || !operand(1).is_uniform()) return Shape::varying();
        return strided(0, kAllBits, operand(0).zero_bits + operand(1).zero_bits, bits_);
      case Instruction::Shl:
        if (!constant(1) || constant(1)->uge(bits_)) return Shape::varying();
        return scaled(operand(0), uint64_t{1} << constant(1)->getZExtValue(), bits_);
      case Instruction::LShr:
      case Instruction::AShr:
        return shifted_right();
      case Instruction::And:
        return constant(1) ? masked(constant(1)->getZExtValue()) : std::apply(probably_first, commuted());
      case Instruction::Or:
        if (cast<PossiblyDisjointInst>(instruction_).isDisjoint()) return sum(operand(0), operand(1), bits_);
        [[fallthrough]];
      case Instruction::Xor:
        return with_bits_changed();
      case Instruction::URem:
      case Instruction::SRem:
        return has_small_divisor() ? Shape::varying() : probably_first(operand(0), operand(1));
      case Instruction::UDiv:
      case Instruction::SDiv:
        return has_small_divisor() || !probably_first(operand(0), operand(1)).is_strided() ? Shape::varying()
                                                                                           : Shape::likely(0);
      case Instruction::Trunc:
      case Instruction::ZExt:
      case Instruction::SExt:
      case Instruction::PtrToInt:
      case Instruction::IntToPtr:
      case Instruction::AddrSpaceCast:
      case Instruction::Freeze:
        return resized(instruction_.getOperand(0), bits_);
      case Instruction::GetElementPtr:
        return address();
      case Instruction::ICmp:
        return compared();
      case Instruction::Select:
        return operand(0).is_uniform() && operand(1).stride == operand(2).stride ? either(operand(1), operand(2))
                                                                                 : mixture(operand(1), operand(2));
      default:
        return isa<MinMaxIntrinsic>(instruction_) ? std::apply(probably_first, commuted()) : Shape::varying();
    }
  }

  Shape resized(const Value* value, unsigned to_bits) const {
    const Shape shape = shape_of_(value);
    const unsigned from_bits = bits_of(value->getType());
    if (!shape.is_strided() || from_bits == 0) return Shape::varying();
    const bool may_wrap = to_bits > from_bits && !shape.is_uniform() && !is_confined(shape, width_, from_bits);
    return strided(shape.stride, may_wrap ? std::min(shape.exact_bits, from_bits) : shape.exact_bits, shape.zero_bits,
                   to_bits);
  }

  Shape address() const {
    const auto& gep = cast<GetElementPtrInst>(instruction_);
    Shape shape = operand(0);
    for (auto step = gep_type_begin(gep); step != gep_type_end(gep); ++step) {
      if (step.isStruct()) continue;
      const uint64_t size = step.getSequentialElementStride(gep.getDataLayout());
      shape = sum(shape, scaled(resized(step.getOperand(), kAllBits), size, kAllBits), kAllBits);
    }
    shape.zero_bits = 0;
    return shape;
  }

  Shape shifted_right() const {
    const Shape a = operand(0);
    if (!a.is_strided() || a.stride == 0) return Shape::varying();
    if (!constant(1)) return operand(1).is_uniform() ? Shape::likely(0) : Shape::varying();
    if (constant(1)->uge(bits_)) return Shape::varying();
    const unsigned shift = constant(1)->getZExtValue();
    const auto reduced = [&](unsigned bits) { return bits > shift ? bits - shift : 0; };
    if (shift >= span_bits(a, width_)) return confined(a) ? Shape::uniform(reduced(a.zero_bits)) : Shape::likely(0);
    if (static_cast<unsigned>(std::countr_zero<uint64_t>(a.stride)) < shift) return Shape::varying();
    return strided(a.stride >> shift, confined(a) ? kAllBits : reduced(std::min(a.exact_bits, bits_)),
                   reduced(a.zero_bits), bits_);
  }

  Shape masked(uint64_t mask) const {
    const Shape a = operand(0);
    if (!a.is_strided()) return a;
    const unsigned cleared = std::countr_zero(mask), zero_bits = std::max(a.zero_bits, cleared);
    if (a.stride == 0) return strided(0, a.exact_bits, zero_bits, bits_);
    const unsigned span = span_bits(a, width_);
    if (cleared >= span) return confined(a) ? strided(0, kAllBits, zero_bits, bits_) : Shape::likely(0);
    // Bits below the stride's lowest are the same in all lanes, so the mask may do to them what it likes.
    const unsigned lowest = std::countr_zero<uint64_t>(a.stride), kept = lowest + std::countr_one(mask >> lowest);
    if (kept < span) return Shape::varying();
    return strided(a.stride, confined(a) ? kAllBits : std::min(a.exact_bits, kept), a.zero_bits, bits_);
  }

  Shape with_bits_changed() const {
    const auto [a, b] = commuted();
    if (instruction_.getOpcode() == Instruction::Xor && constant(1) && constant(1)->isMinusOne())
      return sum(scaled(a, -1, bits_), b, bits_);
    if (!a.is_strided() || !b.is_uniform()) return Shape::varying();
    const bool above_lanes = b.zero_bits >= span_bits(a, width_);
    if (above_lanes && confined(a)) return strided(a.stride, kAllBits, std::min(a.zero_bits, b.zero_bits), bits_);
    return above_lanes || !constant(1) ? Shape::likely(a.stride) : Shape::varying();
  }

  bool has_small_divisor() const {
    return constant(1) && constant(1)->getValue().getActiveBits() <= span_bits(operand(0), width_);
  }

  /// `id < bound` is uniform when the bound can only fall between two vectors.
  Shape compared() const {
    auto predicate = cast<ICmpInst>(instruction_).getPredicate();
    if (operand(0).is_uniform()) predicate = ICmpInst::getSwappedPredicate(predicate);
    const auto [a, b] = commuted();
    if (!confined(a) || !b.is_uniform()) return Shape::varying();
    const unsigned span = span_bits(a, width_);
    if (ICmpInst::isLT(predicate) || ICmpInst::isGE(predicate))
      return b.zero_bits >= span ? Shape::uniform() : Shape::varying();
    const bool ends_vector = constant(1) && constant(1)->getValue().countr_one() >= span;
    return ends_vector && !ICmpInst::isEquality(predicate) ? Shape::uniform() : Shape::varying();
  }

  const Instruction& instruction_;
  unsigned width_, bits_;
  function_ref<Shape(const Value*)> shape_of_;
};

}  // namespace

std::string Shape::text() const {
  if (!is_strided()) return "varying";
  if (is_uniform()) return "uniform";
  if (is_exact()) return cat("stride ", stride);
  return has_base() ? cat("stride ", stride, " modulo 2^", exact_bits) : cat("likely stride ", stride);
}

Shape either(const Shape& a, const Shape& b) {
  if (a.is_unknown()) return b;
  if (b.is_unknown()) return a;
  if (!a.is_strided() || !b.is_strided() || a.stride != b.stride) return Shape::varying();
  return {Shape::Kind::strided, a.stride, std::min(a.exact_bits, b.exact_bits), std::min(a.zero_bits, b.zero_bits)};
}

Shape mixture(const Shape& a, const Shape& b) {
  // An index that is clamped or wrapped at an edge keeps its stride everywhere else.
  const bool compatible = a.is_strided() && b.is_strided() && (a.stride == b.stride || a.stride == 0 || b.stride == 0);
  const int64_t stride = a.stride != 0 ? a.stride : b.stride;
  return compatible && stride != 0 ? Shape::likely(stride) : Shape::varying();
}

bool is_confined(const Shape& shape, unsigned width, unsigned type_bits) {
  const unsigned span = span_bits(shape, width);
  return shape.is_exact() && shape.stride > 0 && span <= shape.zero_bits && span < type_bits;
}

Shape derive_shape(const Instruction& instruction, unsigned width, function_ref<Shape(const Value*)> shape_of) {
  return Derivation(instruction, width, shape_of).result();
}

}  // namespace claro::compiler
