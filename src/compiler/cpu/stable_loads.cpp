#include "compiler/cpu/stable_loads.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/regions.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/annotations.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Offsets and types tell accesses apart only within one work-item's run, so this goes by whole objects.
class Writes {
 public:
  explicit Writes(BatchAAResults& aliases) : aliases_(aliases) {}

  void add(const Instruction& instruction) {
    if (!instruction.mayWriteToMemory() || isa<LoadInst, FenceInst>(instruction) || is_barrier(instruction) ||
        is_sub_group_operation(instruction))
      return;
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) {
      objects_.insert(getUnderlyingObject(MemoryLocation::get(&instruction).Ptr));
    } else if (!call->onlyAccessesInaccessibleMemOrArgMem()) {
      reaches_anything_ = true;
    } else {
      for (const Use& argument : call->args())
        if (argument->getType()->isPointerTy() && !call->onlyReadsMemory(argument.getOperandNo()) &&
            !call->onlyAccessesInaccessibleMemory())
          objects_.insert(getUnderlyingObject(argument));
    }
  }

  bool may_change(const LoadInst& load) {
    const Value* read = getUnderlyingObject(load.getPointerOperand());
    if (points_into(*read, abi::AddressSpace::constant)) return false;
    const auto [answer, is_new] = answers_.try_emplace(read);
    if (is_new)
      answer->second = reaches_anything_ || any_of(objects_, [&](const Value* written) {
                         return !aliases_.isNoAlias(MemoryLocation::getBeforeOrAfter(read),
                                                    MemoryLocation::getBeforeOrAfter(written));
                       });
    return answer->second;
  }

 private:
  BatchAAResults& aliases_;
  SmallPtrSet<const Value*, 8> objects_;
  bool reaches_anything_ = false;
  DenseMap<const Value*, bool> answers_;
};

}  // namespace

void mark_stable_loads(Function& item, FunctionAnalysisManager& analyses) {
  if (none_of(instructions(item), is_barrier)) return;
  BatchAAResults aliases(analyses.getResult<AAManager>(item));
  // Other groups may be in any region, but cannot reach local memory.
  Writes anywhere(aliases);
  for (const Instruction& instruction : instructions(item)) anywhere.add(instruction);
  MDNode* stable = MDNode::get(item.getContext(), {});
  for (Instruction& instruction : instructions(item)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (load && load->isSimple() &&
        (points_into(*load->getPointerOperand(), abi::AddressSpace::local) || !anywhere.may_change(*load)))
      load->setMetadata(annotation::kStable, stable);
  }
  for (Instruction* start : region_starts(item)) {
    const SmallVector<Instruction*> region = region_from(start);
    Writes nearby(aliases);
    for (const Instruction* instruction : region) nearby.add(*instruction);
    for (Instruction* instruction : region)
      if (auto* load = dyn_cast<LoadInst>(instruction); load && nearby.may_change(*load))
        load->setMetadata(annotation::kStable, nullptr);
  }
}

}  // namespace claro::compiler
