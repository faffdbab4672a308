// Making vectors, arrays and structs, and taking them apart.

#include <numeric>

#include "compiler/spirv/constants.h"
#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

constexpr uint32_t kAnyComponent = UINT32_MAX;

Value* part_of(llvm::IRBuilder<>& builder, Value* whole, uint32_t index) {
  if (index >= parts_in(whole->getType())) fail("its index ", index, " is out of range");
  return whole->getType()->isVectorTy() ? builder.CreateExtractElement(whole, index)
                                        : builder.CreateExtractValue(whole, index);
}

Value* with_part(llvm::IRBuilder<>& builder, Value* whole, uint64_t index, Value* part) {
  Type* type = whole->getType();
  if (index >= parts_in(type)) fail("its index ", index, " is out of range");
  if (part->getType() != part_type(type, index)) fail("a part has the wrong type");
  return type->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                            : builder.CreateInsertValue(whole, part, index);
}

/// The constants go in all at once, since LLVM keeps every constant that it has folded.
Value* put_together(llvm::IRBuilder<>& builder, Type* type, llvm::ArrayRef<Value*> parts) {
  if (!kComposite.includes(type) || parts.size() != parts_in(type))
    fail("it has ", parts.size(), " parts, and needs ", parts_in(type));
  llvm::SmallVector<llvm::Constant*> constants;
  for (Value* part : parts) {
    if (part->getType() != part_type(type, constants.size())) fail("a part has the wrong type");
    auto* constant = llvm::dyn_cast<llvm::Constant>(part);
    constants.push_back(constant ? constant : llvm::PoisonValue::get(part->getType()));
  }
  Value* whole = composite_constant(type, constants);
  for (const auto& [index, part] : llvm::enumerate(parts))
    if (!llvm::isa<llvm::Constant>(part)) whole = with_part(builder, whole, index, part);
  return whole;
}

Value* extract(Operation& in) {
  Value* part = in.value();
  while (in.has_more()) part = part_of(in.builder, part, in.word());
  return part;
}

Value* insert(llvm::IRBuilder<>& builder, Value* whole, std::span<const uint32_t> path, Value* part) {
  if (path.empty()) return part;
  if (path.size() > 1) part = insert(builder, part_of(builder, whole, path.front()), path.subspan(1), part);
  return with_part(builder, whole, path.front(), part);
}

Value* construct(Operation& in) {
  llvm::SmallVector<Value*> parts;
  for (Value* given : in.values()) {
    if (!in.type->isVectorTy() || !given->getType()->isVectorTy()) {
      parts.push_back(given);
      continue;
    }
    for (unsigned index = 0; index < components_in(given->getType()); ++index)
      parts.push_back(part_of(in.builder, given, index));
  }
  return put_together(in.builder, in.result(kData), parts);
}

/// Unlike LLVM's, the two vectors may differ in length.
Value* shuffle(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  Value* halves[] = {in.value(kVector), in.value(kVector)};
  const unsigned first = components_in(halves[0]->getType()), second = components_in(halves[1]->getType());
  const unsigned common = std::max(first, second);
  if (in.rest().size() != components_in(in.result(kVector))) fail("its result type does not fit it");
  for (Value*& half : halves) {
    if (half->getType()->getScalarType() != in.type->getScalarType()) fail("its vectors differ in their components");
    llvm::SmallVector<int, 16> padded(common);
    const unsigned length = components_in(half->getType());
    std::iota(padded.begin(), padded.begin() + length, 0);
    if (length < common) half = builder.CreateShuffleVector(half, padded);
  }
  llvm::SmallVector<int, 16> picks;
  while (in.has_more()) {
    const uint32_t pick = in.word();
    if (pick != kAnyComponent && pick >= first + second) fail("its index ", pick, " is out of range");
    picks.push_back(pick == kAnyComponent ? llvm::PoisonMaskElem
                                          : static_cast<int>(pick < first ? pick : pick - first + common));
  }
  return builder.CreateShuffleVector(halves[0], halves[1], picks);
}

/// The two types may differ in how their structs are packed.
Value* copy_logically(llvm::IRBuilder<>& builder, Value* source, Type* type) {
  if (source->getType() == type) return source;
  if (!type->isAggregateType() || parts_in(type) != parts_in(source->getType()))
    fail("its result type does not fit it");
  llvm::SmallVector<Value*> parts;
  for (uint32_t index = 0; index < parts_in(type); ++index)
    parts.push_back(copy_logically(builder, part_of(builder, source, index), part_type(type, index)));
  return put_together(builder, type, parts);
}

}  // namespace

Outcome read_composite(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  switch (in.opcode) {
    case Op::OpCompositeConstruct:
      return construct(in);
    case Op::OpCompositeExtract:
      return extract(in);
    case Op::OpCompositeInsert: {
      Value* part = in.value();
      Value* whole = in.value(in.type);
      return insert(builder, whole, in.rest(), part);
    }
    case Op::OpVectorShuffle:
      return shuffle(in);
    case Op::OpVectorExtractDynamic: {
      Value* vector = in.value(kVector);
      return builder.CreateExtractElement(vector, in.value(kInteger));
    }
    case Op::OpVectorInsertDynamic: {
      Value* vector = in.value(in.result(kVector));
      Value* component = in.value(in.type->getScalarType());
      return builder.CreateInsertElement(vector, component, in.value(kInteger));
    }
    case Op::OpCopyObject:
    case Op::OpExpectKHR:
      return in.value();
    case Op::OpCopyLogical:
      return copy_logically(builder, in.value(), in.result(kData));
    default:
      return std::nullopt;
  }
}

}  // namespace claro::compiler::spirv
