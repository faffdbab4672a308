#include "compiler/cpu/checks/private_origins.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/cpu/debug/variables.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_unwritten.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Gathers the variables and the pointers that one variable is mixed up with.
class PartFinder {
 public:
  explicit PartFinder(Provenance& provenance) : provenance_(provenance) {}

  /// False if one of the pointers may lead elsewhere, or one of the variables may be reached unseen.
  bool run(AllocaInst& first) {
    pointers.insert(&first);
    for (size_t next = 0, next_access = 0; next < pointers.size(); ++next) {
      if (!add_sources(*pointers[next])) return false;
      for (Use& use : pointers[next]->uses())
        if (!add_use(use)) return false;
      for (; found.holds_own_addresses && next_access < accesses_.size(); ++next_access)
        if (!add_contents(*accesses_[next_access])) return false;
    }
    // A loaded pointer has no bounds, so an access may start in the last byte.
    if (found.holds_own_addresses) found.bytes += widest_access_;
    return true;
  }

  PrivateVariable found;
  SmallSetVector<Value*, 16> pointers;

 private:
  static bool derives_pointer(Instruction& instruction) {
    return isa<GetElementPtrInst, AddrSpaceCastInst, PHINode, SelectInst>(instruction) ||
           as_mark(&instruction, mark::kAccess);
  }

  void add(Value* pointer) {
    if (!isa<ConstantPointerNull, UndefValue>(pointer) && !as_mark(pointer, mark::kUnwritten)) pointers.insert(pointer);
  }

  bool add_sources(Value& pointer) {
    auto* source = dyn_cast<Instruction>(&pointer);
    if (!source) return false;
    if (auto* variable = dyn_cast<AllocaInst>(source)) {
      found.parts.push_back({variable, found.bytes, nullptr});
      found.bytes += alignTo(variable->getAllocationSize(variable->getDataLayout())->getFixedValue(), sizeof(uint64_t));
      return true;
    }
    if (isa<LoadInst>(source))
      found.holds_own_addresses = true;
    else if (!derives_pointer(*source))
      return false;
    for (Value* operand : isa<CallInst>(source) ? cast<CallInst>(source)->args() : source->operands())
      if (operand->getType()->isPointerTy()) add(operand);
    return true;
  }

  bool add_use(Use& use) {
    auto& user = *cast<Instruction>(use.getUser());
    if (derives_pointer(user)) {
      add(&user);
    } else if (isa<StoreInst>(user) && use.getOperandNo() == 0 && !is_only_for_debugger(use)) {
      found.holds_own_addresses = true;
      add(user.getOperand(1));
    } else if (const auto* block = dyn_cast<MemIntrinsic>(&user)) {
      add_access(user, word_of(*block), use.getOperandNo() == 1);
    } else if (isa<LoadInst>(user) || (isa<StoreInst>(user) && use.getOperandNo() == 1)) {
      const uint64_t scalar = user.getDataLayout().getTypeStoreSize(getLoadStoreType(&user)->getScalarType());
      add_access(user, MinAlign(getLoadStoreAlignment(&user).value(), scalar), isa<LoadInst>(user));
    } else {
      return isa<ICmpInst>(user) || user.isLifetimeStartOrEnd() || provenance_.took_address(user) ||
             is_only_for_debugger(use);
    }
    return true;
  }

  void add_access(Instruction& access, uint64_t word, bool reads) {
    accesses_.push_back(&access);
    found.granule = MinAlign(found.granule, word);
    if (reads) found.readers.push_back(&access);
  }

  /// Any pointer that is kept beside an address of the variables may be taken for it.
  bool add_contents(Instruction& access) {
    if (auto* block = dyn_cast<MemIntrinsic>(&access)) {
      const auto* bytes = dyn_cast<ConstantInt>(block->getLength());
      if (bytes) widest_access_ = std::max(widest_access_, bytes->getZExtValue());
      if (isa<MemTransferInst>(block))
        for (const unsigned operand : {0, 1}) add(block->getArgOperand(operand));
      return bytes != nullptr;
    }
    Type* type = getLoadStoreType(&access);
    widest_access_ = std::max<uint64_t>(widest_access_, access.getDataLayout().getTypeStoreSize(type));
    if (!type->isPointerTy())
      return !type->isAggregateType() && !type->isPtrOrPtrVectorTy() && !type->isIntOrIntVectorTy(64) &&
             !access.hasMetadata(mark::kCopy);
    add(isa<LoadInst>(access) ? &access : access.getOperand(0));
    return true;
  }

  Provenance& provenance_;
  SmallVector<Instruction*> accesses_;
  uint64_t widest_access_ = 0;
};

}  // namespace

uint64_t word_of(const MemIntrinsic& block) {
  Align word = std::min(block.getDestAlign().valueOrOne(), Align(4));
  if (const auto* copy = dyn_cast<MemTransferInst>(&block)) word = std::min(word, copy->getSourceAlign().valueOrOne());
  const auto* bytes = dyn_cast<ConstantInt>(block.getLength());
  return bytes ? commonAlignment(word, bytes->getZExtValue()).value() : 1;
}

Value* PrivateVariable::log() {
  if (origins) return origins;
  BasicBlock& entry = parts[0].variable->getFunction()->getEntryBlock();
  IRBuilder<> builder(&entry, entry.getFirstInsertionPt());
  const uint64_t count = divideCeil(bytes, granule);
  origins = builder.CreateAlloca(ArrayType::get(builder.getInt32Ty(), count));
  builder.CreateMemSet(origins, builder.getInt8(0), count * sizeof(uint32_t), origins->getAlign());
  return origins;
}

Value* PrivateVariable::offset_of(Value* pointer, const Reach& reach, IRBuilder<>& builder) const {
  Value* result = builder.getInt64(0);
  for (const auto& [variable, start, object] : parts) {
    Value *within = reach.offset, *is_here = nullptr;
    if (holds_own_addresses) {
      Value* address = builder.CreatePtrToInt(pointer, builder.getInt64Ty());
      within = builder.CreateSub(address, builder.CreatePtrToInt(variable, builder.getInt64Ty()));
      is_here =
          builder.CreateICmpULT(within, builder.getInt64(*variable->getAllocationSize(variable->getDataLayout())));
    } else if (start != 0) {
      is_here = builder.CreateICmpEQ(reach.object, object);
    }
    Value* offset = start == 0 ? within : builder.CreateAdd(within, builder.getInt64(start));
    result = is_here ? builder.CreateSelect(is_here, offset, result) : offset;
  }
  return result;
}

PrivateVariables::PrivateVariables(Function& function, Provenance& provenance) {
  for (Instruction& instruction : instructions(function)) {
    auto* variable = dyn_cast<AllocaInst>(&instruction);
    PartFinder finder(provenance);
    if (!variable || at(variable) || !finder.run(*variable)) continue;
    PrivateVariable& whole = variables_.emplace_back(std::move(finder.found));
    for (PrivateVariable::Part& part : drop_begin(whole.parts)) part.object = provenance.of(part.variable).object;
    // It may take in a variable that was found alone before.
    for (const Value* pointer : finder.pointers) by_pointer_[pointer] = &whole;
  }
}

}  // namespace claro::compiler
