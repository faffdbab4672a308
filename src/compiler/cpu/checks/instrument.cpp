#include "compiler/cpu/checks/instrument.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <deque>

#include "compiler/common/ir.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/checks/async_copies.h"
#include "compiler/cpu/checks/bounds.h"
#include "compiler/cpu/checks/global_watch.h"
#include "compiler/cpu/checks/local_watch.h"
#include "compiler/cpu/checks/race_plan.h"
#include "compiler/cpu/checks/unwritten.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_alignment.h"
#include "compiler/lowering/marks_unwritten.h"
#include "compiler/lowering/private_pointers.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/waiting_loops.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act;

/// Of a call of the barrier. It also keeps two barriers of the source from being merged.
constexpr StringLiteral kSiteAttribute = "claro-site";

// CLK_LOCAL_MEM_FENCE, and CLK_GLOBAL_MEM_FENCE or CLK_IMAGE_MEM_FENCE, whose memories have the same epochs.
constexpr uint64_t kLocalFence = 1, kGlobalFence = 2 | 4;

void erase_mark(CallInst* call) {
  if (!call->use_empty()) call->replaceAllUsesWith(call->getArgOperand(0));
  call->eraseFromParent();
}

/// A mark keeps its variable in memory, and with it the pointers that the variable holds.
void promote_safe_variables(Function& function, Optimizer& optimizer) {
  for (bool changed = true; std::exchange(changed, false);) {
    optimizer.run(function, "sroa<modify-cfg>,early-cse");
    for (CallInst* call : marks_in(function, mark::kAccess)) {
      const MarkedAccess access{call};
      if (!is_within_private_variable(access.pointer(), access.bytes(), access.alignment(), function.getDataLayout()))
        continue;
      erase_mark(call);
      changed = true;
    }
  }
  removeUnreachableBlocks(function);
}

/// Whether it hands one of the library's own functions a pointer into `space`, through which that may write unseen.
bool lends_memory(const Instruction& instruction, abi::AddressSpace space, const abi::KernelInfo& kernel) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || callee_in(*call) || call->getCalledFunction()->isDeclaration()) return false;
  const auto is_programs = [&](const Value* object) {
    const auto* parameter = dyn_cast<Argument>(object);
    if (!parameter || !has_role(*parameter)) return points_into(*object, space);
    const abi::ArgumentInfo* argument = argument_of(*parameter, kernel);
    return argument && argument->is_pointer() && points_into(*object, space);
  };
  return any_of(call->args(), [&](const Value* argument) {
    SmallVector<const Value*, 2> objects;
    if (argument->getType()->isPointerTy()) getUnderlyingObjects(argument, objects, nullptr, /*MaxLookup=*/0);
    return any_of(objects, is_programs);
  });
}

/// What the functions of one kernel have in common.
struct KernelChecks {
  const abi::KernelInfo& kernel;
  const abi::CpuVariant& variant;
  bool has_ordered_access;
  Tables tables{kernel};
  bool sees_all_local_writes = true;
  Acts local_acts, local_acts_of_callees;
  RacePlan races{kernel, variant};
};

class FunctionChecks {
 public:
  FunctionChecks(Function& function, KernelChecks& whole)
      : function_(function),
        whole_(whole),
        tables_(whole.tables),
        builder_(function, whole.kernel),
        provenance_(function, builder_, whole.variant, whole.tables),
        accesses_(find_accesses(function, number_barriers())) {}

  void contribute_to_whole() {
    uint32_t& granule = tables_.contents.local_granule;
    // The program's private pointers may be others in disguise.
    bool hides_writes = false;
    for (const MarkedAccess& access : accesses_) {
      whole_.races.add(access);
      hides_writes |= abi::writes(access.act) && is_contained(access.objects, nullptr) && !access.may_be_global &&
                      !access.may_be_local && function_.getParent()->getModuleFlag(kPrivatePointsAnywhere);
      if (!access.may_be_local) continue;
      granule = granule == 0 ? access.granule() : std::min<uint64_t>(granule, access.granule());
      whole_.local_acts.add(access.act);
      if (is_callee(function_)) whole_.local_acts_of_callees.add(access.act);
    }
    if (!whole_.kernel.cooperates) granule = 0;
    const auto sees_writes_to = [&](abi::AddressSpace space) {
      return !hides_writes && none_of(instructions(function_), [&](const Instruction& instruction) {
        return lends_memory(instruction, space, whole_.kernel);
      });
    };
    whole_.sees_all_local_writes &= sees_writes_to(abi::AddressSpace::local);
    tables_.contents.sees_all_global_writes &= sees_writes_to(abi::AddressSpace::global);
    tables_.contents.has_sub_group_barriers |= any_of(instructions(function_), [](const Instruction& instruction) {
      return calls_primitive(instruction, abi::primitive::kSubGroupBarrier);
    });
  }

