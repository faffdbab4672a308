#include "compiler/cpu/checks/unwritten.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/cpu/checks/unwritten_bits.h"
#include "compiler/cpu/counted_loop.h"
#include "compiler/lowering/marks.h"
#include "compiler/lowering/marks_unwritten.h"
#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act;

/// Null unless the instruction writes memory.
Value* target_of(Instruction& instruction) {
  if (auto* store = dyn_cast<StoreInst>(&instruction)) return store->getPointerOperand();
  return isa<MemIntrinsic, AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0) : nullptr;
}

class UnwrittenChecks {
 public:
  UnwrittenChecks(Function& function, ArrayRef<CheckedAccess> accesses, uint32_t local_granule, Provenance& provenance,
                  CheckBuilder& builder, Tables& tables)
      : provenance_(provenance),
        builder_(builder),
        tables_(tables),
        variables_(function, provenance),
        memory_(builder, local_granule),
        flow_(builder),
        bits_(builder, flow_) {
    for (const CheckedAccess& access : accesses) accesses_[access.marked->mark] = &access;
    for (BasicBlock* block : ReversePostOrderTraversal<Function*>(&function))
      append_range(code_, make_pointer_range(*block));
  }

  void run() {
    find_doubtful();
    find_needed();
    bits_.choose_among(needed_);
    for (Instruction* instruction : code_) {
      if (needed_.contains(instruction) && !guarded_results_.contains(instruction)) give_origins(*instruction);
      if (Value* target = target_of(*instruction)) check_write(*instruction, target);
      if (Value* value = steering_value(*instruction); value && doubtful_.contains(value))
        builder_.insert_before(*instruction, [&] {
          report(flow_.worst(flow_.of(value)), *instruction, instruction->isTerminator() ? Act::branch : Act::address);
        });
    }
    flow_.complete_phis();
    bits_.complete_phis();
  }

 private:
  /// Without its offset, so it adds no code.
  TrackedBytes memory_at(Value* pointer) const { return {access_of(pointer), variables_.at(pointer)}; }

  const CheckedAccess* access_of(Value* pointer, APInt* offset = nullptr) const {
    APInt sum(64, 0);
    const DataLayout& layout = code_.front()->getDataLayout();
    return accesses_.lookup(pointer->stripAndAccumulateConstantOffsets(layout, offset ? *offset : sum, true));
  }

  /// Order: while no block is open.
  TrackedBytes place_of(Value* pointer, Instruction& user) {
    APInt within(64, 0);
    TrackedBytes place{access_of(pointer, &within), variables_.at(pointer)};
    place.offset = builder_.getInt(within);
    if (!place.variable || !place.variable->may_be_unwritten) return place;
    const Reach reach = place.access ? place.access->reach : provenance_.of(pointer);
    IRBuilder<> behind(place.access ? place.access->marked->mark : &user);
    Value* offset = place.variable->offset_of(place.access ? place.access->marked->pointer() : pointer, reach, behind);
    place.offset = place.access ? behind.CreateAdd(offset, place.offset) : offset;
    return place;
  }

  /// The condition of a branch of the source, or the address of one of its accesses.
  Value* steering_value(Instruction& instruction) const {
    if (instruction.hasMetadata(mark::kDecision)) {
      if (auto* choice = dyn_cast<SwitchInst>(&instruction)) return choice->getCondition();
      auto* branch = dyn_cast<BranchInst>(&instruction);
      return branch && branch->isConditional() ? branch->getCondition() : nullptr;
    }
    return accesses_.contains(&instruction) ? instruction.getOperand(0) : nullptr;
  }

  void doubt(PrivateVariable* variable) {
    if (variable && !std::exchange(variable->may_be_unwritten, true)) doubtful_.insert_range(variable->readers);
  }

  /// A copy is doubtful if its source is.
  void find_doubtful() {
    for (Instruction* instruction : code_) {
      const auto* copy = dyn_cast<MemTransferInst>(instruction);
      Value* source = copy ? copy->getRawSource() : isa<LoadInst>(instruction) ? instruction->getOperand(0) : nullptr;
      if (source ? memory_.may_be_unwritten(memory_at(source)) : as_mark(instruction, mark::kUnwritten) != nullptr)
        doubtful_.insert(instruction);
    }
    for (size_t next = 0; next < doubtful_.size(); ++next) {
      if (auto* copy = dyn_cast<MemTransferInst>(doubtful_[next])) doubt(variables_.at(copy->getRawDest()));
      for (const Use& use : doubtful_[next]->uses()) {
        auto* user = cast<Instruction>(use.getUser());
        if (Value* target = target_of(*user); target && target != use && !isa<MemTransferInst>(user))
          doubt(variables_.at(target));
        if (OriginFlow::passes_through(use)) doubtful_.insert(user);
      }
    }
  }

