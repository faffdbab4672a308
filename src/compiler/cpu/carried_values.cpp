#include "compiler/cpu/carried_values.h"

#include <llvm/IR/InstIterator.h>

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/IR/IntrinsicInst.h>
#include "compiler/cpu/private_memory.h"
#include "compiler/cpu/roles.h"
#include "compiler/cpu/skipped_barriers.h"
#include "compiler/vectorizer/addresses.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/instructions.h"

namespace claro::compiler {
namespace {

using namespace llvm;

// A scalar operation costs 1.
constexpr unsigned kVectorOperationCost = 8, kMaxRecomputationCost = 32, kTooCostly = kMaxRecomputationCost + 1;

Function& function_of(const IRBuilder<>& builder) { return *builder.GetInsertBlock()->getParent(); }

Value* address(IRBuilder<>& builder, Role::Kind block, uint64_t offset) {
  return builder.CreatePtrAdd(parameter_for(function_of(builder), {block}), builder.getInt64(offset));
}

Value* lane_times(IRBuilder<>& builder, int64_t factor, Type* type) {
  Value* lane = builder.CreateZExt(parameter_for(function_of(builder), {Role::Kind::lane}), builder.getInt64Ty());
  return builder.CreateTrunc(builder.CreateMul(lane, builder.getInt64(factor)), type);
}

/// `value` plus `stride` for each lane.
Value* skew(IRBuilder<>& builder, Value* value, int64_t stride) {
  if (stride == 0) return value;
  if (value->getType()->isPointerTy())
    return builder.CreatePtrAdd(value, lane_times(builder, stride, builder.getInt64Ty()));
  return builder.CreateAdd(value, lane_times(builder, stride, value->getType()));
}

/// Whether nothing but accesses sees it. Those reach all of a small object with an offset of 32 bits.
bool is_only_accessed(const Value* pointer) {
  SmallSetVector<const Value*, 16> derived;
  derived.insert(pointer);
  for (size_t next = 0; next < derived.size(); ++next) {
    for (const User* user : derived[next]->users()) {
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user))
        derived.insert(user);
      else if (!isa<LoadInst>(user) && !(isa<StoreInst>(user) && user->getOperand(0) != derived[next]) &&
               !is_prefetch(*user))
        return false;
    }
  }
  return true;
}

}  // namespace

bool CarriedValues::Home::is_like(const Home& other) const {
  return per == other.per && stored_type == other.stored_type && object == other.object &&
         (per != Per::vector || shape.stride == other.shape.stride);
}

CarriedValues::CarriedValues(Function& item, ArrayRef<BasicBlock*> resumptions, bool tolerates_skipping)
    : item_(item), in_group_(item, width_of(item), Scope::group), in_vector_(item, width_of(item)) {
  for (BasicBlock* resumption : resumptions) items_may_leave_ |= !in_group_.schedule().step(resumption).parked.empty();
  if (auto skipped = items_may_leave_ && tolerates_skipping ? find_skipped_barriers(in_group_.schedule(), resumptions)
                                                            : std::nullopt) {
    held_regions_ = std::move(skipped->held);
    out_of_phase_ = std::move(skipped->out_of_phase);
    group_bytes_ = held_regions_->getBitWidth() / 8;
  }
  find_live_values(resumptions);
  for (auto& [resumption, live] : live_) {
    const Values used = std::exchange(live, {});
    for (Instruction* value : used) settle(value, live);
  }
  place_homes();
}

void CarriedValues::find_live_values(ArrayRef<BasicBlock*> resumptions) {
  for (BasicBlock* resumption : resumptions) live_[resumption];
  for (Instruction& value : instructions(item_)) {
    SmallVector<BasicBlock*, 16> pending;
    for (const Use& use : value.uses()) {
      auto* user = cast<Instruction>(use.getUser());
      pending.push_back(isa<PHINode>(user) ? cast<PHINode>(user)->getIncomingBlock(use) : user->getParent());
    }
    SmallPtrSet<BasicBlock*, 16> seen{value.getParent()};
    while (!pending.empty()) {
      BasicBlock* block = pending.pop_back_val();
      if (!seen.insert(block).second) continue;
      if (auto* entry = live_.find(block); entry != live_.end()) entry->second.insert(&value);
      append_range(pending, predecessors(block));
    }
  }
}

