#include "compiler/cpu/regions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/cpu/carried_values.h"
#include "compiler/cpu/private_memory.h"
#include "compiler/cpu/resumed_loops.h"
#include "compiler/cpu/roles.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// After each barrier under a condition, the code that follows is copied into one more region. Where the copies get
/// many and the whole group meets anyway, this adds a barrier.
void limit_copies(Function& item) {
  constexpr size_t kMostCopies = 3;
  const auto barrier = find_if(instructions(item), is_barrier);
  if (static_cast<size_t>(count_if(instructions(item), is_barrier)) < kMostCopies) return;
  if (has_ordered_access(item)) return;  // a work-item might hold a lock there
  const ShapeAnalysis shapes(item, width_of(item), Scope::group);
  const Schedule& schedule = shapes.schedule();
  const auto has_all_that_stay = [&](const BasicBlock& block) {
    return all_of(schedule.step(&block).parked,
                  [&](Schedule::Position at) { return at + 1 == schedule.steps().size(); });
  };
  // Work-items that pass a barrier by on their way out must not meet another.
  if (any_of(item, [&](const BasicBlock& block) { return any_of(block, is_barrier) && !has_all_that_stay(block); }))
    return;
  DenseMap<const BasicBlock*, SmallPtrSet<const BasicBlock*, 4>> starts;  // of the regions that leave each block
  for (const Schedule::Step& step : schedule.steps()) {
    if (!step.block) continue;
    SmallPtrSet<const BasicBlock*, 4> own;
    size_t most_before = 0;
    for (const BasicBlock* from : predecessors(step.block)) {
      own.insert_range(starts[from]);
      most_before = std::max<size_t>(most_before, starts[from].size());
    }
    if (own.size() > std::max(kMostCopies, most_before) && has_all_that_stay(*step.block) && !succ_empty(step.block))
      barrier->clone()->insertBefore(step.block->getFirstInsertionPt());
    if (own.empty() || any_of(*step.block, is_barrier)) own = {step.block};
    starts[step.block] = std::move(own);
  }
}

/// Makes each barrier the last thing before a jump to a block of its own, and returns those blocks.
SmallVector<BasicBlock*> isolate_barriers(Function& item) {
  SmallVector<Instruction*> barriers;
  for (Instruction& instruction : instructions(item))
    if (is_barrier(instruction)) barriers.push_back(&instruction);
  return to_vector(map_range(barriers, [](Instruction* barrier) {
    return barrier->getParent()->splitBasicBlock(barrier->getNextNode(), "resume");
  }));
}

class Splitter {
 public:
  Splitter(Function& item, ArrayRef<BasicBlock*> resumptions, NoteArrival note_arrival)
      : item_(item),
        carried_(item, resumptions, /*tolerates_skipping=*/!note_arrival),
        note_arrival_(carried_.items_may_leave() ? note_arrival : nullptr) {
    starts_.push_back(&item.getEntryBlock());
    append_range(starts_, resumptions);
    for (const auto [index, start] : enumerate(starts_)) region_at_[start] = index;
    if (carried_.items_may_leave()) present_offset_ = reserve_private_memory(item, 4 * width_of(item), Align(4));
    demote_carried_values(resumptions);
    if (item.hasFnAttribute(kInStepAttribute) || any_of(instructions(item), is_sub_group_operation))
      observed_loops_.analyze(DominatorTree(item));
  }

  Regions run() {
    Regions regions{{}, carried_.group_bytes(), private_memory_bytes(item_), carried_.held_regions()};
    for (unsigned index = 0; index < starts_.size(); ++index) regions.list.push_back(extract(index));
    return regions;
  }

 private:
  struct Variable {
    AllocaInst* slot;
    BasicBlock* defined_in;
  };
  struct Save {
    StoreInst* store;
    Instruction* value;
    WeakTrackingVH current;
  };

  // Each carried value goes through a variable, which a resumption sets. No other value then crosses a barrier.
  void demote_carried_values(ArrayRef<BasicBlock*> resumptions) {
    SmallVector<std::pair<BasicBlock::iterator, DenseMap<Value*, Value*>>> restored;
    for (BasicBlock* resumption : resumptions) {
      // A marker that keeps its place between the restoring code and the loads that demotion adds.
      Instruction* marker = new FreezeInst(ConstantInt::getTrue(item_.getContext()), "", resumption->begin());
      restored.emplace_back(marker->getIterator(), carried_.restore(resumption));
    }
    for (const auto& [resumption, code] : zip_equal(resumptions, restored)) {
      for (Instruction* value : carried_.live_at(resumption)) {
        if (!variables_.contains(value)) variables_[value] = {DemoteRegToStack(*value), value->getParent()};
        IRBuilder<>(resumption, code.first).CreateStore(code.second.at(value), variables_[value].slot);
        if (carried_.is_stored(value)) reloads_[resumption].emplace_back(code.second.at(value), value);
      }
    }
    for (const auto& code : restored) code.first->eraseFromParent();
  }

