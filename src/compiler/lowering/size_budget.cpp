#include "compiler/lowering/size_budget.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/lowering/marks.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// In instructions as Clang writes them, of which about a quarter survive.
/// A kernel that inlines to more than this keeps calls, and on a CPU gives up vectors.
constexpr double kMaxInlined = 400'000;
/// It then keeps as a call each function whose further copies would add this much.
constexpr double kMaxRepeated = 20'000;
/// A smaller function gains too much from knowing its caller.
constexpr double kMinKept = 500;
/// What the check of a marked access weighs: its branches cost more to compile than its instructions.
constexpr double kMarkSize = 100;
/// A function that is called has its variables on the thread's stack, not in the arena.
constexpr uint64_t kMaxFrameBytes = 16384;

bool is_local_variable(const Value* value) {
  if (const auto* expression = dyn_cast<ConstantExpr>(value))
    return any_of(expression->operand_values(), is_local_variable);
  return isa<GlobalVariable>(value) && points_into(*value, abi::AddressSpace::local);
}

/// Sizes are doubles, since they can grow exponentially with the depth of calls.
class CallTree {
 public:
  explicit CallTree(Function& kernel) { add(kernel); }

  [[nodiscard]] double inlined_size() const { return nodes_.back().second.size; }

  /// Null if there is none that is worth it.
  Function* keep_costliest() {
    for (auto& [function, node] : nodes_) node.copies = 0;
    Function* costliest = nullptr;
    double most = kMaxRepeated;
    for (auto& [function, node] : reverse(nodes_)) {
      if (node.copies == 0 || is_kept(*function)) node.copies = 1;
      for (Function* callee : node.callees) nodes_[callee].copies += node.copies;
      const double repeated = (node.copies - 1) * node.size;
      if (repeated <= most || node.size < kMinKept || node.needs_item || node.frame_bytes > kMaxFrameBytes) continue;
      most = repeated;
      costliest = function;
    }
    if (!costliest) return nullptr;
    costliest->removeFnAttr(Attribute::AlwaysInline);
    costliest->addFnAttr(Attribute::NoInline);
    for (auto& [function, node] : nodes_) measure(node);
    return costliest;
  }

 private:
  struct Node {
    SmallVector<Function*> callees;  ///< one for each call
    double own_size = 0, size = 0, copies = 0;
    uint64_t frame_bytes = 0;  ///< with those of the deepest chain of calls
    bool needs_item = false;
  };

  static bool is_kept(const Function& function) { return function.hasFnAttribute(Attribute::NoInline); }

  void measure(Node& node) {
    node.size = node.own_size;
    for (Function* callee : node.callees) node.size += is_kept(*callee) ? 0 : nodes_[callee].size;
  }

  void add(Function& function) {
    if (nodes_.contains(&function)) return;
    Node node{.needs_item = function.isDeclaration() && !is_mark(function)};
    if (is_mark(function)) node.own_size = kMarkSize;
    uint64_t deepest = 0;
    for (Instruction& instruction : instructions(function)) {
      ++node.own_size;
      node.needs_item |= any_of(instruction.operand_values(), is_local_variable);
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
        node.frame_bytes += *variable->getAllocationSize(function.getDataLayout());
      const auto* call = dyn_cast<CallInst>(&instruction);
      Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isIntrinsic()) continue;
      add(*callee);
      node.callees.push_back(callee);
      node.needs_item |= nodes_[callee].needs_item;
      deepest = std::max(deepest, nodes_[callee].frame_bytes);
    }
    node.frame_bytes += deepest;
    measure(node);
    nodes_[&function] = std::move(node);
  }

  MapVector<Function*, Node> nodes_;  ///< callees before their callers
};

}  // namespace

SmallVector<Function*> keep_within_size_budget(Function& kernel) {
  CallTree tree(kernel);
  SmallVector<Function*> kept;
  if (tree.inlined_size() <= kMaxInlined) return kept;
  while (Function* function = tree.keep_costliest()) kept.push_back(function);
  return kept;
}

}  // namespace claro::compiler
