#include "compiler/cpu/checks/instrument.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include <deque>

#include "compiler/common/ir.h"
#include "compiler/cpu/callees.h"
#include "compiler/cpu/checks/bounds.h"
#include "compiler/cpu/checks/local_watch.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/spir.h"
#include "compiler/vectorizer/waiting_loops.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act;

/// Of a call of the barrier. It also keeps two barriers of the source from being merged.
constexpr StringLiteral kSiteAttribute = "claro-site";

// CLK_LOCAL_MEM_FENCE and CLK_GLOBAL_MEM_FENCE.
constexpr uint64_t kLocalFence = 1, kGlobalFence = 2;

SmallVector<CallInst*> marks_in(Function& function, StringRef kind) {
  SmallVector<CallInst*> marks;
  for (Instruction& instruction : instructions(function))
    if (CallInst* call = as_mark(&instruction, kind)) marks.push_back(call);
  return marks;
}

void erase_mark(CallInst* call) {
  if (!call->use_empty()) call->replaceAllUsesWith(call->getArgOperand(0));
  call->eraseFromParent();
}

/// A mark keeps its variable in memory, and with it the pointers that the variable holds.
void promote_safe_variables(Function& function, Optimizer& optimizer) {
  for (bool changed = true; std::exchange(changed, false);) {
    optimizer.run(function, "sroa<modify-cfg>,early-cse");
    for (CallInst* call : marks_in(function, mark::kAccess)) {
      if (!is_within_private_variable(call->getArgOperand(0), call->getArgOperand(1), function.getDataLayout()))
        continue;
      erase_mark(call);
      changed = true;
    }
  }
  removeUnreachableBlocks(function);
}

bool passes_local_memory_to_library(const Instruction& instruction) {
  const auto* call = dyn_cast<CallInst>(&instruction);
  if (!call || callee_in(*call) || call->getCalledFunction()->isDeclaration()) return false;
  return any_of(call->args(), [](const Value* argument) {
    SmallVector<const Value*, 2> objects;
    if (argument->getType()->isPointerTy()) getUnderlyingObjects(argument, objects, nullptr, /*MaxLookup=*/0);
    return any_of(objects, [](const Value* object) { return points_into(*object, abi::AddressSpace::local); });
  });
}

constexpr uint32_t kMixer = 0x9e3779b1;

/// The rotation keeps two changes of sign from cancelling.
Value* mix(IRBuilder<>& builder, Value* digest, Value* word) {
  Value* turned = builder.CreateIntrinsic(Intrinsic::fshl, digest->getType(), {digest, digest, builder.getInt32(13)});
  return builder.CreateAdd(builder.CreateMul(turned, builder.getInt32(kMixer)), word);
}

/// 32 bits that differ, as a rule, if the values do.
Value* digest_of(IRBuilder<>& builder, Value* value) {
  Type* word = builder.getInt32Ty();
  if (const auto* vector = dyn_cast<FixedVectorType>(value->getType())) {
    Value* digest = builder.getInt32(0);
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      Value* part = digest_of(builder, builder.CreateExtractElement(value, i));
      digest = mix(builder, digest, part);
    }
    return digest;
  }
  const uint64_t bits = builder.GetInsertBlock()->getDataLayout().getTypeSizeInBits(value->getType());
  value = builder.CreateBitOrPointerCast(builder.CreateFreeze(value), builder.getIntNTy(bits));
  Value* low = builder.CreateZExtOrTrunc(value, word);
  if (bits <= 32) return low;
  Value* high = builder.CreateTrunc(builder.CreateLShr(value, 32), word);
  return mix(builder, high, low);
}

