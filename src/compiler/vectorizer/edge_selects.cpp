#include "compiler/vectorizer/edge_selects.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr unsigned kMostDepth = 4;

/// One way out of a conditional branch.
class Edge {
 public:
  Edge(Value* condition, bool outcome) : condition_(condition), outcome_(outcome) {}

  /// What `value` is on this edge. A select that nothing else uses may be changed in place.
  Value* resolve(Value* value, unsigned depth = 0) {
    auto* select = dyn_cast<SelectInst>(value);
    if (!select || depth == kMostDepth) return value;
    for (const bool choice : {true, false}) {
      assumed_.emplace_back(select->getCondition(), choice);
      const bool is_possible = evaluate(condition_, 0) != !outcome_;
      Use& chosen = select->getOperandUse(choice ? 1 : 2);
      if (is_possible && select->hasOneUse() && may_change_) chosen = resolve(chosen, depth + 1);
      assumed_.pop_back();
      if (is_possible) continue;
      // The other uses of `select` see its operands too.
      may_change_ &= select->hasOneUse();
      return resolve(select->getOperand(choice ? 2 : 1), depth + 1);
    }
    return select;
  }

 private:
  [[nodiscard]] std::optional<bool> evaluate(Value* condition, unsigned depth) const {
    using namespace PatternMatch;
    for (const auto& [known, holds] : assumed_)
      if (known == condition) return holds;
    Value *left = nullptr, *right = nullptr;
    const bool is_or = match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
    if (depth == kMostDepth || (!is_or && !match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))))
      return std::nullopt;
    const std::optional<bool> first = evaluate(left, depth + 1), second = evaluate(right, depth + 1);
    if (first == is_or || second == is_or) return is_or;
    return first && second ? std::optional(!is_or) : std::nullopt;
  }

  Value* condition_;
  bool outcome_, may_change_ = true;
  SmallVector<std::pair<Value*, bool>, kMostDepth> assumed_;
};

}  // namespace

void resolve_edge_selects(Function& function) {
  SmallVector<WeakTrackingVH> selects;
  for (BasicBlock& block : function) {
    for (PHINode& phi : block.phis()) {
      for (Use& incoming : phi.incoming_values()) {
        const auto* branch = dyn_cast<BranchInst>(phi.getIncomingBlock(incoming)->getTerminator());
        if (!isa<SelectInst>(incoming) || !branch || !branch->isConditional() ||
            branch->getSuccessor(0) == branch->getSuccessor(1))
          continue;
        selects.emplace_back(incoming.get());
        incoming = Edge(branch->getCondition(), branch->getSuccessor(0) == &block).resolve(incoming);
      }
    }
  }
  RecursivelyDeleteTriviallyDeadInstructionsPermissive(selects);
}

}  // namespace claro::compiler