  SmallSetVector<BasicBlock*, 16> blocks_of(unsigned index) const {
    SmallSetVector<BasicBlock*, 16> blocks;
    blocks.insert(starts_[index]);
    for (size_t next = 0; next < blocks.size(); ++next)
      for (BasicBlock* successor : successors(blocks[next]))
        if (!region_at_.contains(successor)) blocks.insert(successor);
    return blocks;
  }

  Value* presence(IRBuilder<>& builder) const {
    return CarriedValues::item_slot(builder, present_offset_, builder.getInt32Ty());
  }

  Region extract(unsigned index) {
    Function* function = Function::Create(item_.getFunctionType(), item_.getLinkage(),
                                          item_.getName() + ".region" + Twine(index), item_.getParent());
    function->copyAttributesFrom(&item_);
    Region region{function};
    if (index > 0)
      region.barrier = cast<CallInst>(*find_if(*starts_[index]->getSinglePredecessor(), is_barrier)).getAttributes();
    ValueToValueMapTy copies;
    for (auto [from, to] : zip_equal(item_.args(), function->args())) {
      to.setName(from.getName());
      copies[&from] = &to;
    }
    IRBuilder<> entry(BasicBlock::Create(item_.getContext(), "entry", function));
    const SmallSetVector<BasicBlock*, 16> blocks = blocks_of(index);
    SmallVector<BasicBlock*> cloned;
    for (BasicBlock* block : blocks) copies[block] = cloned.emplace_back(CloneBasicBlock(block, copies, "", function));
    SmallVector<AllocaInst*> slots;
    for (const Variable& variable : make_second_range(variables_)) {
      Instruction* slot = entry.Insert(variable.slot->clone());
      if (auto* duplicate = cast_or_null<Instruction>(copies.lookup(variable.slot))) {
        duplicate->replaceAllUsesWith(slot);
        duplicate->eraseFromParent();
      }
      copies[variable.slot] = slots.emplace_back(cast<AllocaInst>(slot));
    }
    for (BasicBlock* block : cloned) {
      for (PHINode& phi : block->phis())
        phi.removeIncomingValueIf([&](unsigned i) { return !blocks.contains(phi.getIncomingBlock(i)); }, false);
    }
    remapInstructionsInBlocks(cloned, copies);

    SmallVector<Save> saves;
    for (const auto [block, copy] : zip_equal(blocks, cloned)) {
      BasicBlock* successor = block->getSingleSuccessor();
      if (successor && region_at_.contains(successor))
        end_at_barrier(*copy, successor, blocks, copies, region, saves);
      else if (succ_empty(block))
        end_at_return(*copy, region);
    }
    begin(entry, cloned.front(), index, region);
    DominatorTree dominators(*function);
    PromoteMemToReg(slots, dominators);
    drop_idle_saves(saves, starts_[index], copies);
    peel_resumed_iterations(*function, resumed_loops(blocks.getArrayRef(), cloned));
    return region;
  }

  /// Those whose header the region reaches, from the outermost in.
  SmallVector<ResumedLoop> resumed_loops(ArrayRef<BasicBlock*> blocks, ArrayRef<BasicBlock*> cloned) const {
    SmallVector<ResumedLoop> resumed;
    for (const Loop* loop = observed_loops_[blocks.front()]; loop; loop = loop->getParentLoop()) {
      ResumedLoop found{};
      for (const auto [block, copy] : zip_equal(blocks, cloned)) {
        if (block == loop->getHeader()) found.header = copy;
        if (!loop->contains(block)) found.outside.insert(copy);
      }
      if (found.header) resumed.insert(resumed.begin(), std::move(found));
    }
    return resumed;
  }

  /// Those that would put back what the region found there.
  void drop_idle_saves(ArrayRef<Save> saves, BasicBlock* start, const ValueToValueMapTy& copies) const {
    DenseMap<const Value*, Instruction*> reloaded;
    for (const auto& [reload, value] : reloads_.lookup(start)) reloaded[copies.lookup(reload)] = value;
    for (const Save& save : saves) {
      const Value* current = save.current;
      while (isa<PHINode>(current) && cast<PHINode>(current)->getNumIncomingValues() == 1)
        current = cast<PHINode>(current)->getIncomingValue(0);
      if (Instruction* found = reloaded.lookup(current); found && carried_.share_home(found, save.value))
        save.store->eraseFromParent();
    }
  }

