#include "compiler/vectorizer/small_tables.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/vectorizer/vector_target.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMostRegisters = 4;

/// An entry takes a word of a register, however narrow it is.
unsigned entries_per_register(const VectorTarget& target) { return target.register_bytes / 4; }

/// Empty unless the load takes one whole entry of a small table.
SmallVector<uint32_t, 64> entries_of(const Instruction& access, const AddressPattern& pattern) {
  const auto* load = dyn_cast<LoadInst>(&access);
  auto* table = dyn_cast_or_null<GlobalVariable>(pattern.small_object);
  if (!load || !table || !table->isConstant() || !table->hasDefinitiveInitializer()) return {};
  const VectorTarget target = VectorTarget::of(*load->getFunction());
  const DataLayout& layout = load->getDataLayout();
  const uint64_t size = layout.getTypeStoreSize(load->getType());
  if (target.register_bytes < 32 || load->getType()->isVectorTy() || size > 4) return {};
  // The load's own alignment proves nothing: programs read words from any place in a table of bytes.
  if (table->getAlign().valueOrOne() < size ||
      computeKnownBits(load->getPointerOperand(), layout).countMinTrailingZeros() < Log2_64(size))
    return {};
  const uint64_t count = layout.getTypeAllocSize(table->getValueType()) / size;
  if (count > uint64_t{kMostRegisters} * entries_per_register(target)) return {};

  SmallVector<uint32_t, 64> entries;
  Type* type = Type::getIntNTy(load->getContext(), 8 * size);
  for (uint64_t index = 0; index < count; ++index) {
    const Constant* entry = ConstantFoldLoadFromConst(table->getInitializer(), type, APInt(64, index * size), layout);
    if (!isa_and_present<ConstantInt, UndefValue>(entry)) return {};
    entries.push_back(isa<ConstantInt>(entry) ? cast<ConstantInt>(entry)->getZExtValue() : 0);
  }
  return entries;
}

/// `indices` fill one register, and `entries` a power of two of them.
Value* permute(ArrayRef<uint32_t> entries, Value* indices, WideBuilder& builder) {
  const unsigned lanes = entries_per_register(builder.target());
  if (entries.size() == lanes) {
    return builder.CreateIntrinsic(lanes == 8 ? Intrinsic::x86_avx2_permd : Intrinsic::x86_avx512_permvar_si_512,
                                   {ConstantDataVector::get(builder.getContext(), entries), indices});
  }
  const size_t half = entries.size() / 2;
  Value* low = permute(entries.take_front(half), indices, builder);
  Value* high = permute(entries.drop_front(half), indices, builder);
  return builder.CreateSelect(builder.CreateIsNeg(builder.CreateShl(indices, 31 - Log2_64(half))), high, low);
}

}  // namespace

bool reads_small_table(const Instruction& access, const AddressPattern& pattern) {
  return !entries_of(access, pattern).empty();
}

Value* look_up(const Instruction& load, Addresses& addresses, WideBuilder& builder) {
  const unsigned lanes = entries_per_register(builder.target()), width = builder.width();
  const uint64_t size = load.getDataLayout().getTypeStoreSize(load.getType());
  SmallVector<uint32_t, 64> entries = entries_of(load, addresses);
  entries.resize(std::max<size_t>(lanes, bit_ceil(entries.size())));
  // An idle lane's index may be poison.
  Value* indices = builder.CreateLShr(builder.CreateFreeze(addresses.locators()), Log2_64(size));
  SmallVector<Value*> parts;
  for (unsigned first = 0; first < width; first += lanes) {
    SmallVector<int> part;
    for (unsigned lane = 0; lane < lanes; ++lane) part.push_back(static_cast<int>((first + lane) % width));
    parts.push_back(permute(entries, builder.CreateShuffleVector(indices, part), builder));
  }
  Value* words = parts.size() == 1 ? parts[0] : concatenateVectors(builder, parts);
  return builder.CreateTrunc(builder.CreateShuffleVector(words, createSequentialMask(0, width, 0)),
                             builder.widen(builder.getIntNTy(8 * size)));
}

}  // namespace claro::compiler
