#include "compiler/cpu/checks/bounds.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/Support/KnownBits.h>

#include "abi/image.h"
#include "compiler/common/ir.h"
#include "compiler/cpu/checks/watch_reader.h"
#include "compiler/lowering/marks.h"

namespace claro::compiler {
namespace {

using namespace llvm;

Value* without_casts(Value* pointer) {
  while (auto* cast = dyn_cast<AddrSpaceCastOperator>(pointer)) pointer = cast->getPointerOperand();
  return pointer;
}

/// A pointer as `base` + the sum of `terms` + `constant`.
struct Sum {
  explicit Sum(const MarkedAccess& access) : base(without_casts(access.pointer())) {
    for (GEPOperator* gep = nullptr; (gep = dyn_cast<GEPOperator>(base)); base = without_casts(gep->getOperand(0)))
      gep->collectOffset(access.mark->getDataLayout(), 64, terms, constant);
  }

  Value* base;
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant{64, 0};
};

/// The subscripts that lead to an access, as in `a[i].b[j]`. Pointer arithmetic ends them.
struct Subscripts {
  struct Index {
    Value* value;
    uint64_t length;
  };

  explicit Subscripts(const MarkedAccess& access) : base(without_casts(access.pointer())) {
    const DataLayout& layout = access.mark->getDataLayout();
    const auto* size = dyn_cast<ConstantInt>(access.bytes());
    covered_bytes = size ? size->getZExtValue() : UINT64_MAX;
    while (auto* gep = dyn_cast<GEPOperator>(base)) {
      if (gep->getNumIndices() == 0 || covered_bytes > layout.getTypeAllocSize(gep->getResultElementType())) return;
      auto step = gep_type_begin(gep);
      const auto* first = dyn_cast<Constant>(step.getOperand());
      for (Type* outer = step.getIndexedType(); ++step != gep_type_end(gep); outer = step.getIndexedType()) {
        if (outer->isStructTy()) continue;
        const uint64_t length =
            outer->isArrayTy() ? outer->getArrayNumElements() : cast<FixedVectorType>(outer)->getNumElements();
        if (outer->isArrayTy() && length <= 1) return;  // programs end a struct so, and allocate more
        indices.push_back({step.getOperand(), length});
      }
      if (!first || !first->isNullValue()) return;
      covered_bytes = layout.getTypeAllocSize(gep->getSourceElementType());
      base = without_casts(gep->getPointerOperand());
    }
  }

