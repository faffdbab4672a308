#include "compiler/cpu/checks/global_watch.h"

#include "compiler/cpu/counted_loop.h"

namespace claro::compiler {

using namespace llvm;
using abi::Act, abi::GlobalLog, abi::GlobalStamps;

GlobalWatch::GlobalWatch(const MarkedAccess& access, uint32_t site, const Reach& reach, const abi::RaceNeeds& needs,
                         CheckBuilder& builder, Tables& tables)
    : access_(access),
      site_(site),
      stamped_site_(Tables::number_for_stamps(site, tables.contents.global_sites)),
      granule_(needs.granule),
      logs_(needs.logs),
      reach_(reach),
      builder_(builder),
      tables_(tables.contents),
      watch_(access, reach, builder),
      store_(access.plain_store()) {}

void GlobalWatch::before_access() {
  const Act act = access_.act;
  for_stamps([&] {
    Value *writer = builder_.getInt32(0), *other = writer;
    if (keeps(GlobalLog::writer)) writer = rival_in(load(slot(GlobalLog::writer)), writer);
    if (keeps(GlobalLog::reader) && abi::writes(act)) other = rival_in(load(slot(GlobalLog::reader)), other);
    if (keeps(GlobalLog::updater) && (act == Act::read || act == Act::write))
      other = rival_in(load(slot(GlobalLog::updater)), other);
    report(writer, other);
    if (act == Act::read && keeps(GlobalLog::reader)) add_witness(GlobalLog::reader);
    if (act != Act::write && abi::writes(act) && keeps(GlobalLog::updater)) add_witness(GlobalLog::updater);
  });
}

/// The stamp follows the value, so that a thread which sees the one can compare the other.
void GlobalWatch::after_access() {
  if (access_.act != Act::write) return;
  for_stamps([&] {
    store(each(stamp_), GlobalLog::writer);
    Value* none = builder_.getInt32(0);
    report(rival_in(load(builder_.afresh(slot(GlobalLog::writer))), none), none);
  });
}

void GlobalWatch::for_stamps(function_ref<void()> body) {
  Value* count = builder_.CreateUDiv(access_.bytes(), builder_.getInt64(granule_));
  builder_.when(builder_.both(watch_.has(abi::concern::kMayRace), builder_.CreateIsNotNull(count)), [&] {
    Value* own = own_stamp();
    type_ = builder_.getInt32Ty();
    const auto visit = [&](Value* within) {
      within_ = within;
      stamp_ = own;
      if (abi::has_windows(granule_)) {
        Value* span = layout(offsetof(GlobalStamps, span));
        stamp_ = builder_.CreateOr(builder_.CreateMul(watch_.window(within), span), own);
      }
      body();
    };
    if (const auto* known = dyn_cast<ConstantInt>(count); known && known->getZExtValue() <= abi::kMostStampsAtOnce) {
      type_ = builder_.words(known->getZExtValue());
      visit(builder_.getInt64(0));
    } else {
      emit_counted_loop(builder_, "stamp", access_.bytes(), granule_, visit);
    }
  });
}

Value* GlobalWatch::layout(size_t member) {
  return builder_.CreateTrunc(builder_.header_word(offsetof(abi::CheckHeader, stamps) + member), builder_.getInt32Ty());
}

Value* GlobalWatch::own_stamp() {
  Type* word = builder_.getInt32Ty();
  if (tables_.orders_groups()) {
    Value* group = builder_.CreateLoad(word, builder_.group_state(offsetof(abi::GroupState, global_stamp)));
    Value* step = builder_.CreateLoad(word, builder_.group_state(offsetof(abi::GroupState, item_step)));
    group = builder_.CreateOr(group, stamped_site_);
    return builder_.CreateOr(builder_.CreateMul(builder_.item_number(), step), group);
  }
  Value* place = layout(offsetof(GlobalStamps, id_bias));
  for (const unsigned d : {2U, 1U, 0U}) {
    Value* origin = builder_.CreateTrunc(builder_.parameter({Role::Kind::origin, d}), word);
    Value* id = builder_.CreateAdd(origin, builder_.parameter({Role::Kind::local_id, d}));
    Value* step = layout(offsetof(GlobalStamps, id_steps) + d * sizeof(uint64_t));
    place = builder_.CreateAdd(builder_.CreateMul(id, step), place);
  }
  place = builder_.CreateAnd(place, builder_.CreateSub(layout(offsetof(GlobalStamps, span)), builder_.getInt32(1)));
  return builder_.CreateOr(place, builder_.CreateOr(layout(offsetof(GlobalStamps, base)), stamped_site_));
}

Value* GlobalWatch::each(Value* word) {
  const auto* vector = dyn_cast<FixedVectorType>(type_);
  return vector ? builder_.CreateVectorSplat(vector->getNumElements(), word) : word;
}

Value* GlobalWatch::slot(GlobalLog log) { return watch_.stamps(log, granule_, within_); }

void GlobalWatch::store(Value* stamps, GlobalLog log) { builder_.CreateAlignedStore(stamps, slot(log), Align(4)); }

Value* GlobalWatch::are_rivals(Value* stamps) {
  Value* difference = builder_.CreateXor(stamps, each(stamp_));
  const auto lies_between = [&](size_t low_member, size_t high_member) {
    Value *low = layout(low_member), *high = layout(high_member);
    Value* above = builder_.CreateSub(difference, each(low));
    return builder_.CreateICmpULT(above, each(builder_.CreateSub(high, low)));
  };
  if (!tables_.orders_groups()) return lies_between(offsetof(GlobalStamps, least_rival), offsetof(GlobalStamps, span));
  Value* in_group = lies_between(offsetof(GlobalStamps, least_rival), offsetof(GlobalStamps, epoch_step));
  return builder_.CreateOr(lies_between(offsetof(GlobalStamps, group_step), offsetof(GlobalStamps, span)), in_group);
}

Value* GlobalWatch::rival_in(Value* stamps, Value* otherwise) {
  const auto hits = builder_.components(are_rivals(stamps));
  for (const auto [hit, stamp] : zip_equal(hits, builder_.components(stamps)))
    otherwise = builder_.CreateSelect(hit, stamp, otherwise);
  return otherwise;
}

/// The first of several rivals stays. Threads that all read one element then leave its stamp's cache line alone.
void GlobalWatch::add_witness(GlobalLog log) {
  Value* several = each(layout(offsetof(GlobalStamps, several)));
  const auto joined = [&](Value* stamps, Value* hits) {
    Value* shared = builder_.CreateOr(stamps, several);
    return builder_.CreateSelect(hits, shared, each(stamp_));
  };
  Value* earlier = load(slot(log));
  Value* wanted = joined(earlier, are_rivals(earlier));
  builder_.when(builder_.any(builder_.CreateICmpNE(wanted, earlier)), [&] {
    store(wanted, log);
    Value* left = load(builder_.afresh(slot(log)));
    builder_.rarely_when(builder_.any(builder_.CreateICmpNE(left, wanted)),
                         [&] { store(joined(left, are_rivals(left)), log); });
  });
}

void GlobalWatch::report(Value* writer, Value* other) {
  builder_.rarely_when(builder_.CreateIsNotNull(builder_.CreateOr(writer, other)), [&] {
    Value* counts = builder_.CreateIsNotNull(writer);
    if (store_) counts = builder_.CreateAnd(builder_.would_change(*store_, access_.pointer()), counts);
    builder_.call_hook(abi::hook::kGlobalRace, {builder_.getInt32(site_), reach_.object, reach_.offset,
                                                builder_.CreateSelect(counts, writer, other)});
  });
}

}  // namespace claro::compiler
