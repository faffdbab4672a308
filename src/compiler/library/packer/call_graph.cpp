#include "compiler/library/packer/call_graph.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/common/ir.h"

namespace claro::compiler {

using namespace llvm;

void LibraryCallGraph::add(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      if (const auto* call = dyn_cast<CallInst>(&instruction))
        callees_[function.getName()].insert(call->getCalledOperand()->getName());
      if (calls_primitive(instruction, abi::primitive::kForSomeLanes)) instruction.eraseFromParent();
    }
  }
}

BuiltinProperties LibraryCallGraph::properties_of(StringRef symbol) const {
  using namespace abi::primitive;
  SetVector<StringRef> reached;
  reached.insert(symbol);
  for (size_t next = 0; next < reached.size(); ++next)
    if (const auto found = callees_.find(reached[next]); found != callees_.end())
      reached.insert_range(found->second.keys());
  const auto reaches = [&](auto... primitives) { return (reached.contains(primitives) || ...); };

  BuiltinProperties properties{.needs_group_scratch = reaches(kGroupScratch),
                               .is_for_some_lanes = reaches(kForSomeLanes),
                               .uses_device_enqueue = reaches(kOutbox)};
  properties.uses_sub_groups =
      reaches(kGroupScratch, kSubGroupWidth, kSubGroupId, kLane, kShuffle, kBallot, kSubGroupBarrier);
  properties.cooperates = properties.uses_sub_groups || reaches(kBarrier);
  properties.observes_groups =
      properties.cooperates || reaches(kLocalId, kLocalSize, kEnqueuedLocalSize, kGroupId, kGroupCount);
  return properties;
}

}  // namespace claro::compiler
