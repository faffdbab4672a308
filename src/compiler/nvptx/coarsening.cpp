#include "compiler/nvptx/coarsening.h"

#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/common/has_loops.h"
#include "compiler/nvptx/address_spaces.h"
#include "support/arithmetic.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

constexpr uint64_t kMostGroups = 8, kMostInstructions = 1600;
/// A block should keep its multiprocessor busy for longer than it takes to start, counted in instructions of warps.
constexpr uint64_t kBlockInstructions = 3000;
constexpr uint64_t kWantedBytesInFlight = 32, kMostBytesInFlight = 128;
/// Enough to fill a large GPU once.
constexpr uint64_t kFewestThreads = 1 << 18;

bool is_read_only_load(const Instruction& instruction) {
  const auto* load = dyn_cast<LoadInst>(&instruction);
  return load && load->getPointerAddressSpace() == kGlobal && load->hasMetadata(LLVMContext::MD_invariant_load);
}

/// A work-item that skips a barrier, which GPUs forgive, would meet the next group's instead.
bool can_take_turns(const Function& entry, const PostDominatorTree& certain) {
  return !has_loops(entry) && none_of(instructions(entry), [&](const Instruction& instruction) {
    const auto* call = dyn_cast<CallInst>(&instruction);
    if (!call) return false;
    return call->isInlineAsm() ||
           (call->isConvergent() && !certain.dominates(call->getParent(), &entry.getEntryBlock()));
  });
}

class Hoister {
 public:
  explicit Hoister(Function& entry) : start_(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca()) {
    // Whatever comes before the first effect is in place already.
    for (; !start_->isTerminator() && !start_->mayHaveSideEffects(); start_ = start_->getNextNode())
      moved_.insert(start_);
  }

  bool hoist(Instruction& load) {
    if (!can_move_operands(load, 0)) return false;
    move(load);
    return true;
  }

  /// Or the code generator would sink them back to their uses. This is no instruction in the PTX.
  void pin(ArrayRef<Instruction*> loads) const {
    IRBuilder<> builder(start_);
    for (Instruction* load : loads) {
      const uint64_t bits = load->getDataLayout().getTypeSizeInBits(load->getType());
      Value* part = load->getType()->isVectorTy() ? builder.CreateExtractElement(load, uint64_t{0}) : load;
      const uint64_t part_bits = part == load ? bits : load->getType()->getScalarSizeInBits();
      if (!part->getType()->isSingleValueType() || part_bits > 64) continue;
      auto* type = FunctionType::get(builder.getVoidTy(), {part->getType()}, false);
      builder.CreateCall(InlineAsm::get(type, "",
                                        part_bits <= 16   ? "h"
                                        : part_bits <= 32 ? "r"
                                                          : "l",
                                        /*hasSideEffects=*/true),
                         {part});
    }
  }

 private:
  bool can_move_operands(const Instruction& user, unsigned depth) const {
    constexpr unsigned kDeepest = 12;
    return all_of(user.operands(), [&](const Value* operand) {
      const auto* source = dyn_cast<Instruction>(operand);
      if (!source || moved_.contains(source)) return true;
      const bool reads_parameter = isa<LoadInst>(source) && isa<Argument>(getUnderlyingObject(source->getOperand(0)));
      return depth < kDeepest && !isa<PHINode>(source) &&
             (reads_parameter || (!source->mayReadFromMemory() && isSafeToSpeculativelyExecute(source))) &&
             can_move_operands(*source, depth + 1);
    });
  }

  void move(Instruction& instruction) {
    if (!moved_.insert(&instruction).second) return;
    for (Value* operand : instruction.operands())
      if (auto* source = dyn_cast<Instruction>(operand)) move(*source);
    instruction.moveBefore(start_->getIterator());
  }

  Instruction* start_;
  SmallPtrSet<const Instruction*, 32> moved_;
};

}  // namespace

uint32_t choose_groups_per_block(Function& entry, const abi::GpuVariant& variant) {
  for (unsigned d = 0; d < 3; ++d)
    if (variant.global_size[d] == 0 || variant.global_size[d] % variant.local_size[d] != 0) return 1;
  if (!can_take_turns(entry, PostDominatorTree(entry))) return 1;

  const uint64_t size = entry.getInstructionCount(), warps = divide_up(volume(variant.local_size), abi::kWarpSize);
  uint64_t bytes = 0;
  for (const Instruction& instruction : instructions(entry))
    if (is_read_only_load(instruction)) bytes += entry.getDataLayout().getTypeStoreSize(instruction.getType());
  const auto is_too_little = [&](uint64_t groups) {
    return groups * warps * size < kBlockInstructions || (bytes > 0 && groups * bytes < kWantedBytesInFlight);
  };
  const auto is_possible = [&](uint64_t groups) {
    return groups <= kMostGroups && groups * size <= kMostInstructions && groups * bytes <= kMostBytesInFlight &&
           variant.global_size[0] % (groups * variant.local_size[0]) == 0 &&
           volume(variant.global_size) / groups >= kFewestThreads;
  };
  uint64_t groups = 1;

  while (is_too_little(groups) && is_possible(2 * groups)) groups *= 2;
  return groups;
}

void hoist_read_only_loads(Function& entry) {
  const PostDominatorTree certain(entry);
  SmallVector<Instruction*> loads;
  for (Instruction& instruction : instructions(entry))
    if (is_read_only_load(instruction) && certain.dominates(instruction.getParent(), &entry.getEntryBlock()))
      loads.push_back(&instruction);
  Hoister hoister(entry);
  llvm::erase_if(loads, [&](Instruction* load) { return !hoister.hoist(*load); });
  if (entry.size() > 1) hoister.pin(loads);
}

}  // namespace claro::compiler::nvptx