  void run() {
    // What runs before or after a callee is not known.
    const bool is_called = is_callee(function_);
    for (MarkedAccess& access : accesses_) {
      access.local_neighbours.add(is_called ? whole_.local_acts : whole_.local_acts_of_callees);
      if (is_called && whole_.has_ordered_access) access.follows_atomic = access.precedes_atomic = true;
    }
    for (Instruction* instruction : to_vector(make_pointer_range(instructions(function_))))
      if (callee_in(*instruction)) provenance_.pass_to_callee(*cast<CallInst>(instruction));
    note_printf();
    for (CallInst* call : marks_in(function_, mark::kAccess))
      if (claims_only_alignment(*call)) check_alignment(*call, provenance_, builder_, tables_);
    for (const MarkedAccess& access : accesses_)
      whole_.races.add_place(access, provenance_.of(access.pointer()).offset);
    SmallVector<std::pair<Instruction*, Value*>> guarded;
    std::vector<CheckedAccess> checked;
    // Last to first: splitting a block then moves only what lies between two accesses.
    for (const MarkedAccess& access : reverse(accesses_)) checked.push_back(check(access, guarded));
    // Only now, since it puts other values in the place of pointers that are loaded.
    for (const auto [part, condition] : guarded) guard(*part, condition);
    check_unwritten_values(function_, checked, whole_.sees_all_local_writes ? tables_.contents.local_granule : 0,
                           provenance_, builder_, tables_);
    for (CallInst* call : marks_in(function_, mark::kImageWrite)) check_image_write(*call, builder_, tables_);
    check_async_copies(function_, builder_, tables_);
    for (const StringRef kind : {mark::kAccess, mark::kVariable, mark::kImageWrite, mark::kFences, mark::kWritten})
      for_each(marks_in(function_, kind), erase_mark);
    for (CallInst* call : marks_in(function_, mark::kUnwritten)) {
      call->replaceAllUsesWith(Constant::getNullValue(call->getType()));
      call->eraseFromParent();
    }
  }

 private:
  Barriers number_barriers() {
    Barriers barriers;
    for (Instruction& instruction : instructions(function_)) {
      if (!is_barrier(instruction)) continue;
      const CallInst* fences = instruction.getPrevNode() ? as_mark(instruction.getPrevNode(), mark::kFences) : nullptr;
      const auto* flags = fences ? dyn_cast<ConstantInt>(fences->getArgOperand(0)) : nullptr;
      const auto has = [&](uint64_t flag) { return !flags || (flags->getZExtValue() & flag) != 0; };
      const uint32_t site = tables_.add_site(
          instruction, {.act = Act::barrier, .fences_local = has(kLocalFence), .fences_global = has(kGlobalFence)});
      cast<CallInst>(instruction).addFnAttr(Attribute::get(function_.getContext(), kSiteAttribute, cat(site)));
      if (has(kLocalFence)) barriers.local.push_back(&instruction);
      if (has(kGlobalFence)) barriers.global.push_back(&instruction);
      tables_.contents.has_global_barriers |= has(kGlobalFence);
    }
    return barriers;
  }

  void note_printf() {
    const Value* buffer = builder_.parameter({Role::Kind::printf_buffer});
    for (const Instruction& instruction : instructions(function_))
      if (!tables_.contents.printf_site && !callee_in(instruction) && is_contained(instruction.operands(), buffer))
        tables_.contents.printf_site = tables_.add_site(instruction, {.act = Act::print});
  }

