#include "compiler/cpu/in_step.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/regions.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::AddressSpace;

bool may_be_shared(const Value* pointer) {
  return points_into(*pointer, AddressSpace::global) || points_into(*pointer, AddressSpace::local) ||
         points_into(*pointer, AddressSpace::generic);
}

/// An access to memory that other work-items can write.
struct Access {
  Instruction* instruction;
  Value* pointer;
  bool writes;
};

SmallVector<Access, 2> accesses_of(Instruction& instruction) {
  SmallVector<Access, 2> accesses;
  if (Value* pointer = getLoadStorePointerOperand(&instruction))
    accesses.push_back({&instruction, pointer, isa<StoreInst>(instruction)});
  if (isa<AtomicRMWInst, AtomicCmpXchgInst, MemIntrinsic>(instruction))
    accesses.push_back({&instruction, instruction.getOperand(0), true});
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction))
    accesses.push_back({&instruction, copy->getRawSource(), false});
  erase_if(accesses, [](const Access& access) { return !may_be_shared(access.pointer); });
  return accesses;
}

/// Its pixels or its descriptor. Not even a GPU shows one work-item's pixels to another without a fence.
bool is_of_image(const Value& object) {
  const auto* parameter = dyn_cast<Argument>(&object);
  return parameter &&
         (Role::of(*parameter).kind == Role::Kind::image_pixels || parameter->getDereferenceableBytes() > 0);
}

class Sharing {
 public:
  Sharing(Function& item, bool only_local, FunctionAnalysisManager& analyses)
      : only_local_(only_local),
        aliases_(analyses.getResult<AAManager>(item)),
        evolution_(analyses.getResult<ScalarEvolutionAnalysis>(item)),
        loops_(analyses.getResult<LoopAnalysis>(item)) {
    for (unsigned d = 0; d < 3; ++d) ids_[d] = parameter_for(item, {Role::Kind::local_id, d});
  }

  bool occurs_in(ArrayRef<Instruction*> region) {
    MapVector<const Value*, SmallVector<Access>> by_object;
    for (Instruction* instruction : region)
      for (const Access& access : accesses_of(*instruction))
        if (!only_local_ || !points_into(*access.pointer, AddressSpace::global))
          by_object[getUnderlyingObjectAggressive(access.pointer)].push_back(access);
    by_object.remove_if([](const auto& entry) { return isa<AllocaInst>(entry.first) || is_of_image(*entry.first); });
    for (const auto& [object, accesses] : by_object) {
      if (none_of(accesses, std::mem_fn(&Access::writes))) continue;
      if (may_meet(accesses)) return true;
      for (const Value* other : make_first_range(by_object))
        if (other != object &&
            !aliases_.isNoAlias(MemoryLocation::getBeforeOrAfter(object), MemoryLocation::getBeforeOrAfter(other)))
          return true;
    }
    return false;
  }

 private:
  /// Whether one work-item may reach, by one of `accesses`, what another writes by a second.
  bool may_meet(ArrayRef<Access> accesses) {
    // Atomics alone promise no order, but a program may hand out tickets first and read the count after.
    const auto is_unread_atomic = [](const Access& each) {
      return each.instruction->isAtomic() && each.instruction->use_empty();
    };
    if (accesses.size() == 1 || all_of(accesses, is_unread_atomic)) return false;
    // They do not meet if all lie in one record of the work-item's own.
    const SCEV* first = evolution_.getSCEV(accesses.front().pointer);
    int64_t start = 0, end = 0;
    bool is_one_place = true;
    for (const Access& access : accesses) {
      const SCEV* address = evolution_.getSCEV(access.pointer);
      const std::optional<APInt> distance = evolution_.computeConstantDifference(address, first);
      if (!distance || !isa<LoadInst, StoreInst>(access.instruction) || moves_on(access, address)) return true;
      const DataLayout& layout = access.instruction->getDataLayout();
      const int64_t offset = distance->getSExtValue();
      const auto bytes = static_cast<int64_t>(layout.getTypeStoreSize(getLoadStoreType(access.instruction)));
      is_one_place &= offset == 0 && (end == 0 || end == bytes);
      start = std::min(start, offset);
      end = std::max(end, offset + bytes);
    }
    const auto is_left_out = [&](const Argument* id) { return !id->use_empty() && !grows_with(first, *id); };
    return any_of(ids_, is_left_out) || (!is_one_place && record_bytes(first) < static_cast<uint64_t>(end - start));
  }

  bool grows_with(const SCEV* index, const Argument& id) {
    if (const auto* value = dyn_cast<SCEVUnknown>(index)) return value->getValue() == &id;
    if (isa<SCEVTruncateExpr>(index) && index->getType()->getIntegerBitWidth() < 24) return false;
    return isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr, SCEVCastExpr>(index) &&
           any_of(index->operands(), [&](const SCEV* part) { return grows_with(part, id); });
  }