bool CarriedValues::is_out_of_phase(const Instruction* value) const {
  return out_of_phase_.contains(value->getParent());
}

bool CarriedValues::is_common(const Instruction* value) const {
  return in_group_.of(value).is_uniform() && !is_out_of_phase(value);
}

unsigned CarriedValues::recomputation_cost(Value* value) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || is_common(instruction)) return 0;
  if (const auto known = costs_.find(value); known != costs_.end()) return known->second;
  unsigned cost = kTooCostly;
  const bool is_pure =
      isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst, MinMaxIntrinsic>(value);
  const bool is_slow =
      (instruction->isIntDivRem() && !isa<Constant>(instruction->getOperand(1))) || instruction->isFPDivRem();
  if (is_pure && !is_slow) {
    cost = in_vector_.of(value).has_base() ? 1 : kVectorOperationCost;
    for (Value* operand : instruction->operands()) cost = std::min(kTooCostly, cost + recomputation_cost(operand));
  }
  return costs_[value] = cost;
}

/// Adds `value` to `live`, after whatever it is recomputed from.
void CarriedValues::settle(Instruction* value, Values& live) {
  if (live.contains(value)) return;
  if (!is_common(value) && recomputation_cost(value) <= kMaxRecomputationCost) {
    for (Value* operand : value->operands())
      if (auto* instruction = dyn_cast<Instruction>(operand)) settle(instruction, live);
  } else if (!homes_.contains(value)) {
    homes_[value] = make_home(value);
  }
  live.insert(value);
}

CarriedValues::Home CarriedValues::make_home(Instruction* value) const {
  const unsigned width = in_vector_.width();
  const bool keeps_shapes = width > 1 && !item_.hasFnAttribute(annotation::kTakesTurns) && !is_out_of_phase(value);
  Home home{Home::Per::item, 0, value->getType(), nullptr, keeps_shapes ? in_vector_.of(value) : Shape::varying()};
  if (value->getType()->isPointerTy()) home.object = object_of(value);
  if (home.object) home.stored_type = Type::getInt64Ty(value->getContext());
  if (value->getType()->isIntegerTy(1)) home.stored_type = Type::getInt32Ty(value->getContext());
  if (is_common(value)) {
    home.per = Home::Per::group;
    return home;
  }
  if (value->getType()->isIntegerTy(1) && !home.shape.is_uniform()) home.shape = Shape::varying();
  if (home.object && width > 1 && !home.shape.is_exact() && isInt<32>(home.shape.stride) &&
      AddressPattern(value, home.shape).small_object && is_only_accessed(value)) {
    home.stored_type = Type::getInt32Ty(value->getContext());
    if (home.shape.exact_bits >= 32) home.shape.exact_bits = Shape::kAllBits;
  }
  if (home.shape.is_exact()) home.per = Home::Per::vector;
  return home;
}

// The values that one variable has on its way round a loop share a home if no barrier sees two of them. Otherwise each
// turn would copy them from one to the other.
void CarriedValues::place_homes() {
  EquivalenceClasses<const Value*> variables;
  for (const BasicBlock& block : item_)
    for (const PHINode& phi : block.phis())
      for (const Value* incoming : phi.incoming_values())
        if (isa<Instruction>(incoming)) variables.unionSets(&phi, incoming);
  DenseMap<const Value*, BitVector> barriers;
  for (const auto [index, live] : enumerate(make_second_range(live_)))
    for (const Instruction* value : live) barriers.try_emplace(value, live_.size()).first->second.set(index);

  struct Taken {
    const Home* home;
    BitVector barriers;
  };
  DenseMap<const Value*, SmallVector<Taken, 1>> by_variable;
  const DataLayout& layout = item_.getDataLayout();
  for (auto& [value, home] : homes_) {
    const uint64_t size = layout.getTypeAllocSize(home.stored_type);
    if (home.per == Home::Per::group) {
      home.offset = std::exchange(group_bytes_, group_bytes_ + alignTo(size, 8));
      continue;
    }
    auto& taken = by_variable[variables.getOrInsertLeaderValue(value)];
    const BitVector& own = barriers.at(value);
    // The lanes of a vector may wait at different barriers.
    const bool may_share = home.per == Home::Per::item || !items_may_leave_;
    auto* vacant =
        find_if(taken, [&](const Taken& each) { return each.home->is_like(home) && !each.barriers.anyCommon(own); });
    if (may_share && vacant != taken.end()) {
      home.offset = vacant->home->offset;
      vacant->barriers |= own;
      continue;
    }
    home.offset = reserve_private_memory(item_, home.per == Home::Per::vector ? size : size * in_vector_.width(),
                                         layout.getABITypeAlign(home.stored_type));
    taken.push_back({&home, own});
  }
}