  void find_needed() {
    const auto need = [&](Value* value) {
      if (value && doubtful_.contains(value)) needed_.insert(value);
    };
    for (Instruction* instruction : code_) {
      need(steering_value(*instruction));
      Value* target = target_of(*instruction);
      if (target && (memory_.keeps(memory_at(target)) || is_unmarked_output(target)))
        for (Value* operand : instruction->operands())
          if (operand != target) need(operand);
    }
    for (size_t next = 0; next < needed_.size(); ++next)
      for (const Use& operand : cast<User>(needed_[next])->operands())
        if (OriginFlow::passes_through(operand)) need(operand);
  }

  /// Built-ins store so to images, pipes, the buffer of printf and the room of work-group functions. What a block
  /// captures is stored so too, and need not be used.
  bool is_unmarked_output(Value* target) const {
    return !builder_.kernel().uses_device_enqueue && !access_of(target) &&
           (points_into(*target, abi::AddressSpace::global) || points_into(*target, abi::AddressSpace::local));
  }

  void give_origins(Instruction& instruction) {
    if (const CallInst* declaration = as_mark(&instruction, mark::kUnwritten)) {
      const uint32_t variable = tables_.add_variable(abi::MemoryObject::Kind::private_memory,
                                                     declaration->getFnAttr(mark::kName).getValueAsString());
      const uint32_t site = tables_.add_site(instruction, {.act = Act::declare, .object = variable});
      const bool is_data = cast<ConstantInt>(declaration->getArgOperand(1))->isOne();
      Value* origin = builder_.getInt32(site + 1 + (is_data ? abi::origin::kIsData : 0));
      return flow_.set(&instruction, Origins(component_count(instruction.getType()), origin));
    }
    if (!isa<LoadInst>(instruction) || !memory_.may_be_unwritten(memory_at(instruction.getOperand(0)))) {
      flow_.derive(instruction);
      return bits_.refine(instruction);
    }
    // After the load, as a store's code is before it, since another thread may have published the value.
    const TrackedBytes place = place_of(instruction.getOperand(0), instruction);
    // Outside the load's guard, a buffer that is all written costs one test of a flag.
    PHINode* result =
        place.variable || place.access->marked->may_be_local ? nullptr : guarded_result(instruction, place);
    Instruction& next = result ? *result->getParent()->getFirstNonPHIIt() : *instruction.getNextNode();
    builder_.insert_before(next, [&] {
      flow_.set(result ? result : &instruction, memory_.read(place, instruction.getType(), /*is_guarded=*/!result));
    });
    if (result) guarded_results_.insert(result);
  }

  /// What stands for the load in the code that follows, and is 0 if that was out of bounds.
  static PHINode* guarded_result(Instruction& load, const TrackedBytes& place) {
    return isa<Constant>(place.access->fits) || !load.hasOneUse() ? nullptr : dyn_cast<PHINode>(load.user_back());
  }

  void check_write(Instruction& write, Value* target) {
    const bool is_output = is_unmarked_output(target);
    if (is_output ? !isa<StoreInst>(write) || !doubtful_.contains(write.getOperand(0))
                  : !memory_.keeps(memory_at(target)))
      return;
    const TrackedBytes place = place_of(target, write);
    if (auto* block = dyn_cast<MemIntrinsic>(&write)) return check_block(*block, place);
    builder_.insert_before(write, [&] {
      if (!isa<StoreInst>(write)) return check_update(write, place);
      Value* value = write.getOperand(0);
      if (is_output) return report(flow_.worst(flow_.of(value)), write, Act::write);
      check_store(write, place, value->getType(), stored_origins(write, place),
                  write.hasMetadata(mark::kCopy) ? Copy::whole : Copy::none);
    });
  }

  /// Memory keeps no single bits. So a partly written word counts as written where its other bits may be padding, or
  /// may be yet to come.
  Origins stored_origins(Instruction& store, const TrackedBytes& place) {
    Value* value = store.getOperand(0);
    const auto reads_same_object = [&](Value* source) {
      const CheckedAccess* read = isa<LoadInst>(source) ? access_of(getLoadStorePointerOperand(source)) : nullptr;
      return read && any_of(read->marked->objects, [&](const Value* object) {
               return !object || is_contained(place.access->marked->objects, object);
             });
    };
    if (place.variable || store.hasMetadata(mark::kCopy)) return bits_.unless_partly_written(value);
    const bool is_update = any_of(bits_.sources_of(value), reads_same_object);
    // Origins below kIsData are mostly reads, and the others private variables.
    if (place.access->marked->is_local) return bits_.unless_partly_written(value, is_update ? 0 : abi::origin::kIsData);
    return is_update ? bits_.unless_partly_written(value, 0, abi::origin::kIsData - 1) : flow_.of(value);
  }

