#include "compiler/lowering/keep_in_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/common/ir.h"

namespace claro::compiler {
namespace {

using namespace llvm;

using CallsByFunction = MapVector<Function*, SmallVector<CallInst*>>;

CallsByFunction calls_that_reach_sub_group_functions(Module& module) {
  SetVector<Function*> reaching;
  for (Function& function : module)
    if (function.isDeclaration() && split_mangled(function.getName()).name.starts_with("sub_group_"))
      reaching.insert(&function);
  CallsByFunction calls;
  for (size_t next = 0; next < reaching.size(); ++next) {
    for (User* user : reaching[next]->users()) {
      auto* call = dyn_cast<CallInst>(user);
      if (!call) continue;
      calls[call->getFunction()].push_back(call);
      reaching.insert(call->getFunction());
    }
  }
  return calls;
}

/// Whether a jump to it from elsewhere finds all that it uses.
bool is_self_contained(const BasicBlock& block) {
  return block.phis().empty() && all_of(block, [&](const Instruction& user) {
           return all_of(user.operands(), [&](const Value* operand) {
             const auto* source = dyn_cast<Instruction>(operand);
             return !source || source->getParent() == &block || isa<AllocaInst>(source);
           });
         });
}

void keep_in_loops(Function& function, ArrayRef<CallInst*> calls) {
  const DominatorTree dominators(function);
  const LoopInfo loops(dominators);
  DenseMap<const BasicBlock*, size_t> place;
  for (const auto& [index, block] : enumerate(function)) place[&block] = index;

  struct Extent {
    BasicBlock *header, *last;
  };
  SmallVector<Extent> extents;
  for (const Loop* loop : loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock*> latches;
    loop->getLoopLatches(latches);
    if (!loop->getHeader()->phis().empty()) continue;  // not a loop of the source
    BasicBlock* last = *max_element(latches, [&](auto* a, auto* b) { return place[a] < place[b]; });
    extents.push_back({loop->getHeader(), last});
  }
  sort(extents, [&](const Extent& a, const Extent& b) { return place[a.header] > place[b.header]; });

  SmallVector<std::pair<CallInst*, BasicBlock*>> ways_back;
  for (CallInst* call : calls) {
    const BasicBlock* block = call->getParent();
    const Extent* loop = find_if(extents, [&](const Extent& each) {
      return place[block] <= place[each.last] && dominators.dominates(each.header, block);
    });
    // Passing through the last block keeps a counted loop counted.
    if (loop != extents.end() && !dominators.dominates(block, loop->last))
      ways_back.emplace_back(call, is_self_contained(*loop->last) ? loop->last : loop->header);
  }
  for (const auto& [call, target] : ways_back) {
    BasicBlock* before = call->getParent();
    BasicBlock* after = before->splitBasicBlock(call->getNextNode());
    before->getTerminator()->eraseFromParent();
    IRBuilder<> builder(before);
    Function* never = declare_opaque(*function.getParent(), abi::primitive::kNever, builder.getInt1Ty(), {});
    builder.CreateCondBr(builder.CreateCall(never), target, after);
  }
}

}  // namespace

void keep_sub_group_calls_in_loops(Module& module) {
  for (const auto& [function, calls] : calls_that_reach_sub_group_functions(module)) keep_in_loops(*function, calls);
}

}  // namespace claro::compiler