  CheckedAccess check(const MarkedAccess& access, SmallVectorImpl<std::pair<Instruction*, Value*>>& guarded) {
    const auto* size = dyn_cast<ConstantInt>(access.bytes());
    const uint32_t site = tables_.add_site(*access.mark, {.act = access.act,
                                                          .bytes = size ? size->getZExtValue() : 0,
                                                          .element_bytes = element_bytes_of(access),
                                                          .alignment = access.alignment(),
                                                          .precedes_atomic = access.precedes_atomic,
                                                          .follows_atomic = access.follows_atomic});
    const Reach reach = provenance_.of(access.pointer());
    std::optional<LocalWatch> local;
    if (access.may_be_local && !access.reads_own_write && tables_.contents.local_granule != 0)
      local.emplace(access, site, reach, builder_, tables_);
    std::optional<GlobalWatch> global;
    if (const abi::RaceNeeds needs = whole_.races.needs_of(access); needs.logs != 0)
      global.emplace(access, site, reach, needs, builder_, tables_);
    StoreInst* store = access.plain_store();
    Value* fits = nullptr;

    builder_.insert_before(*access.mark->getNextNode(), [&] {
      fits = check_bounds(access, site, provenance_, builder_, tables_);
      if (!store && fits != builder_.getTrue())
        for (Instruction* part : access.parts) guarded.emplace_back(part, fits);
      builder_.when(fits, [&] {
        if (global) global->before_access();
        if (local) local->before_access();
        if (store) builder_.Insert(store->clone());
        if (local) local->after_access();
        if (global) global->after_access();
      });
    });
    if (store) store->eraseFromParent();
    return {&access, site, reach, fits};
  }

  void guard(Instruction& part, Value* condition) {
    BasicBlock *before = part.getParent(), *own = before->splitBasicBlock(&part);
    BasicBlock* after = own->splitBasicBlock(part.getNextNode());
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    builder_.CreateCondBr(condition, own, after);
    if (part.use_empty()) return;
    Value* instead = Constant::getNullValue(part.getType());
    if (auto* exchange = dyn_cast<AtomicCmpXchgInst>(&part)) {  // it succeeds, or its loop would never end
      builder_.SetInsertPoint(before->getTerminator());
      instead = builder_.CreateInsertValue(instead, exchange->getCompareOperand(), 0);
      instead = builder_.CreateInsertValue(instead, builder_.getTrue(), 1);
    }
    PHINode* result = PHINode::Create(part.getType(), 2, "", after->begin());
    part.replaceAllUsesWith(result);
    result->addIncoming(&part, own);
    result->addIncoming(instead, before);
  }

  Function& function_;
  KernelChecks& whole_;
  Tables& tables_;
  CheckBuilder builder_;
  Provenance provenance_;
  std::vector<MarkedAccess> accesses_;
};

}  // namespace

abi::CheckTables add_checks(Function& item, const abi::KernelInfo& kernel, const abi::CpuVariant& variant,
                            Optimizer& optimizer) {
  KernelChecks whole{kernel, variant, has_ordered_access(item)};
  whole.tables.contents.sub_group_size = variant.sub_group_size(kernel);
  std::deque<FunctionChecks> functions;
  for (Function* function : item_and_callees(item)) {
    promote_safe_variables(*function, optimizer);
    function->removeFnAttr(Attribute::Memory);
    functions.emplace_back(*function, whole).contribute_to_whole();
  }
  for (FunctionChecks& function : functions) function.run();
  whole.races.write_to(whole.tables.contents);
  return std::move(whole.tables.contents);
}

Regions split_checked_item(Function& item, const abi::KernelInfo& kernel, abi::CheckTables& tables) {
  Regions regions = split_at_barriers(item, [&](IRBuilder<>& end, unsigned region) {
    CheckBuilder builder(*end.GetInsertBlock()->getParent(), kernel);
    builder.restoreIP(end.saveIP());
    Value* arrivals = builder.group_state(offsetof(abi::GroupState, arrivals));
    builder.CreateStore(builder.getInt32(region),
                        builder.CreateGEP(builder.getInt32Ty(), arrivals, builder.item_number()));
    tables.notes_arrivals = true;
  });
  for (const Region& region : drop_begin(regions.list))
    region.barrier.getFnAttr(kSiteAttribute).getValueAsString().getAsInteger(10, tables.barriers.emplace_back());
  return regions;
}

}  // namespace claro::compiler