  enum class Copy : uint8_t { none, whole, part };

  /// A struct may be copied with unwritten padding. That then stays unwritten.
  void check_store(Instruction& write, const TrackedBytes& place, Type* type, const Origins& origins, Copy copy) {
    if (!place.variable && place.access->marked->may_be_buffer) {
      Value *none = builder_.getInt32(0), *origin = flow_.worst(origins);
      if (copy != Copy::none && !is_written(origin)) {
        Value* otherwise = copy == Copy::whole ? regroup(builder_, origins, 1)[0] : none;
        origin = builder_.CreateSelect(builder_.CreateICmpUGE(origin, builder_.getInt32(abi::origin::kIsData)), origin,
                                       otherwise);
      }
      if (!is_written(origin)) {
        WatchReader watch(*place.access->marked, place.access->reach, builder_);
        report(origin, write, Act::write, watch.has(abi::concern::kIsGlobal));
      }
    }
    memory_.write(place, type, origins, copy != Copy::none);
  }

  void check_update(Instruction& update, const TrackedBytes& place) {
    Type* type = update.getOperand(1)->getType();
    const Origins written(component_count(type), builder_.getInt32(0));
    const Act act = place.access->marked->act;
    Origins used = act == Act::atomic_write ? written : memory_.read(place, type);
    Value* found = flow_.worst(used);
    builder_.when(act == Act::atomic_write ? builder_.getTrue() : builder_.CreateIsNotNull(found),
                  [&] { memory_.write(place, type, written, false); });
    for (const Value* operand : drop_begin(update.operands())) used.append(flow_.of(operand));
    report(flow_.worst(used), update, act);
  }

  void check_block(MemIntrinsic& block, const TrackedBytes& to) {
    constexpr uint64_t kMostAtOnce = 64;
    auto* copy = dyn_cast<MemTransferInst>(&block);
    const TrackedBytes from = copy ? place_of(copy->getRawSource(), block) : TrackedBytes();
    const uint64_t word = word_of(block);
    const auto check_part = [&](Value* offset, uint64_t count, Copy kind) {
      Type* type = builder_.words(count, 8 * word);
      const auto moved = [&](TrackedBytes place) {
        place.offset = builder_.CreateAdd(place.offset, offset);
        return place;
      };
      const Origins origins = copy ? memory_.read(moved(from), type) : Origins(count, flow_.of(block.getOperand(1))[0]);
      check_store(block, moved(to), type, origins, kind);
    };
    builder_.insert_before(block, [&] {
      Value* bytes = builder_.CreateZExt(block.getLength(), builder_.getInt64Ty());
      builder_.when(builder_.CreateIsNotNull(bytes), [&] {
        if (const auto* known = dyn_cast<ConstantInt>(bytes); known && known->getZExtValue() <= kMostAtOnce * word)
          return check_part(builder_.getInt64(0), known->getZExtValue() / word, Copy::whole);
        emit_counted_loop(builder_, "origin", bytes, word, [&](Value* offset) { check_part(offset, 1, Copy::part); });
      });
    });
  }

  void report(Value* origin, Instruction& use, Act act, Value* condition = nullptr) {
    Value* is_fault = builder_.CreateIsNotNull(origin);
    builder_.rarely_when(condition ? builder_.both(condition, is_fault) : is_fault, [&] {
      builder_.call_hook(abi::hook::kUnwrittenUse, {builder_.getInt32(tables_.add_site(use, {.act = act})), origin});
    });
  }

  Provenance& provenance_;
  CheckBuilder& builder_;
  Tables& tables_;
  PrivateVariables variables_;
  StoredOrigins memory_;
  OriginFlow flow_;
  UnwrittenBits bits_;
  DenseMap<const Value*, const CheckedAccess*> accesses_;  ///< by their marks
  std::vector<Instruction*> code_;                         ///< each after what it uses, but for phis
  SmallPtrSet<Value*, 16> guarded_results_;
  SetVector<Value*> doubtful_;  ///< what may be unwritten
  SetVector<Value*> needed_;    ///< those of them that may reach a use
};

}  // namespace

void check_unwritten_values(Function& function, ArrayRef<CheckedAccess> accesses, uint32_t local_granule,
                            Provenance& provenance, CheckBuilder& builder, Tables& tables) {
  UnwrittenChecks(function, accesses, local_granule, provenance, builder, tables).run();
}

}  // namespace claro::compiler