  void begin(IRBuilder<>& builder, BasicBlock* first, unsigned index, Region& region) const {
    if (index == 0 || !carried_.items_may_leave()) {
      builder.CreateBr(first);
      return;
    }
    BasicBlock* gone = BasicBlock::Create(item_.getContext(), "gone", region.function);
    Value* awaited = builder.CreateLoad(builder.getInt32Ty(), presence(builder));
    builder.CreateCondBr(note_arrival_ || carried_.held_regions()
                             ? builder.CreateICmpEQ(awaited, builder.getInt32(index))
                             : builder.CreateIsNotNull(awaited),
                         first, gone);
    builder.SetInsertPoint(ReturnInst::Create(item_.getContext(), gone));
    if (note_arrival_) go_on_to(builder, 0);
  }

  void go_on_to(IRBuilder<>& builder, unsigned region) const {
    if (carried_.items_may_leave()) builder.CreateStore(builder.getInt32(region), presence(builder));
    if (note_arrival_) note_arrival_(builder, region);
  }

  void end_at_barrier(BasicBlock& block, BasicBlock* resumption, const SmallSetVector<BasicBlock*, 16>& blocks,
                      ValueToValueMapTy& copies, Region& region, SmallVectorImpl<Save>& saves) const {
    block.getTerminator()->eraseFromParent();
    find_if(block, is_barrier)->eraseFromParent();
    IRBuilder<> builder(&block);
    for (Instruction* value : carried_.live_at(resumption)) {
      const Variable& variable = variables_.find(value)->second;
      if (!carried_.is_stored(value) || !blocks.contains(variable.defined_in)) continue;
      Value* current = builder.CreateLoad(value->getType(), copies[variable.slot]);
      saves.push_back({carried_.save(builder, value, current), value, current});
    }
    const unsigned next = region.successors.emplace_back(region_at_.at(resumption));
    Value* carried_out = parameter_for(*region.function, {Role::Kind::carried_out});
    if (const std::optional<APInt>& held = carried_.held_regions()) {
      Value* waiting = builder.CreateAlignedLoad(builder.getIntNTy(held->getBitWidth()), carried_out, Align(8));
      builder.CreateAlignedStore(builder.CreateOr(waiting, APInt::getOneBitSet(held->getBitWidth(), next)), carried_out,
                                 Align(8));
    } else {
      builder.CreateStore(builder.getInt32(next), carried_out);
    }
    builder.SetInsertPoint(builder.CreateRetVoid());
    go_on_to(builder, next);
  }

  void end_at_return(BasicBlock& block, Region& region) const {
    region.may_return = true;
    IRBuilder<> builder(block.getTerminator());
    go_on_to(builder, 0);
  }

  Function& item_;
  CarriedValues carried_;
  NoteArrival note_arrival_;
  SmallVector<BasicBlock*> starts_;
  DenseMap<BasicBlock*, unsigned> region_at_;
  MapVector<Instruction*, Variable> variables_;
  DenseMap<BasicBlock*, SmallVector<std::pair<Value*, Instruction*>>> reloads_;  ///< each with the value that it gives
  LoopInfo observed_loops_;  ///< none unless lanes can tell which of them run together
  uint64_t present_offset_ = 0;
};

}  // namespace

SmallVector<Instruction*> region_starts(Function& item) {
  SmallVector<Instruction*> starts{&item.getEntryBlock().front()};
  for (Instruction& instruction : instructions(item))
    if (is_barrier(instruction)) starts.push_back(instruction.getNextNode());
  return starts;
}

SmallVector<Instruction*> region_from(Instruction* first) {
  SmallSetVector<Instruction*, 16> starts;
  starts.insert(first);
  SmallVector<Instruction*> region;
  for (size_t next = 0; next < starts.size(); ++next) {
    for (Instruction* each = starts[next]; each && !is_barrier(*each); each = each->getNextNode()) {
      region.push_back(each);
      if (each->isTerminator())
        for (BasicBlock* successor : successors(each)) starts.insert(&successor->front());
    }
  }
  return region;
}

Regions split_at_barriers(Function& item, NoteArrival note_arrival) {
  canonicalize_control_flow(item);
  if (!note_arrival) limit_copies(item);  // an added barrier would hide races
  const SmallVector<BasicBlock*> resumptions = isolate_barriers(item);
  if (resumptions.empty()) return {{{&item, {}, true}}, CarriedValues::kNextRegionBytes, private_memory_bytes(item)};
  return Splitter(item, resumptions, note_arrival).run();
}

}  // namespace claro::compiler