/// What the functions of one kernel have in common.
struct KernelChecks {
  const abi::KernelInfo& kernel;
  const abi::CpuVariant& variant;
  bool has_ordered_access;
  Tables tables{kernel};
  bool sees_all_local_writes = true;
  Acts local_acts, local_acts_of_callees;
  SmallPtrSet<const Value*, 8> written_objects;  ///< in global memory; null stands for any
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
    const auto narrow = [](uint32_t& granule, const MarkedAccess& access) {
      granule = granule == 0 ? access.granule() : std::min<uint64_t>(granule, access.granule());
    };
    for (const MarkedAccess& access : accesses_) {
      if (access.may_be_local) {
        narrow(tables_.contents.local_granule, access);
        whole_.local_acts.add(access.act);
        if (is_callee(function_)) whole_.local_acts_of_callees.add(access.act);
      }
      if (!access.may_be_global || whole_.variant.checks != abi::Checks::races) continue;
      narrow(tables_.contents.global_granule, access);
      if (abi::writes(access.act)) whole_.written_objects.insert_range(access.objects);
    }
    if (!whole_.kernel.cooperates) tables_.contents.local_granule = 0;
    whole_.sees_all_local_writes &= none_of(instructions(function_), passes_local_memory_to_library);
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
    for (const MarkedAccess& access : accesses_) provenance_.of(access.pointer());
    SmallVector<std::pair<Instruction*, Value*>> guarded;
    // Last to first: splitting a block then moves only what lies between two accesses.
    for (const MarkedAccess& access : reverse(accesses_)) check(access, guarded);
    // Only now, since it puts other values in the place of pointers that are loaded.
    for (const auto [part, condition] : guarded) guard(*part, condition);
    for (CallInst* call : marks_in(function_, mark::kImageWrite)) check_image_write(*call, builder_, tables_);
    for (const StringRef kind : {mark::kAccess, mark::kVariable, mark::kImageWrite, mark::kFences})
      for_each(marks_in(function_, kind), erase_mark);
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
    }
    return barriers;
  }

  [[nodiscard]] bool may_race_globally(const MarkedAccess& access) const {
    const auto& written = whole_.written_objects;
    if (!access.may_be_global || access.reads_own_write || written.empty()) return false;
    return whole_.variant.overlapping_buffers || written.contains(nullptr) ||
           any_of(access.objects, [&](const Value* object) { return !object || written.contains(object); });
  }

  void check(const MarkedAccess& access, SmallVectorImpl<std::pair<Instruction*, Value*>>& guarded) {
    const auto* size = dyn_cast<ConstantInt>(access.bytes());
    const uint32_t site = tables_.add_site(*access.mark, {.act = access.act,
                                                          .bytes = size ? size->getZExtValue() : 0,
                                                          .element_bytes = element_bytes_of(access),
                                                          .precedes_atomic = access.precedes_atomic,
                                                          .follows_atomic = access.follows_atomic});
    const Reach reach = provenance_.of(access.pointer());
    std::optional<LocalWatch> local;
    if (access.may_be_local && !access.reads_own_write && tables_.contents.local_granule != 0)
      local.emplace(access, site, reach, whole_.sees_all_local_writes, builder_, tables_);
    StoreInst* store = access.plain_store();

    builder_.insert_before(*access.mark->getNextNode(), [&] {
      Value* fits = check_bounds(access, site, provenance_, builder_, tables_);
      if (!store && fits != builder_.getTrue())
        for (Instruction* part : access.parts) guarded.emplace_back(part, fits);
      builder_.when(fits, [&] {
        if (may_race_globally(access)) tell_of_global_access(access, site, reach, store);
        if (local) local->before_access();
        if (store) builder_.Insert(store->clone());
        if (local) local->after_access();
      });
    });
    if (store) store->eraseFromParent();
  }

  void tell_of_global_access(const MarkedAccess& access, uint32_t site, const Reach& reach, StoreInst* store) {
    // What a large copy writes is not known, so no two work-items are taken to write the same.
    Value* digest = builder_.getInt32(0);
    if (store)
      digest = builder_.CreateBinaryIntrinsic(Intrinsic::umax,
                                              builder_.CreateXor(digest_of(builder_, store->getValueOperand()), kMixer),
                                              builder_.getInt32(1));
    builder_.call_hook(abi::hook::kGlobalAccess,
                       {builder_.getInt32(site), reach.object, reach.offset,
                        builder_.CreateAdd(reach.start, reach.offset), access.bytes(), digest});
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
