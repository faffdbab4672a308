#include "compiler/cpu/known_equalities.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace claro::compiler {

using namespace llvm;
using namespace PatternMatch;

namespace {

void use(Value* condition, bool outcome, const BasicBlockEdge& edge, DominatorTree& dominators) {
  Value *a = nullptr, *b = nullptr;
  ConstantInt* number = nullptr;
  if (outcome ? match(condition, m_LogicalAnd(m_Value(a), m_Value(b)))
              : match(condition, m_LogicalOr(m_Value(a), m_Value(b)))) {
    use(a, outcome, edge, dominators);
    use(b, outcome, edge, dominators);
  } else if (match(condition,
                   m_SpecificICmp(outcome ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE, m_Value(a), m_ConstantInt(number))) &&
             !isa<Constant>(a)) {
    // Where the branch ends, a constant would only hide that both sides have the same value.
    replaceDominatedUsesWithIf(a, number, dominators, edge,
                               [](const Use& each, const Value*) { return !isa<PHINode>(each.getUser()); });
  }
}

}  // namespace

void use_known_equalities(Function& function, FunctionAnalysisManager& analyses) {
  DominatorTree& dominators = analyses.getResult<DominatorTreeAnalysis>(function);
  for (BasicBlock& block : function) {
    const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
    if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1)) continue;
    for (const bool outcome : {true, false})
      use(branch->getCondition(), outcome, {&block, branch->getSuccessor(!outcome)}, dominators);
  }
}

}  // namespace claro::compiler
