#include "compiler/cpu/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <stdexcept>

#include "abi/program_info.h"
#include "compiler/cpu/parameters.h"
#include "compiler/vectorizer/shape_analysis.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kBytesAttribute = "claro-private-bytes";

using Accesses = SmallVector<Instruction*>;

/// Empty if the address escapes, or if some pointer may be to this variable or to another.
std::optional<Accesses> find_accesses(AllocaInst& variable) {
  Accesses accesses;
  SmallSetVector<Value*, 16> pointers;
  pointers.insert(&variable);
  for (size_t next = 0; next < pointers.size(); ++next) {
    for (const Use& use : pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>(user))
        pointers.insert(user);
      else if (isa<LoadInst>(user) ||
               (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        accesses.push_back(user);
      else if (!isa<ICmpInst>(user))
        return std::nullopt;
    }
  }
  const auto is_foreign = [&](Value* operand) {
    return operand->getType()->isPointerTy() && !isa<UndefValue>(operand) && !pointers.contains(operand);
  };
  for (Value* pointer : pointers)
    if (any_of(cast<Instruction>(pointer)->operands(), is_foreign)) return std::nullopt;
  return accesses;
}

/// The unit of interleaving: the commonest element size, if every access keeps to its boundaries.
std::optional<uint64_t> choose_granule(const Accesses& accesses, const DataLayout& layout) {
  std::array<unsigned, 4> votes{};
  for (const Instruction* access : accesses) {
    Type* type = getLoadStoreType(access);
    const uint64_t bits = layout.getTypeSizeInBits(type->getScalarType());
    if (type->isAggregateType() || !isPowerOf2_64(bits) || bits < 8 || bits > 64) return std::nullopt;
    ++votes[Log2_64(bits / 8)];
  }
  uint64_t granule = uint64_t{1} << (max_element(votes) - votes.begin());
  for (const Instruction* access : accesses) {
    const uint64_t size = layout.getTypeStoreSize(getLoadStoreType(access)),
                   alignment = getLoadStoreAlignment(access).value();
    while (size > granule ? size % granule != 0 || alignment < granule : alignment < size && alignment < granule)
      granule /= 2;
  }
  // A later access may have made the granule too small to hold an earlier one.
  const auto fits = [&](const Instruction* access) {
    const uint64_t size = layout.getTypeStoreSize(getLoadStoreType(access));
    return size <= granule || (size % granule == 0 && !getLoadStoreType(access)->isPtrOrPtrVectorTy());
  };
  return all_of(accesses, fits) ? std::optional(granule) : std::nullopt;
}

/// Byte `offset` of a lane's copy lies at offset / granule * granule * width + lane * granule + offset % granule.
class Interleaver {
 public:
  Interleaver(AllocaInst& variable, Value* lane_start, uint64_t granule, unsigned width)
      : variable_(variable),
        lane_start_(lane_start),
        granule_(granule),
        width_(width),
        builder_(variable.getContext()) {}

  void rewrite(Instruction& access) {
    builder_.SetInsertPoint(&access);
    Type* type = getLoadStoreType(&access);
    const uint64_t size = access.getDataLayout().getTypeStoreSize(type);
    Value* offset = offset_of(getLoadStorePointerOperand(&access));
    Value* within = size < granule_ ? builder_.CreateAnd(offset, granule_ - 1) : builder_.getInt64(0);
    Value* row = builder_.CreateMul(builder_.CreateSub(offset, within), builder_.getInt64(width_));
    Value* first = builder_.CreatePtrAdd(lane_start_, builder_.CreateAdd(row, within));
    const Align alignment = std::min(getLoadStoreAlignment(&access), Align(granule_));
    const unsigned count = std::max<uint64_t>(1, size / granule_);
    Type* piece = count == 1 ? type
                             : (type->getScalarSizeInBits() == 8 * granule_ ? type->getScalarType()
                                                                            : builder_.getIntNTy(8 * granule_));
    const auto address = [&](unsigned i) {
      return builder_.CreatePtrAdd(first, builder_.getInt64(i * granule_ * width_));
    };

    if (auto* store = dyn_cast<StoreInst>(&access)) {
      Value* pieces =
          count == 1 ? nullptr : builder_.CreateBitCast(store->getValueOperand(), FixedVectorType::get(piece, count));
      for (unsigned i = 0; i < count; ++i)
        builder_.CreateAlignedStore(pieces ? builder_.CreateExtractElement(pieces, i) : store->getValueOperand(),
                                    address(i), alignment);
    } else if (count == 1) {
      access.replaceAllUsesWith(builder_.CreateAlignedLoad(type, first, alignment));
    } else {
      Value* pieces = PoisonValue::get(FixedVectorType::get(piece, count));
      for (unsigned i = 0; i < count; ++i)
        pieces = builder_.CreateInsertElement(pieces, builder_.CreateAlignedLoad(piece, address(i), alignment), i);
      access.replaceAllUsesWith(builder_.CreateBitCast(pieces, type));
    }
    access.eraseFromParent();
  }

 private:
  Value* offset_of(Value* pointer) {
    if (pointer == &variable_) return builder_.getInt64(0);
    if (auto* gep = dyn_cast<GetElementPtrInst>(pointer)) {
      Value* earlier = offset_of(gep->getPointerOperand());
      return builder_.CreateAdd(earlier, emitGEPOffset(&builder_, gep->getDataLayout(), gep));
    }
    Value* address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
    return builder_.CreateSub(address, builder_.CreatePtrToInt(&variable_, builder_.getInt64Ty()));
  }

  AllocaInst& variable_;
  Value* lane_start_;
  uint64_t granule_;
  unsigned width_;
  IRBuilder<> builder_;
};

}  // namespace

