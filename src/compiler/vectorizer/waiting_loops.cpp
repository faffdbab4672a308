#include "compiler/vectorizer/waiting_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

namespace claro::compiler {
namespace {

using namespace llvm;
using namespace PatternMatch;

const Function* callee_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

/// A fence for a single thread only holds the optimiser back.
bool is_ordered(const Instruction& instruction) {
  return (instruction.isAtomic() && getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread) ||
         instruction.isVolatile();
}

bool calls_ordered(const Instruction& instruction) {
  const Function* callee = callee_of(instruction);
  return callee && has_ordered_access(*callee);
}

bool steers_branch(const Instruction& source, const Loop& loop, function_ref<bool(const Instruction&)> counts) {
  SmallSetVector<const Instruction*, 16> reached;
  reached.insert(&source);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (const auto* store = dyn_cast<StoreInst>(reached[next]); store && store != &source) {
      const Value* object = getUnderlyingObject(store->getPointerOperand());
      for (const BasicBlock* block : loop.blocks())
        for (const Instruction& each : *block)
          if (isa<LoadInst>(each) && getUnderlyingObject(each.getOperand(0)) == object) reached.insert(&each);
    }
    for (const User* user : reached[next]->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!loop.contains(instruction)) continue;
      if (instruction->isTerminator() && counts(*instruction)) return true;
      reached.insert(instruction);
    }
  }
  return false;
}

bool has_one_branch(const Loop& loop) {
  return count_if(loop.blocks(), [](const BasicBlock* block) { return !block->getSingleSuccessor(); }) == 1;
}

const Value* without_casts(const Value* value) {
  while (isa<BitCastInst, FreezeInst>(value)) value = cast<User>(value)->getOperand(0);
  return value;
}

bool is_result(const Value* value, const AtomicCmpXchgInst& swap) {
  return match(without_casts(value), m_ExtractValue<0>(m_Specific(&swap)));
}

/// Whether the expected value is what the location held in this iteration or the last.
bool expects_latest(const AtomicCmpXchgInst& swap, const Loop& loop) {
  const Value* expected = without_casts(swap.getCompareOperand());
  if (const auto* phi = dyn_cast<PHINode>(expected); phi && phi->getParent() == loop.getHeader())
    expected = without_casts(phi->getIncomingValueForBlock(loop.getLoopLatch()));
  const auto* load = dyn_cast<LoadInst>(expected);
  return is_result(expected, swap) ||
         (load && loop.contains(load) &&
          load->getPointerOperand()->stripPointerCasts() == swap.getPointerOperand()->stripPointerCasts());
}

/// Whether `condition` has the value `outcome` whenever the swap succeeds.
bool follows_from_success(const Value* condition, bool outcome, const AtomicCmpXchgInst& swap) {
  const Value *a = nullptr, *b = nullptr;
  if (match(condition, m_Not(m_Value(a)))) return follows_from_success(a, !outcome, swap);
  if (outcome ? match(condition, m_LogicalOr(m_Value(a), m_Value(b)))
              : match(condition, m_LogicalAnd(m_Value(a), m_Value(b))))
    return follows_from_success(a, outcome, swap) || follows_from_success(b, outcome, swap);
  const auto* test = dyn_cast<CmpInst>(condition);
  if (!test) return outcome && match(condition, m_ExtractValue<1>(m_Specific(&swap)));
  const bool asks_equal = is_contained({CmpInst::ICMP_EQ, CmpInst::FCMP_OEQ, CmpInst::FCMP_UEQ}, test->getPredicate());
  const auto compares = [&](unsigned result) {
    return is_result(test->getOperand(result), swap) &&
           without_casts(test->getOperand(1 - result)) == without_casts(swap.getCompareOperand());
  };
  return test->isEquality() && asks_equal == outcome && (compares(0) || compares(1));
}

}  // namespace

bool only_retries(const Loop& loop, const DominatorTree& dominators) {
  const BasicBlock* latch = loop.getLoopLatch();
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  return latch && any_in(loop, [&](const Instruction& instruction) {
           const auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction);
           return swap && expects_latest(*swap, loop) && any_of(exiting, [&](const BasicBlock* block) {
                    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
                    return branch && dominators.dominates(block, latch) &&
                           follows_from_success(branch->getCondition(), !loop.contains(branch->getSuccessor(0)), *swap);
                  });
         });
}

bool has_ordered_access(const Function& function) {
  SmallSetVector<const Function*, 8> reached;
  reached.insert(&function);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const Instruction& instruction : instructions(*reached[next])) {
      if (is_ordered(instruction)) return true;
      if (const Function* callee = callee_of(instruction)) reached.insert(callee);
    }
  }
  return false;
}

SmallVector<Loop*> waiting_loops(Function& function, FunctionAnalysisManager& analyses, Waits kind) {
  if (!has_ordered_access(function)) return {};
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  const LoopInfo& loops = analyses.getResult<LoopAnalysis>(function);
  const auto is_harmless = [&](const Loop& loop) {
    return kind == Waits::for_other_lanes && only_retries(loop, analyses.getResult<DominatorTreeAnalysis>(function));
  };
  return filter_to_vector(loops.getLoopsInPreorder(), [&](const Loop* loop) {
    if (!isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop)) || is_harmless(*loop)) return false;
    // The way that an inner retry loop takes may be the answer that this one waits for, if it has several.
    const auto is_choice = [&](const Instruction& branch) {
      const Loop& innermost = *loops[branch.getParent()];
      return !is_harmless(innermost) || !has_one_branch(innermost) ||
             any_of(successors(&branch), [&](const BasicBlock* to) { return !loop->contains(to); });
    };
    // Programs also poll with a plain load and a fence. A function may answer through memory.
    const bool has_fence =
        any_in(*loop, [](const Instruction& each) { return isa<FenceInst>(each) && is_ordered(each); });
    return any_in(*loop, [&](const Instruction& each) {
      return calls_ordered(each) ||
             ((is_ordered(each) || (has_fence && isa<LoadInst>(each))) && steers_branch(each, *loop, is_choice));
    });
  });
}

bool has_waiting_loop(Module& module, FunctionAnalysisManager& analyses, Waits kind) {
  return any_of(module, [&](Function& function) { return !waiting_loops(function, analyses, kind).empty(); });
}

}  // namespace claro::compiler
