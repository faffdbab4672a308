#include "compiler/cpu/checks/accesses.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/cpu/roles.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_alignment.h"
#include "compiler/lowering/marks_unwritten.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act, abi::AddressSpace;
using Blocks = SmallSetVector<BasicBlock*, 16>;

void add_parts(Value* pointer, SmallVectorImpl<Instruction*>& parts) {
  for (User* user : pointer->users()) {
    if (isa<GetElementPtrInst, AddrSpaceCastInst>(user))
      add_parts(user, parts);
    else if (cast<Instruction>(user)->mayReadOrWriteMemory())
      parts.push_back(cast<Instruction>(user));
  }
}

/// OpenCL C 1.2 has no atomic load, so a compare-and-swap loop starts with a plain one. Nothing relies on its value.
bool is_guess_for_exchange(Instruction* load) {
  SmallSetVector<Value*, 8> copies;
  copies.insert(load);
  for (size_t next = 0; next < copies.size(); ++next) {
    for (User* user : copies[next]->users()) {
      if (isa<AtomicCmpXchgInst>(user) && user->getOperand(1) == copies[next]) return true;
      if (isa<CastInst, PHINode, FreezeInst>(user)) copies.insert(user);
    }
  }
  return false;
}

Act act_of(const CallInst& mark, ArrayRef<Instruction*> parts) {
  const Act act = marked_act(mark);
  if (parts.size() != 1) return act;
  if (act == Act::read && is_guess_for_exchange(parts[0])) return Act::atomic_read;
  // Nor has it an atomic store.
  const auto* update = dyn_cast<AtomicRMWInst>(parts[0]);
  return update && update->getOperation() == AtomicRMWInst::Xchg && update->use_empty() ? Act::atomic_write : act;
}

void find_objects(MarkedAccess& access) {
  SmallVector<const Value*, 2> roots;
  getUnderlyingObjects(access.pointer(), roots, nullptr, /*MaxLookup=*/0);
  for (const Value* root : roots) {
    const bool local = points_into(*root, AddressSpace::local), generic = points_into(*root, AddressSpace::generic);
    access.is_local &= local;
    if (isa<ConstantData>(root) || as_mark(const_cast<Value*>(root), mark::kUnwritten)) continue;
    access.may_be_local |= local || generic;
    access.may_be_global |= generic || points_into(*root, AddressSpace::global);
    const bool is_constant = points_into(*root, AddressSpace::constant);
    access.may_be_buffer |= access.may_be_global || (is_constant && !isa<GlobalVariable>(root) &&
                                                     !as_mark(const_cast<Value*>(root), mark::kVariable));
    const bool is_named =
        isa<GlobalVariable, AllocaInst>(root) || (isa<Argument>(root) && has_role(*cast<Argument>(root)));
    access.objects.push_back(is_named ? root : nullptr);
  }
}

/// The code from which one of some instructions can be reached, or which can be reached from one.
class Reachability {
 public:
  enum class Way { to, from };

  Reachability(Way way, ArrayRef<Instruction*> points) : way_(way) {
    const auto add_neighbours = [&](BasicBlock* block) {
      way == Way::to ? blocks_.insert_range(predecessors(block)) : blocks_.insert_range(successors(block));
    };
    for (Instruction* point : points) {
      const Instruction*& outermost = within_[point->getParent()];
      if (!outermost || !is_on_side(*point, *outermost)) outermost = point;
      add_neighbours(point->getParent());
    }
    for (size_t next = 0; next < blocks_.size(); ++next) add_neighbours(blocks_[next]);
  }

  [[nodiscard]] bool holds(Instruction& instruction) const {
    const Instruction* point = within_.lookup(instruction.getParent());
    return blocks_.contains(instruction.getParent()) || (point && is_on_side(instruction, *point));
  }

 private:
  [[nodiscard]] bool is_on_side(const Instruction& instruction, const Instruction& point) const {
    return way_ == Way::to ? instruction.comesBefore(&point) : point.comesBefore(&instruction);
  }

  Way way_;
  Blocks blocks_;
  DenseMap<const BasicBlock*, const Instruction*> within_;
};

bool releases(const Instruction& write) {
  if (isa<CallInst>(write)) return true;
  if (const auto* update = dyn_cast<AtomicRMWInst>(&write)) return isReleaseOrStronger(update->getOrdering());
  if (const auto* store = dyn_cast<StoreInst>(&write)) return isReleaseOrStronger(store->getOrdering());
  return isReleaseOrStronger(cast<AtomicCmpXchgInst>(write).getSuccessOrdering());
}

/// An atomic write publishes what came before it if it has release order, or if a fence lies between. The reader's side
/// is not held to an order, since OpenCL C 1.2 has none.
void relate_to_atomics(Function& function, ArrayRef<Instruction*> global_barriers,
                       MutableArrayRef<MarkedAccess> accesses) {
  using Way = Reachability::Way;
  SmallVector<Instruction*> reads, writes, fences;
  for (Instruction& instruction : instructions(function)) {
    if (const Function* callee = callee_in(instruction); callee && has_ordered_access(*callee))
      for (auto* list : {&reads, &writes}) list->push_back(&instruction);
    if (!instruction.isAtomic()) continue;
    if (!instruction.use_empty()) reads.push_back(&instruction);
    if (!isa<LoadInst>(instruction)) (isa<FenceInst>(instruction) ? fences : writes).push_back(&instruction);
  }
  const Reachability acquired(Way::from, reads), before_write(Way::to, writes);
  const auto leads_to_write = [&](Instruction* fence) { return before_write.holds(*fence); };
  erase_if(writes, [](const Instruction* write) { return !releases(*write); });
  append_range(writes, make_filter_range(fences, leads_to_write));
  const Reachability local_released(Way::to, writes);
  append_range(writes, make_filter_range(global_barriers, leads_to_write));
  const Reachability global_released(Way::to, writes);
  for (MarkedAccess& access : accesses) {
    access.follows_atomic = acquired.holds(*access.mark);
    access.precedes_atomic = (access.may_be_local ? local_released : global_released).holds(*access.mark);
  }
}