uint64_t private_memory_bytes(const Function& item) { return item.getFnAttributeAsParsedInteger(kBytesAttribute, 0); }

uint64_t reserve_private_memory(Function& item, uint64_t bytes, Align alignment) {
  const Align within_cache_lines = commonAlignment(Align(64), bytes);
  const uint64_t offset = alignTo(private_memory_bytes(item), std::max(alignment, within_cache_lines));
  if (bytes > abi::kSmallBufferBytes || offset + bytes > abi::kSmallBufferBytes)
    throw std::runtime_error(cat("the kernel needs more than ", abi::kSmallBufferBytes, " bytes of private memory"));
  item.addFnAttr(kBytesAttribute, cat(offset + bytes));
  return offset;
}

void place_private_variables(Function& item) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(item))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }
  const unsigned width = width_of(item);
  const DataLayout& layout = item.getDataLayout();
  // Decided for all before any is rewritten, because one variable may hold the address of another.
  SmallVector<std::optional<uint64_t>> granules;
  for (AllocaInst* variable : variables) {
    const std::optional<Accesses> accesses = width > 1 ? find_accesses(*variable) : std::nullopt;
    granules.push_back(accesses ? choose_granule(*accesses, layout) : std::nullopt);
  }
  for (const auto [variable, granule] : zip_equal(variables, granules)) {
    IRBuilder<> builder(variable);
    const uint64_t size =
        alignTo(*variable->getAllocationSize(layout), std::max(variable->getAlign(), Align(granule.value_or(1))));
    const Align given = std::min(variable->getAlign(), Align(abi::kMaxAlignment));
    const uint64_t slack = variable->getAlign().value() - given.value();
    const uint64_t offset = reserve_private_memory(item, size * width + slack, given);
    Value* start = builder.CreatePtrAdd(parameter_for(item, {Role::Kind::private_memory}), builder.getInt64(offset));
    if (slack > 0)
      start = builder.CreatePtrAdd(
          start, builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty())), slack));
    Value* lane = builder.CreateZExt(parameter_for(item, {Role::Kind::lane}), builder.getInt64Ty());
    Value* lane_start = builder.CreatePtrAdd(start, builder.CreateMul(lane, builder.getInt64(granule.value_or(size))));
    if (granule) {
      Interleaver interleaver(*variable, lane_start, *granule, width);
      const Accesses accesses = *find_accesses(*variable);
      for (Instruction* access : accesses) interleaver.rewrite(*access);
    }
    // What still uses an interleaved variable's address only compares or subtracts.
    variable->replaceAllUsesWith(granule ? start : lane_start);
    variable->eraseFromParent();
  }
}

}  // namespace claro::compiler
