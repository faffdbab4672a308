#include "compiler/cpu/checks/local_watch.h"

#include "compiler/cpu/counted_loop.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using abi::Act, abi::Log;
namespace stamp = abi::stamp;

constexpr uint64_t kMostUnrolledGranules = 8;

/// A word that starts as 0 here.
AllocaInst* new_word(IRBuilder<>& builder) {
  BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  AllocaInst* word = IRBuilder<>(&entry, entry.begin()).CreateAlloca(builder.getInt32Ty());
  builder.CreateStore(builder.getInt32(0), word);
  return word;
}

}  // namespace

LocalWatch::LocalWatch(const MarkedAccess& access, uint32_t site, const Reach& reach, CheckBuilder& builder,
                       Tables& tables)
    : access_(access),
      site_(site),
      stamped_site_(Tables::number_for_stamps(site, tables.contents.local_sites)),
      reach_(reach),
      builder_(builder),
      tables_(tables.contents),
      store_(access.plain_store()) {}

void LocalWatch::before_access() {
  const Acts near = access_.local_neighbours;
  const Act act = access_.act;
  if_local([&] {
    SmallVector<Log, 4> logs;
    if (act != Act::write && near.has(Act::write)) logs.push_back(Log::writer);
    if (abi::writes(act) && near.has(Act::read)) logs.append({Log::reader, Log::second_reader});
    if ((act == Act::read || act == Act::write) && near.has_atomic_write())
      logs.append({Log::updater, Log::second_updater});
    if (!logs.empty()) {
      Value* rival = find_rival(logs);
      builder_.rarely_when(builder_.CreateIsNotNull(rival), [&] { report(rival); });
    }

    if (act == Act::write) {
      check_writers(/*read_back=*/false);
      for_each_granule([&] { builder_.CreateStore(stamp_, slot(Log::writer)); });
    } else if (act == Act::read) {
      if (near.has(Act::write) || near.has_atomic_write()) add_witness(Log::reader, Log::second_reader);
    } else if (abi::writes(act)) {
      if (near.has(Act::read) || near.has(Act::write)) add_witness(Log::updater, Log::second_updater);
    }
  });
}

void LocalWatch::after_access() {
  if (access_.act == Act::write) if_local([&] { check_writers(/*read_back=*/true); });
}

void LocalWatch::if_local(function_ref<void()> body) {
  Type* word = builder_.getInt32Ty();
  WatchReader watch(access_, reach_, builder_);
  Value* is_local = watch.is_local();
  if (!isa<Constant>(access_.bytes()))
    is_local = builder_.CreateAnd(builder_.CreateIsNotNull(access_.bytes()), is_local);
  builder_.when(is_local, [&] {
    offset_ = watch.local_offset();
    Value* epoch = builder_.CreateLoad(word, builder_.group_state(offsetof(abi::GroupState, epoch)));
    Value* when_and_where = builder_.CreateOr(epoch, stamped_site_);
    stamp_ = builder_.CreateAdd(builder_.CreateShl(builder_.item_number(), stamp::kItemShift), when_and_where);
    body();
  });
}

void LocalWatch::for_each_granule(function_ref<void()> body) {
  constexpr uint64_t kStampBytes = sizeof(uint32_t);
  const uint64_t granule = tables_.local_granule;
  Value* first = builder_.CreateZExt(builder_.offset_in_log(offset_, granule), builder_.getInt64Ty());
  const auto visit = [&](Value* step) {
    granule_ = builder_.CreateAdd(first, step);
    body();
  };
  Value* count = builder_.CreateUDiv(access_.bytes(), builder_.getInt64(granule));
  if (const auto* known = dyn_cast<ConstantInt>(count); known && known->getZExtValue() <= kMostUnrolledGranules) {
    for (uint64_t i = 0; i < known->getZExtValue(); ++i) visit(builder_.getInt64(i * kStampBytes));
    return;
  }
  emit_counted_loop(builder_, "granule", builder_.CreateMul(count, builder_.getInt64(kStampBytes)), kStampBytes, visit);
}

Value* LocalWatch::slot(Log log) { return builder_.CreatePtrAdd(builder_.local_log(log), granule_); }

Value* LocalWatch::stamp_in(Log log) { return builder_.CreateLoad(builder_.getInt32Ty(), slot(log)); }

Value* LocalWatch::is_rival(Value* other) {
  // The stamps differ in their work-items' bits, and in none above those.
  const uint32_t least = (tables_.has_sub_group_barriers ? tables_.sub_group_size : 1) << stamp::kItemShift;
  return builder_.CreateICmpULT(builder_.CreateSub(builder_.CreateXor(other, stamp_), builder_.getInt32(least)),
                                builder_.getInt32((1U << stamp::kEpochShift) - least));
}

Value* LocalWatch::find_rival(ArrayRef<Log> logs, bool read_back) {
  Type* word = builder_.getInt32Ty();
  AllocaInst* rival = new_word(builder_);
  for_each_granule([&] {
    for (const Log log : logs) {
      Value* other = builder_.CreateLoad(word, read_back ? builder_.afresh(slot(log)) : slot(log));
      Value* earlier = builder_.CreateLoad(word, rival);
      builder_.CreateStore(builder_.CreateSelect(is_rival(other), other, earlier), rival);
    }
  });
  return builder_.CreateLoad(word, rival);
}

void LocalWatch::add_witness(Log first, Log second) {
  for_each_granule([&] {
    Value* earlier = stamp_in(first);
    Value* is_stale = builder_.CreateICmpUGE(builder_.CreateXor(earlier, stamp_), builder_.getInt32(stamp::kEpochStep));
    builder_.CreateStore(builder_.CreateSelect(is_stale, stamp_, earlier), slot(first));
    builder_.when(is_rival(builder_.CreateLoad(builder_.getInt32Ty(), builder_.afresh(slot(first)))),
                  [&] { builder_.CreateStore(stamp_, slot(second)); });
  });
}

/// Work-items that store the same value, as to set a flag, do not race.
void LocalWatch::check_writers(bool read_back) {
  Value* rival = find_rival(Log::writer, read_back);
  builder_.rarely_when(builder_.CreateIsNotNull(rival), [&] {
    builder_.when(store_ ? builder_.would_change(*store_, access_.pointer()) : builder_.getTrue(),
                  [&] { report(rival); });
  });
}

void LocalWatch::report(Value* other) {
  builder_.call_hook(abi::hook::kLocalRace, {builder_.getInt32(site_), reach_.object, reach_.offset, other});
}

}  // namespace claro::compiler