/// Whether every path to `read` passes one of `writes` after its last barrier. It gives up on long paths.
bool follows_one_of(const Instruction& read, ArrayRef<const Instruction*> writes) {
  SmallSetVector<const Instruction*, 32> earlier;
  earlier.insert(&read);
  constexpr size_t kLongest = 1000;
  for (size_t next = 0; next < earlier.size(); ++next) {
    const Instruction* at = earlier[next];
    if (is_contained(writes, at)) continue;
    if (is_barrier(*at) || next == kLongest || (!at->getPrevNode() && at->getParent()->isEntryBlock())) return false;
    if (at->getPrevNode())
      earlier.insert(at->getPrevNode());
    else
      for (const BasicBlock* block : predecessors(at->getParent())) earlier.insert(block->getTerminator());
  }
  return true;
}

void find_own_writes(MutableArrayRef<MarkedAccess> accesses) {
  DenseMap<std::pair<const Value*, const Value*>, SmallVector<const Instruction*, 1>> writes;
  const auto place_of = [](const MarkedAccess& access) {
    return std::pair(access.pointer()->stripPointerCasts(), access.bytes());
  };
  for (const MarkedAccess& access : accesses)
    if (access.act == Act::write) writes[place_of(access)].push_back(access.mark);
  for (MarkedAccess& access : accesses) {
    const auto same = writes.find(place_of(access));
    access.reads_own_write =
        access.act == Act::read && same != writes.end() && follows_one_of(*access.mark, same->second);
  }
}

void find_local_neighbours(Function& function, ArrayRef<Instruction*> barriers,
                           MutableArrayRef<MarkedAccess> accesses) {
  SmallVector<BasicBlock*> starts{&function.getEntryBlock()};
  for (Instruction* barrier : barriers) starts.push_back(barrier->getParent()->splitBasicBlock(barrier->getNextNode()));
  const SmallPtrSet<BasicBlock*, 16> is_start(from_range, starts);
  for (BasicBlock* start : starts) {
    Blocks interval;
    interval.insert(start);
    for (size_t next = 0; next < interval.size(); ++next)
      for (BasicBlock* successor : successors(interval[next]))
        if (!is_start.contains(successor)) interval.insert(successor);
    auto members = make_filter_range(accesses, [&](const MarkedAccess& each) {
      return each.may_be_local && !each.reads_own_write && interval.contains(each.mark->getParent());
    });
    DenseMap<const Value*, Acts> by_object;
    Acts anywhere;
    for (const MarkedAccess& access : members) {
      anywhere.add(access.act);
      for (const Value* object : access.objects) by_object[object].add(access.act);
    }
    for (MarkedAccess& access : members) {
      access.local_neighbours.add(by_object.lookup(nullptr));
      for (const Value* object : access.objects) access.local_neighbours.add(object ? by_object[object] : anywhere);
    }
  }
}

}  // namespace

StoreInst* MarkedAccess::plain_store() const {
  auto* store = parts.size() == 1 && act == Act::write ? dyn_cast<StoreInst>(parts[0]) : nullptr;
  const auto* size = dyn_cast<ConstantInt>(bytes());
  if (!store || !size || store->getPointerOperand() != mark || mark->getNextNode() != store) return nullptr;
  Type* type = store->getValueOperand()->getType();
  return !type->isAggregateType() && size->equalsInt(store->getDataLayout().getTypeStoreSize(type)) ? store : nullptr;
}

uint64_t MarkedAccess::granule() const {
  constexpr uint64_t kLargest = 16;
  const auto* size = dyn_cast<ConstantInt>(bytes());
  if (!size) return 1;
  // A copy that was dropped no longer says how it was aligned.
  Align alignment(parts.empty() ? 4 : 1);
  for (Instruction* part : parts) {
    Align own = commonAlignment(Align(kLargest), size->getZExtValue());  // an atomic's
    if (isa<LoadInst, StoreInst>(part)) own = getLoadStoreAlignment(part);
    if (const auto* block = dyn_cast<MemIntrinsic>(part))
      own = block->getParamAlign(abi::writes(act) ? 0 : 1).valueOrOne();
    alignment = std::max(alignment, own);
  }
  return std::min(commonAlignment(alignment, size->getZExtValue()).value(), kLargest);
}

std::vector<MarkedAccess> find_accesses(Function& function, const Barriers& barriers) {
  std::vector<MarkedAccess> accesses;
  for (Instruction& instruction : instructions(function)) {
    CallInst* call = as_mark(&instruction, mark::kAccess);
    if (!call || claims_only_alignment(*call)) continue;
    MarkedAccess& access = accesses.emplace_back(MarkedAccess{call});
    add_parts(call, access.parts);
    access.act = act_of(*call, access.parts);
    find_objects(access);
  }
  relate_to_atomics(function, barriers.global, accesses);
  find_own_writes(accesses);
  find_local_neighbours(function, barriers.local, accesses);
  return accesses;
}

}  // namespace claro::compiler
