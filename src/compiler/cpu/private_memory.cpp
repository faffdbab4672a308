#include "compiler/cpu/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/KnownBits.h>

#include <stdexcept>

#include "abi/program_info.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/frames.h"
#include "compiler/vectorizer/shape_analysis.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kBytesAttribute = "claro-private-bytes";

using Accesses = SmallVector<Instruction*>;

/// Variables that one pointer may reach, in any function, and so must have one layout.
struct Group {
  SmallVector<AllocaInst*, 1> variables;
  Accesses accesses;
  bool is_known = true;  ///< no address escapes, and no pointer may be to anything else
};

Group group_of(AllocaInst& variable) {
  Group group;
  SmallSetVector<Value*, 16> pointers;
  const auto add = [&](Value* value) {
    if (value->getType()->isPointerTy() && !isa<UndefValue>(value)) pointers.insert(value);
  };
  const auto is_derived = IsaPred<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst, FreezeInst>;
  add(&variable);
  for (size_t next = 0; next < pointers.size(); ++next) {
    Value* pointer = pointers[next];
    const auto* parameter = dyn_cast<Argument>(pointer);
    if (auto* another = dyn_cast<AllocaInst>(pointer)) {
      group.variables.push_back(another);
    } else if (is_derived(pointer)) {
      for_each(cast<User>(pointer)->operand_values(), add);
    } else if (parameter && !has_role(*parameter)) {
      for (const User* call : parameter->getParent()->users()) add(call->getOperand(parameter->getArgNo()));
    } else {
      group.is_known = false;
      continue;
    }
    for (const Use& use : pointer->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (is_derived(user))
        add(user);
      else if (isa<LoadInst>(user) ||
               (isa<StoreInst>(user) && use.getOperandNo() == StoreInst::getPointerOperandIndex()))
        group.accesses.push_back(user);
      else if (Function* callee = callee_in(*user))
        add(callee->getArg(use.getOperandNo()));
      else if (!isa<ICmpInst>(user))
        group.is_known = false;
      else if (Value* other = user->getOperand(1 - use.getOperandNo()); !isa<ConstantPointerNull>(other))
        add(other);
      group.is_known &= !is_derived(user) || user->getType()->isPointerTy();
    }
  }
  return group;
}