  /// Whether a loop changes its address before a barrier comes.
  bool moves_on(const Access& access, const SCEV* address) {
    for (const Loop* loop = loops_[access.instruction->getParent()]; loop; loop = loop->getParentLoop()) {
      if (any_in(*loop, is_barrier)) break;
      if (!evolution_.isLoopInvariant(address, loop)) return true;
    }
    return false;
  }

  /// What the distance between any two values of `address` is a multiple of.
  uint64_t record_bytes(const SCEV* address) {
    const SCEV* offset = evolution_.removePointerBase(address);
    const auto* sum = dyn_cast<SCEVAddExpr>(offset);
    uint64_t multiple = 0;
    for (const SCEV* term : sum ? sum->operands() : ArrayRef(offset))
      if (!isa<SCEVConstant>(term)) multiple = std::gcd(multiple, factor_of(term));
    return multiple;
  }

  uint64_t factor_of(const SCEV* term) {
    if (isa<SCEVSignExtendExpr, SCEVZeroExtendExpr>(term)) return factor_of(term->operands().front());
    if (!isa<SCEVMulExpr>(term)) return evolution_.getNonZeroConstantMultiple(term).getLimitedValue();
    uint64_t product = 1;
    for (const SCEV* factor : term->operands())
      product = SaturatingMultiply(product, isa<SCEVConstant>(factor)
                                                ? cast<SCEVConstant>(factor)->getAPInt().abs().getLimitedValue()
                                                : factor_of(factor));
    return product;
  }

  bool only_local_;
  std::array<const Argument*, 3> ids_{};
  BatchAAResults aliases_;
  ScalarEvolution& evolution_;
  LoopInfo& loops_;
};

void pin(Function& function, Function& primitive) {
  SmallPtrSet<BasicBlock*, 16> accessing;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    const auto accesses = accesses_of(instruction);
    const auto* call = dyn_cast<CallInst>(&instruction);
    const Function* callee = call ? call->getCalledFunction() : nullptr;
    if (!accesses.empty() || (callee && !callee->isDeclaration() && !callee->doesNotAccessMemory()))
      accessing.insert(instruction.getParent());
    if (instruction.isAtomic() || none_of(accesses, std::mem_fn(&Access::writes))) continue;
    IRBuilder<>(&instruction).CreateCall(&primitive);
    IRBuilder<>(instruction.getNextNode()).CreateCall(&primitive);
  }
  // Otherwise `if (a) store; if (!a) load;` would become two sides of one branch, which may run in either order.
  DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(accessing);
  SmallVector<BasicBlock*> joins;
  frontier.calculate(joins);
  for (BasicBlock* join : joins)
    if (!loops.isLoopHeader(join))
      IRBuilder<>(join, join->getFirstInsertionPt()).CreateCall(&primitive)->setOnlyAccessesInaccessibleMemory();
  // After a loop, memory may have changed since this work-item's last iteration.
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock*> exits;
    if (any_of(loop->blocks(), [&](const BasicBlock* block) { return accessing.contains(block); }))
      loop->getUniqueExitBlocks(exits);
    for (BasicBlock* exit : exits) IRBuilder<>(exit, exit->getFirstInsertionPt()).CreateCall(&primitive);
  }
  // The library says what each of its functions touches.
  if (!accessing.empty()) function.removeFnAttr(Attribute::Memory);
}

}  // namespace

bool needs_step(Function& item, abi::Step step, FunctionAnalysisManager& analyses) {
  const SmallVector<Function*> functions = item_and_callees(item);
  const auto any_instruction = [](ArrayRef<Function*> within, auto holds) {
    return any_of(within, [&](Function* function) { return any_of(instructions(*function), holds); });
  };
  const bool only_local = step == abi::Step::if_fenced;
  if (only_local && !any_instruction(functions, IsaPred<FenceInst>)) return false;
  const auto is_shared = [&](Instruction& instruction) {
    return any_of(accesses_of(instruction), [&](const Access& access) {
      return !only_local || points_into(*access.pointer, AddressSpace::local);
    });
  };
  if (any_instruction(ArrayRef(functions).drop_front(), is_shared)) return true;
  Sharing sharing(item, only_local, analyses);
  return any_of(region_starts(item), [&](Instruction* start) { return sharing.occurs_in(region_from(start)); });
}

void pin_shared_accesses(Module& module) {
  Function* primitive = declare_opaque(module, abi::primitive::kInStep, Type::getVoidTy(module.getContext()), {});
  primitive->setMemoryEffects(MemoryEffects::unknown());
  primitive->setConvergent();
  // The library's `noinline` functions run for one work-item at a time anyway.
  for (Function& function : module)
    if (!function.isDeclaration() && !function.hasFnAttribute(Attribute::NoInline)) pin(function, *primitive);
}

void unpin_shared_accesses(Module& module) {
  if (Function* primitive = module.getFunction(abi::primitive::kInStep))
    for (User* call : make_early_inc_range(primitive->users())) cast<Instruction>(call)->eraseFromParent();
}

}  // namespace claro::compiler
