#include "compiler/lowering/size_budget.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// A smaller function gains too much from knowing its caller.
constexpr double kMinKept = 500;
/// What a callee gets a pointer to stays in memory, so it must save so many times as much.
constexpr double kForPrivatePointers = 4;
/// What the check of a marked access weighs: its branches cost more to compile than its instructions.
constexpr double kMarkSize = 100;
/// The checks lose the bounds of a pointer that is returned.
constexpr double kForCheckedResult = 64;
/// Without full calls, a callee's variables are on a small stack.
constexpr uint64_t kMaxFrameBytes = 16384;

bool is_local_variable(const Value* value) {
  if (const auto* expression = dyn_cast<ConstantExpr>(value))
    return any_of(expression->operand_values(), is_local_variable);
  return isa<GlobalVariable>(value) && points_into(*value, abi::AddressSpace::local);
}

bool may_point_to_private(const Argument& parameter) {
  return !parameter.hasStructRetAttr() && (points_into(parameter, abi::AddressSpace::private_memory) ||
                                           points_into(parameter, abi::AddressSpace::generic));
}

/// Sizes are doubles, since they can grow exponentially with the depth of calls.
class CallTree {
 public:
  CallTree(Function& kernel, const SizeBudget& budget) : budget_(budget) {
    const Module& module = *kernel.getParent();
    has_sub_groups_ =
        any_of(ArrayRef{abi::primitive::kShuffle, abi::primitive::kBallot, abi::primitive::kSubGroupBarrier},
               [&](std::string_view name) { return module.getFunction(name); }) ||
        kernel.hasFnAttribute(kInStepAttribute);
    is_checked_ = any_of(module, [](const Function& each) { return is_mark(each); });
    add(kernel);
    for (auto& [function, node] : reverse(nodes_))
      if (node.runs_alone)
        for (Function* callee : node.callees) nodes_[callee].runs_alone = true;
    for (auto& [function, node] : nodes_)
      if (function != &kernel && function->hasFnAttribute(kKeepAttribute) && can_stay(node) &&
          !returns_checked_pointer(*function))
        keep(*function);
    measure();
  }

  [[nodiscard]] double inlined_size() const { return total_; }

  /// False if there is none that is worth it.
  bool keep_costliest() {
    for (auto& [function, node] : nodes_) node.copies = 0;
    Function* costliest = nullptr;
    double most = budget_.most_repeated;
    for (auto& [function, node] : reverse(nodes_)) {
      if (node.copies == 0 || is_kept(*function)) node.copies = 1;
      for (Function* callee : node.callees)
        if (!is_kept(*callee)) nodes_[callee].copies += node.copies;
      const double size = node.size / node.handicap, repeated = (node.copies - 1) * size;
      if (repeated <= most || size < kMinKept || !can_stay(node)) continue;
      most = repeated;
      costliest = function;
    }
    if (!costliest) return false;
    keep(*costliest);
    measure();
    return true;
  }

 private:
  struct Node {
    SmallVector<Function*> callees;  ///< one for each call
    double own_size = 0, size = 0, copies = 0, handicap = 1;
    uint64_t frame_bytes = 0;  ///< with those of the deepest chain of calls
    bool needs_item = false, may_wait = false;
    bool runs_alone = false;  ///< it is, or serves, one of the library's `noinline` functions
  };

  static bool is_kept(const Function& function) { return function.hasFnAttribute(Attribute::NoInline); }

  [[nodiscard]] bool returns_checked_pointer(const Function& function) const {
    return is_checked_ && function.getReturnType()->isPointerTy();
  }

  static void keep(Function& function) {
    function.removeFnAttr(Attribute::AlwaysInline);
    function.addFnAttr(Attribute::NoInline);
    function.addFnAttr(kCalleeAttribute);
  }

  [[nodiscard]] bool can_stay(const Node& node) const {
    return budget_.has_full_calls ? !node.may_wait && !node.runs_alone
                                  : !node.needs_item && node.frame_bytes <= kMaxFrameBytes;
  }

  void measure() {
    total_ = 0;
    for (auto& [function, node] : nodes_) {
      node.size = node.own_size;
      for (Function* callee : node.callees) node.size += is_kept(*callee) ? 0 : nodes_[callee].size;
      if (is_kept(*function) || function == nodes_.back().first) total_ += node.size;
    }
  }

  void add(Function& function) {
    if (nodes_.contains(&function)) return;
    if (!on_path_.insert(&function).second) return keep(function);
    Node node{.needs_item = function.isDeclaration() && !is_mark(function), .runs_alone = is_kept(function)};
    if (is_mark(function)) node.own_size = kMarkSize;
    if (budget_.has_full_calls && any_of(function.args(), may_point_to_private)) node.handicap = kForPrivatePointers;
    if (returns_checked_pointer(function)) node.handicap = kForCheckedResult;
    uint64_t deepest = 0;
    for (Instruction& instruction : instructions(function)) {
      ++node.own_size;
      node.needs_item |= any_of(instruction.operand_values(), is_local_variable);
      // The lanes of a sub-group take turns at a lock only within one function.
      node.may_wait |= is_barrier(instruction) || is_sub_group_operation(instruction) ||
                       (has_sub_groups_ && (instruction.isAtomic() || instruction.isVolatile()));
      if (const auto* variable = dyn_cast<AllocaInst>(&instruction))
        node.frame_bytes += *variable->getAllocationSize(function.getDataLayout());
      const auto* call = dyn_cast<CallInst>(&instruction);
      Function* callee = call ? call->getCalledFunction() : nullptr;
      if (!callee || callee->isIntrinsic()) continue;
      add(*callee);
      node.callees.push_back(callee);
      const auto known = nodes_.find(callee);
      if (known == nodes_.end()) continue;  // it is further up the path
      node.needs_item |= known->second.needs_item;
      node.may_wait |= known->second.may_wait;
      deepest = std::max(deepest, known->second.frame_bytes);
    }
    node.frame_bytes += deepest;
    node.runs_alone |= function.isDeclaration();
    on_path_.erase(&function);
    nodes_[&function] = std::move(node);
  }

  const SizeBudget& budget_;
  bool has_sub_groups_ = false, is_checked_ = false;
  SmallPtrSet<Function*, 16> on_path_;
  MapVector<Function*, Node> nodes_;  ///< callees before their callers
  double total_ = 0;
};

}  // namespace

void keep_within_size_budget(Function& kernel, const SizeBudget& budget) {
  CallTree tree(kernel, budget);
  if (tree.inlined_size() <= budget.most_inlined) return;
  while (tree.keep_costliest()) {
  }
}

}  // namespace claro::compiler