  SmallVector<Index, 2> indices;
  Value* base;
  uint64_t covered_bytes;  ///< with the indices in range, the access is within this many bytes of `base`
};

/// `count` is below 2^31, so an index that came from 32 bits is compared in those, in half as many registers.
Value* is_below(IRBuilder<>& builder, Value* index, Value* count) {
  const auto* extension = isa<SExtInst, ZExtInst>(index) ? cast<CastInst>(index) : nullptr;
  if (extension && extension->getSrcTy()->getIntegerBitWidth() <= 32)
    index = builder.CreateIntCast(extension->getOperand(0), builder.getInt32Ty(), isa<SExtInst>(extension));
  if (index->getType()->getIntegerBitWidth() < 32) index = builder.CreateSExt(index, builder.getInt32Ty());
  return builder.CreateICmpULT(index, builder.CreateTrunc(count, index->getType()));
}

Value* fits_object(const MarkedAccess& access, const Subscripts& subscripts, Provenance& provenance,
                   IRBuilder<>& builder) {
  const auto room_in = [&](const Reach& reach) { return abi::writes(access.act) ? reach.writable_bytes : reach.bytes; };
  if (const auto* room = dyn_cast<ConstantInt>(room_in(provenance.of(subscripts.base))))
    if (provenance.starts_small_object(subscripts.base) && subscripts.covered_bytes <= room->getZExtValue())
      return builder.getTrue();

  // The number of offsets at which the access can start, and from that of the indices.
  const Reach reach = provenance.of(access.pointer());
  const auto less = [&](Value* a, Value* b) { return builder.CreateBinaryIntrinsic(Intrinsic::usub_sat, a, b); };
  Value* starts = less(builder.CreateAdd(room_in(reach), builder.getInt64(1)), access.bytes());
  const Sum sum(access);
  if (sum.terms.size() == 1 && provenance.starts_small_object(sum.base)) {
    const auto& [index, scale] = sum.terms.front();
    if (scale.isStrictlyPositive() && sum.constant.ult(scale)) {
      Value* rounded = builder.CreateAdd(starts, builder.getInt(scale - 1 - sum.constant));
      return is_below(builder, index, builder.CreateUDiv(rounded, builder.getInt(scale)));
    }
  }
  Value* fits = builder.CreateICmpULT(reach.offset, starts);
  return isa<Constant>(access.bytes()) ? fits : builder.CreateOr(fits, builder.CreateIsNull(access.bytes()));
}

/// An object itself counts as aligned, since a device places it so.
Value* is_aligned(const MarkedAccess& access, const Reach& reach, IRBuilder<>& builder) {
  const KnownBits known = computeKnownBits(reach.offset, access.mark->getDataLayout());
  if (known.countMinTrailingZeros() >= Log2_64(access.alignment())) return builder.getTrue();
  Value* low_word = builder.CreateTrunc(reach.offset, builder.getInt32Ty());
  return builder.CreateIsNull(builder.CreateAnd(low_word, access.alignment() - 1));
}

}  // namespace

uint64_t element_bytes_of(const MarkedAccess& access) {
  const DataLayout& layout = access.mark->getDataLayout();
  // vload4 and its kin reach an array of scalars.
  if (Instruction* part = access.parts.size() == 1 ? access.parts[0] : nullptr;
      isa_and_present<LoadInst, StoreInst>(part)) {
    Type* type = getLoadStoreType(part);
    const uint64_t scalar = layout.getTypeStoreSize(type->getScalarType());
    if (type->isVectorTy() && getLoadStoreAlignment(part) == scalar && !part->hasMetadata(mark::kCopy)) return scalar;
  }
  // Else it is the innermost subscript's. Built-ins and folded constants count in bytes.
  Value* pointer = without_casts(access.pointer());
  for (GEPOperator* gep = nullptr; (gep = dyn_cast<GEPOperator>(pointer));
       pointer = without_casts(gep->getOperand(0))) {
    uint64_t element = 0;
    for (auto step = gep_type_begin(gep); step != gep_type_end(gep); ++step) {
      const bool only_enters = step == gep_type_begin(gep) && gep->getNumIndices() > 1;
      if (!step.isStruct() && !step.isVector() && !only_enters) element = step.getSequentialElementStride(layout);
    }
    if (element > 1 || (element == 1 && gep->getNumIndices() > 1)) return element;
    if (element == 1) break;
  }
  const auto* size = dyn_cast<ConstantInt>(access.bytes());
  return size && !size->isZero() ? size->getZExtValue() : 1;
}

Value* check_bounds(const MarkedAccess& access, uint32_t site, Provenance& provenance, CheckBuilder& builder,
                    Tables& tables) {
  Subscripts subscripts(access);
  erase_if(subscripts.indices, [](const auto& index) {
    const auto* known = dyn_cast<ConstantInt>(index.value);
    return known && known->getValue().ult(index.length);
  });
  Value* fits = fits_object(access, subscripts, provenance, builder);
  SmallVector<Value*, 2> in_range;
  for (const auto& [index, length] : subscripts.indices) {
    Value* count = builder.getInt64(length);
    in_range.push_back(length <= INT32_MAX ? is_below(builder, index, count)
                                           : builder.CreateICmpULT(builder.CreateSExt(index, count->getType()), count));
    fits = builder.CreateAnd(in_range.back(), fits);
  }
  const Reach reach = provenance.of(access.pointer());
  Value* is_fine = builder.both(fits, is_aligned(access, reach, builder));
  const uint32_t concerns =
      (abi::reads(access.act) ? abi::concern::kBadReads : 0) | (abi::writes(access.act) ? abi::concern::kBadWrites : 0);
  is_fine = builder.both(is_fine, builder.CreateNot(WatchReader(access, reach, builder).has(concerns)));
  builder.rarely_when(builder.CreateNot(is_fine), [&] {
    Value* culprit = builder.CreateSelect(fits, builder.getInt32(site + abi::hook::kInBounds), builder.getInt32(site));
    Value* where = reach.offset;
    // Only what stays inside the object is told as the fault of an inner array.
    Value* inside = builder.CreateICmpULT(reach.offset, reach.bytes);
    for (const auto [index, holds] : zip_equal(subscripts.indices, in_range)) {
      abi::CheckSite inner = tables.contents.sites[site];
      inner.array_length = index.length;
      Value* is_culprit = builder.CreateAnd(inside, builder.CreateNot(holds));
      culprit = builder.CreateSelect(is_culprit, builder.getInt32(tables.add_site(*access.mark, inner)), culprit);
      where = builder.CreateSelect(is_culprit, builder.CreateSExt(index.value, builder.getInt64Ty()), where);
    }
    builder.call_hook(abi::hook::kBadAccess, {culprit, reach.object, where, reach.bytes});
  });
  return fits;
}

void check_alignment(CallInst& mark, Provenance& provenance, CheckBuilder& builder, Tables& tables) {
  const MarkedAccess access{&mark};
  const Reach reach = provenance.of(access.pointer());
  builder.SetInsertPoint(&mark);
  Value* is_fine = is_aligned(access, reach, builder);
  if (is_fine == builder.getTrue()) return;
  const uint32_t site =
      tables.add_site(mark, {.act = marked_act(mark), .bytes = access.alignment(), .alignment = access.alignment()});
  builder.insert_before(mark, [&] {
    builder.rarely_when(builder.CreateNot(is_fine), [&] {
      builder.call_hook(abi::hook::kBadAccess,
                        {builder.getInt32(site + abi::hook::kInBounds), reach.object, reach.offset, reach.bytes});
    });
  });
}

void check_image_write(CallInst& mark, CheckBuilder& builder, Tables& tables) {
  auto* image = dyn_cast<Argument>(mark.getArgOperand(0));
  const auto* axes = dyn_cast<ConstantInt>(mark.getArgOperand(2));
  if (!axes) return;
  const uint32_t object = image && argument_of(*image, builder.kernel()) ? image->getArgNo() : abi::kUnknownObject;
  const uint32_t site =
      tables.add_site(mark, {.act = abi::Act::write, .image_axes = static_cast<uint8_t>(axes->getZExtValue())});
  const auto coordinate = [&](unsigned axis) { return builder.CreateExtractElement(mark.getArgOperand(1), axis); };
  builder.insert_before(mark, [&] {
    Value* outside = builder.getFalse();
    for (unsigned axis = 0; axis < axes->getZExtValue(); ++axis) {
      Value* field = builder.CreatePtrAdd(mark.getArgOperand(0),
                                          builder.getInt64(offsetof(abi::ImageDescriptor, size) + 4 * size_t{axis}));
      LoadInst* size = builder.CreateLoad(builder.getInt32Ty(), field);
      mark_invariant(*size);
      outside = builder.CreateOr(builder.CreateICmpUGE(coordinate(axis), size), outside);
    }
    builder.rarely_when(outside, [&] {
      const auto wide = [&](unsigned axis) { return builder.CreateZExt(coordinate(axis), builder.getInt64Ty()); };
      Value* high = builder.CreateShl(wide(1), 32);
      builder.call_hook(abi::hook::kBadAccess,
                        {builder.getInt32(site), builder.getInt32(object), builder.CreateOr(high, wide(0)), wide(2)});
    });
  });
}

}  // namespace claro::compiler
