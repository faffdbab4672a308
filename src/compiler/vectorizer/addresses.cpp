#include "compiler/vectorizer/addresses.h"

#include <llvm/ADT/MapVector.h>

#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/unclamped.h"

namespace claro::compiler {

using namespace llvm;

AddressPattern::AddressPattern(Value* pointer, const Shape& pointer_shape) : shape(pointer_shape) {
  Value* object = object_of(pointer);
  const auto* parameter = dyn_cast_or_null<Argument>(object);
  scratch = parameter && parameter->hasAttribute(annotation::kScratch);
  if (!parameter || parameter->hasAttribute(annotation::kSmall)) small_object = object;
}

Addresses::Addresses(Value* pointer, ValueForms& forms, WideBuilder& builder)
    : AddressPattern(pointer, forms.shape(pointer)), pointer_(pointer), forms_(forms), builder_(builder) {}

Value* Addresses::object_base() { return builder_.CreateAddrSpaceCast(forms_.base(small_object), pointer_->getType()); }

Value* Addresses::offset_of(Value* address) {
  Type* word = builder_.getInt32Ty();
  return builder_.CreateSub(builder_.CreatePtrToInt(address, word),
                            builder_.CreatePtrToInt(forms_.base(small_object), word));
}

Value* Addresses::first() {
  if (shape.is_exact() || !builder_.is_masked()) return forms_.base(pointer_);
  // An idle lane 0 may have wrapped, as in `if (i > 0) a[i - 1]` with unsigned i. Its low 32 bits are still right.
  return at(offset_of(forms_.base(pointer_)));
}

Addresses::StrideTest Addresses::test_stride() {
  const auto follow = [&](Value* actual, Value* start) {
    Value* in_place = builder_.CreateICmpEQ(actual, builder_.series(start, shape.stride));
    return builder_.all(builder_.CreateOr(in_place, builder_.CreateNot(builder_.mask())));
  };
  // Only the active lanes count. An idle one's index may be clamped, or anything.
  const std::optional<Unclamped> plain = small_object ? unclamp(pointer_, forms_, builder_) : std::nullopt;
  if (plain && plain->shape.stride == shape.stride && plain->shape.exact_bits >= 32) {
    Value *holds = builder_.CreateFreeze(plain->holds), *start = offset_of(plain->base);
    const auto for_active_lanes = [&] {
      return Wide{follow(builder_.CreateFreeze(locators()), builder_.CreateFreeze(start))};
    };
    if (builder_.is_masked())
      holds = builder_.branch(holds, [&] { return Wide{builder_.getTrue()}; }, for_active_lanes).front();
    return {holds, at(start)};
  }
  Value* actual = builder_.CreateFreeze(locators());
  Value* start = builder_.CreateExtractElement(actual, uint64_t{0});
  return {follow(actual, start), at(start)};
}

Value* Addresses::locators() { return small_object ? offsets(pointer_) : forms_.vector(pointer_); }

std::function<Value*(unsigned lane)> Addresses::readable_lanes() {
  // What is the same for all lanes is added last, so that a loop can keep the rest in scalar registers.
  Value *start = pointer_, *common = builder_.getInt64(0);
  const auto is_uniform = [&](const Value* index) { return forms_.shape(index).is_uniform(); };
  for (GEPOperator* gep = nullptr; (gep = dyn_cast<GEPOperator>(start)); start = gep->getPointerOperand()) {
    SmallMapVector<Value*, APInt, 4> terms;
    APInt constant(64, 0);
    if (!gep->isInBounds() || !all_of(gep->indices(), is_uniform) ||
        !gep->collectOffset(builder_.layout(), 64, terms, constant))
      break;
    common = builder_.CreateAdd(common, builder_.getInt(constant));
    for (const auto& [index, scale] : terms) {
      Value* extended = builder_.CreateSExt(forms_.base(index), builder_.getInt64Ty());
      common = builder_.CreateAdd(common, builder_.CreateMul(extended, builder_.getInt(scale)));
    }
  }
  Value* all = small_object ? offsets(start) : forms_.vector(start);
  if (builder_.is_masked()) {
    Value* spare = small_object && start == pointer_ ? builder_.getInt32(0)
                                                     : builder_.CreateExtractElement(all, builder_.last_active_lane());
    all = builder_.CreateSelect(builder_.mask(), all, builder_.splat(spare));
  }
  return [this, all, common](unsigned lane) {
    return builder_.CreatePtrAdd(at(builder_.CreateExtractElement(all, lane)), common);
  };
}

Value* Addresses::at(Value* locator) {
  if (!small_object) return locator;
  // By sign, so that a kernel which reads just before a buffer and ignores the value gets away with it, as on a GPU.
  return builder_.CreatePtrAdd(object_base(), builder_.CreateSExt(locator, locator->getType()->getWithNewBitWidth(64)));
}

/// Each lane's distance from the object, computed in 32 bits throughout so that it takes half the registers.
Value* Addresses::offsets(Value* pointer) {
  const Shape pointer_shape = forms_.shape(pointer);
  Type* words = builder_.widen(builder_.getInt32Ty());
  if (pointer == small_object) return Constant::getNullValue(words);
  if (auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer)) return offsets(cast->getPointerOperand());
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  auto* gep = dyn_cast<GEPOperator>(pointer);
  if (gep && gep->collectOffset(builder_.layout(), 64, terms, constant)) {
    Value* sum = builder_.CreateAdd(offsets(gep->getPointerOperand()), ConstantInt::get(words, constant.trunc(32)));
    constexpr unsigned kDepth = 4;
    for (const auto& [index, scale] : terms)
      sum = builder_.CreateAdd(sum,
                               builder_.CreateMul(low_words(index, kDepth), ConstantInt::get(words, scale.trunc(32))));
    return sum;
  }
  if (pointer_shape.exact_bits >= 32) return builder_.series(offset_of(forms_.base(pointer)), pointer_shape.stride);
  return builder_.CreateSub(builder_.CreatePtrToInt(forms_.vector(pointer), words),
                            builder_.splat(builder_.CreatePtrToInt(forms_.base(small_object), builder_.getInt32Ty())));
}

/// The low 32 bits of each lane of an index.
Value* Addresses::low_words(Value* integer, unsigned depth) {
  Type* word = builder_.getInt32Ty();
  if (integer->getType()->getIntegerBitWidth() <= 32)
    return builder_.CreateSExt(forms_.vector(integer), builder_.widen(word));
  const Shape index_shape = forms_.shape(integer);
  if (index_shape.exact_bits >= 32)
    return builder_.series(builder_.CreateTrunc(forms_.base(integer), word), index_shape.stride);
  auto* instruction = dyn_cast<Instruction>(integer);
  if (instruction && depth > 0) {
    const auto operand = [&](unsigned index) { return low_words(instruction->getOperand(index), depth - 1); };
    switch (const unsigned opcode = instruction->getOpcode()) {
      case Instruction::SExt:
      case Instruction::ZExt:
        return builder_.CreateIntCast(forms_.vector(instruction->getOperand(0)), builder_.widen(word),
                                      opcode == Instruction::SExt);
      case Instruction::Shl:
        if (auto* shift = dyn_cast<ConstantInt>(instruction->getOperand(1)); !shift || shift->uge(32)) break;
        [[fallthrough]];
      case Instruction::Add:
      case Instruction::Sub:
      case Instruction::Mul:
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: {
        Value* left = operand(0);
        return builder_.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode), left, operand(1));
      }
      default:
        break;
    }
  }
  return builder_.CreateTrunc(forms_.vector(integer), builder_.widen(word));
}

}  // namespace claro::compiler