bool CarriedValues::share_home(Instruction* first, Instruction* second) const {
  const Home &a = homes_.find(first)->second, &b = homes_.find(second)->second;
  return a.per != Home::Per::group && a.is_like(b) && a.offset == b.offset;
}

Value* CarriedValues::item_slot(IRBuilder<>& builder, uint64_t offset, Type* type) {
  return skew(builder, address(builder, Role::Kind::private_memory, offset),
              function_of(builder).getDataLayout().getTypeAllocSize(type));
}

StoreInst* CarriedValues::save(IRBuilder<>& builder, Instruction* value, Value* current) const {
  const Home& home = homes_.find(value)->second;
  if (home.object) {
    const auto* parameter = dyn_cast<Argument>(home.object);
    Value* object = parameter ? function_of(builder).getArg(parameter->getArgNo()) : home.object;
    Value* end = builder.CreatePtrToInt(current, builder.getInt64Ty());
    current = builder.CreateSub(end, builder.CreatePtrToInt(object, builder.getInt64Ty()));
  }
  if (current->getType() != home.stored_type) current = builder.CreateZExtOrTrunc(current, home.stored_type);
  if (home.per == Home::Per::group)
    return builder.CreateAlignedStore(current, address(builder, Role::Kind::carried_out, home.offset), Align(8));
  if (home.per == Home::Per::item)
    return builder.CreateStore(current, item_slot(builder, home.offset, home.stored_type));
  current = skew(builder, current, -home.shape.stride);
  return builder.CreateStore(current, address(builder, Role::Kind::private_memory, home.offset));
}

Value* CarriedValues::reload(IRBuilder<>& builder, Instruction* value) const {
  const Home& home = homes_.find(value)->second;
  Value* stored = nullptr;
  switch (home.per) {
    case Home::Per::group:
      stored =
          builder.CreateAlignedLoad(home.stored_type, address(builder, Role::Kind::carried_in, home.offset), Align(8));
      break;
    case Home::Per::vector:
      stored = builder.CreateLoad(home.stored_type, address(builder, Role::Kind::private_memory, home.offset));
      stored = skew(builder, stored, home.shape.stride);
      break;
    case Home::Per::item:
      LoadInst* load = builder.CreateLoad(home.stored_type, item_slot(builder, home.offset, home.stored_type));
      if (home.shape.is_strided()) {
        // The base is read from lane 0's slot, which is stale once that work-item has left.
        const unsigned exact_bits = items_may_leave_ ? 0 : home.shape.exact_bits;
        const auto number = [&](uint64_t n) { return ConstantAsMetadata::get(builder.getInt64(n)); };
        load->setMetadata(annotation::kShape,
                          MDNode::get(load->getContext(), {number(home.shape.stride), number(exact_bits)}));
      }
      stored = load;
      break;
  }
  if (home.object)
    return builder.CreatePtrAdd(builder.CreateAddrSpaceCast(home.object, value->getType()),
                                builder.CreateSExt(stored, builder.getInt64Ty()));
  return builder.CreateTrunc(stored, value->getType());
}

DenseMap<Value*, Value*> CarriedValues::restore(BasicBlock* resumption) const {
  IRBuilder<> builder(&resumption->front());
  DenseMap<Value*, Value*> restored;
  for (Instruction* value : live_at(resumption)) {
    if (is_stored(value)) {
      restored[value] = reload(builder, value);
      continue;
    }
    Instruction* copy = builder.Insert(value->clone(), value->getName());
    for (Use& operand : copy->operands()) operand = restored.lookup_or(operand, operand.get());
    restored[value] = copy;
  }
  return restored;
}

}  // namespace claro::compiler