/// Programs cast the address of any byte to a wider type, so what the access claims counts only if its offset agrees.
uint64_t alignment_of(const Instruction& access, const DataLayout& layout) {
  unsigned zeros = Log2(getLoadStoreAlignment(&access));
  SmallMapVector<Value*, APInt, 4> terms;
  APInt constant(64, 0);
  const Value* pointer = getLoadStorePointerOperand(&access)->stripPointerCasts();
  for (const GEPOperator* step = nullptr;
       (step = dyn_cast<GEPOperator>(pointer)) && step->collectOffset(layout, 64, terms, constant);)
    pointer = step->getPointerOperand()->stripPointerCasts();
  for (const auto& [index, scale] : terms)
    zeros = std::min(zeros, scale.countr_zero() + computeKnownBits(index, layout).countMinTrailingZeros());
  return uint64_t{1} << std::min(zeros, constant.countr_zero());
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
    const uint64_t size = layout.getTypeStoreSize(getLoadStoreType(access)), alignment = alignment_of(*access, layout);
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

Value* lane_in(IRBuilder<>& builder) {
  return builder.CreateZExt(parameter_for(*builder.GetInsertBlock()->getParent(), {Role::Kind::lane}),
                            builder.getInt64Ty());
}

Value* arena_in(IRBuilder<>& builder) {
  return parameter_for(*builder.GetInsertBlock()->getParent(), {Role::Kind::private_memory});
}

/// Byte `offset` of a lane's copy lies at offset / granule * granule * width + lane * granule + offset % granule.
/// The program's pointers, which only accesses and comparisons see, are as in an arena for one work-item. So an access
/// need not know its variable.
class Interleaver {
 public:
  Interleaver(LLVMContext& context, uint64_t granule, unsigned width)
      : granule_(granule), width_(width), builder_(context) {}

  /// `offset` is a multiple of the granule times the width. Returns the variable's address for the program.
  Value* place(AllocaInst& variable, uint64_t offset) {
    builder_.SetInsertPoint(&variable);
    lane_starts_[&variable] = lane_start(builder_.CreatePtrAdd(arena_in(builder_), builder_.getInt64(offset)));
    return builder_.CreatePtrAdd(arena_in(builder_), builder_.getInt64(offset / width_));
  }

  void rewrite(Instruction& access) {
    builder_.SetInsertPoint(&access);
    Type* type = getLoadStoreType(&access);
    const uint64_t size = access.getDataLayout().getTypeStoreSize(type);
    const auto [start, offset] = locate(getLoadStorePointerOperand(&access));
    Value* within = size < granule_ ? builder_.CreateAnd(offset, granule_ - 1) : builder_.getInt64(0);
    Value* row = builder_.CreateMul(builder_.CreateSub(offset, within), builder_.getInt64(width_));
    Value* first = builder_.CreatePtrAdd(start, builder_.CreateAdd(row, within));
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
  Value* lane_start(Value* start) {
    return builder_.CreatePtrAdd(start, builder_.CreateMul(lane_in(builder_), builder_.getInt64(granule_)));
  }

  /// This lane's start of a variable or of the arena, and the offset from there as the program counts it.
  std::pair<Value*, Value*> locate(Value* pointer) {
    if (Value* start = lane_starts_.lookup(pointer)) return {start, builder_.getInt64(0)};
    if (auto* gep = dyn_cast<GetElementPtrInst>(pointer)) {
      const auto [start, earlier] = locate(gep->getPointerOperand());
      return {start, builder_.CreateAdd(earlier, emitGEPOffset(&builder_, gep->getDataLayout(), gep))};
    }
    Value *start = lane_start(arena_in(builder_)), *address = builder_.CreatePtrToInt(pointer, builder_.getInt64Ty());
    return {start, builder_.CreateSub(address, builder_.CreatePtrToInt(arena_in(builder_), builder_.getInt64Ty()))};
  }

  DenseMap<const Value*, Value*> lane_starts_;
  uint64_t granule_;
  unsigned width_;
  IRBuilder<> builder_;
};

uint64_t size_of(const AllocaInst& variable) {
  return alignTo(*variable.getAllocationSize(variable.getDataLayout()), variable.getAlign());
}

void replace(AllocaInst& variable, Value* address) {
  variable.replaceAllUsesWith(address);
  variable.eraseFromParent();
}

void interleave(Function& item, const Group& group, uint64_t granule) {
  const unsigned width = width_of(item);
  Interleaver interleaver(item.getContext(), granule, width);
  SmallVector<Value*, 1> addresses;
  for (AllocaInst* variable : group.variables) {
    const uint64_t bytes = alignTo(size_of(*variable), granule) * width;
    addresses.push_back(interleaver.place(*variable, reserve_private_memory(item, bytes, Align(granule * width))));
  }
  for (Instruction* access : group.accesses) interleaver.rewrite(*access);
  for (const auto [variable, address] : zip_equal(group.variables, addresses)) replace(*variable, address);
}

/// The lanes' copies follow each other. `owner` counts the bytes of `memory`.
void place_whole(AllocaInst& variable, Function& owner, Value* memory) {
  IRBuilder<> builder(&variable);
  const Align given = std::min(variable.getAlign(), Align(abi::kMaxAlignment));
  const uint64_t size = size_of(variable), slack = variable.getAlign().value() - given.value();
  const uint64_t offset = reserve_private_memory(owner, size * width_of(owner) + slack, given);
  Value* start = builder.CreatePtrAdd(memory, builder.getInt64(offset));
  if (slack > 0)
    start = builder.CreatePtrAdd(
        start, builder.CreateAnd(builder.CreateNeg(builder.CreatePtrToInt(start, builder.getInt64Ty())), slack));
  replace(variable, builder.CreatePtrAdd(start, builder.CreateMul(lane_in(builder), builder.getInt64(size))));
}

SmallVector<AllocaInst*> variables_of(Function& function) {
  SmallVector<AllocaInst*> variables;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
    if (instruction.isLifetimeStartOrEnd()) instruction.eraseFromParent();
  }
  return variables;
}

void place_in_frame(Function& callee) {
  IRBuilder<> builder(&callee.getEntryBlock().front());
  auto* frame = cast<CallInst>(emit_frame(builder, 0));
  for (AllocaInst* variable : variables_of(callee)) place_whole(*variable, callee, frame);
  frame->setArgOperand(0, builder.getInt64(private_memory_bytes(callee)));
}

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
  for (Function* callee : recursive_callees(item)) place_in_frame(*callee);
  SmallVector<AllocaInst*> variables;
  for (Function* function : item_and_callees(item)) append_range(variables, variables_of(*function));
  // Decided for all before any is rewritten, because one variable may hold the address of another.
  SmallVector<std::pair<Group, std::optional<uint64_t>>, 0> groups;
  SmallPtrSet<AllocaInst*, 16> seen;
  for (AllocaInst* variable : variables) {
    if (seen.contains(variable)) continue;
    Group group = width_of(item) > 1 ? group_of(*variable) : Group{{variable}, {}, false};
    seen.insert_range(group.variables);
    const auto granule = group.is_known ? choose_granule(group.accesses, item.getDataLayout()) : std::nullopt;
    groups.emplace_back(std::move(group), granule);
  }
  for (const auto& [group, granule] : groups) {
    if (granule) {
      interleave(item, group, *granule);
      continue;
    }
    for (AllocaInst* variable : group.variables)
      place_whole(*variable, item, parameter_for(*variable->getFunction(), {Role::Kind::private_memory}));
  }
}

}  // namespace claro::compiler
