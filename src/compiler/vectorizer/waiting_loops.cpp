#include "compiler/vectorizer/waiting_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace claro::compiler {
namespace {

using namespace llvm;

const Function* callee_of(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call ? call->getCalledFunction() : nullptr;
}

bool is_ordered(const Instruction& instruction) { return instruction.isAtomic() || instruction.isVolatile(); }

bool calls_ordered(const Instruction& instruction) {
  const Function* callee = callee_of(instruction);
  return callee && has_ordered_access(*callee);
}

bool steers_branch(const Instruction& source, const Loop& loop) {
  SmallSetVector<const Instruction*, 16> reached;
  reached.insert(&source);
  for (size_t next = 0; next < reached.size(); ++next) {
    for (const User* user : reached[next]->users()) {
      const auto* instruction = cast<Instruction>(user);
      if (!loop.contains(instruction)) continue;
      if (instruction->isTerminator()) return true;
      reached.insert(instruction);
    }
  }
  return false;
}

}  // namespace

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

SmallVector<Loop*> waiting_loops(Function& function, FunctionAnalysisManager& analyses) {
  if (!has_ordered_access(function)) return {};
  auto& evolution = analyses.getResult<ScalarEvolutionAnalysis>(function);
  return filter_to_vector(analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder(), [&](const Loop* loop) {
    if (!isa<SCEVCouldNotCompute>(evolution.getBackedgeTakenCount(loop))) return false;
    // Programs also poll with a plain load and a fence. A function may answer through memory.
    const bool has_fence = any_in(*loop, IsaPred<FenceInst>);
    return any_in(*loop, [&](const Instruction& each) {
      return calls_ordered(each) ||
             ((is_ordered(each) || (has_fence && isa<LoadInst>(each))) && steers_branch(each, *loop));
    });
  });
}

bool has_waiting_loop(Module& module, FunctionAnalysisManager& analyses) {
  return any_of(module, [&](Function& function) { return !waiting_loops(function, analyses).empty(); });
}

}  // namespace claro::compiler
