#include "compiler/cpu/checks/stored_origins.h"

namespace claro::compiler {

using namespace llvm;

bool StoredOrigins::may_be_unwritten(const TrackedBytes& place) const {
  return keeps(place) &&
         (place.variable || !place.access->marked->reads_own_write || place.access->marked->may_be_local);
}

bool StoredOrigins::keeps(const TrackedBytes& place) const {
  if (place.variable) return place.variable->may_be_unwritten;
  const MarkedAccess* access = place.access ? place.access->marked : nullptr;
  return access && (access->may_be_buffer || (access->may_be_local && local_granule_ != 0));
}

uint64_t StoredOrigins::size_of(Type* type) const {
  return builder_.GetInsertBlock()->getDataLayout().getTypeStoreSize(type);
}

Type* StoredOrigins::flags_for(Type* type) {
  const uint64_t word = MinAlign(MinAlign(sizeof(uint64_t), size_of(type->getScalarType())), size_of(type));
  return builder_.words(size_of(type) / word, 8 * word);
}

Value* StoredOrigins::private_log(const TrackedBytes& place) {
  return builder_.CreatePtrAdd(place.variable->log(), builder_.offset_in_log(place.offset, place.variable->granule));
}

Value* StoredOrigins::local_log(const TrackedBytes& place, WatchReader& watch) {
  Value* offset = watch.local_offset();
  offset = builder_.CreateAdd(offset, builder_.CreateTrunc(place.offset, builder_.getInt32Ty()));
  offset = builder_.CreateZExt(builder_.offset_in_log(offset, local_granule_), builder_.getInt64Ty());
  return builder_.CreatePtrAdd(builder_.local_log(abi::Log::origins), offset);
}

Origins StoredOrigins::load(Value* log, uint64_t granule, Type* type) {
  Type* words = builder_.words(std::max<uint64_t>(size_of(type) / granule, 1));
  return regroup(builder_, builder_.components(builder_.CreateAlignedLoad(words, log, Align(4))),
                 component_count(type));
}

void StoredOrigins::store(Value* log, uint64_t granule, Type* type, const Origins& origins) {
  const uint64_t count = size_of(type) / granule;
  Value* words = count == 0 ? builder_.getInt32(0) : builder_.joined(regroup(builder_, origins, count));
  builder_.CreateAlignedStore(words, log, Align(4));
}

Origins StoredOrigins::originate(const TrackedBytes& place, ArrayRef<Value*> is_unwritten, Origins origins) {
  const CheckedAccess& access = *place.access;
  builder_.rarely_when(builder_.CreateOr(is_unwritten), [&] {
    builder_.call_hook(abi::hook::kUnwrittenRead, {builder_.getInt32(access.site), access.reach.object,
                                                   builder_.CreateAdd(access.reach.offset, place.offset)});
  });
  for (const auto [origin, condition] : zip_equal(origins, is_unwritten))
    origin = builder_.CreateSelect(condition, builder_.getInt32(access.site + 1), origin);
  return origins;
}

Origins StoredOrigins::read(const TrackedBytes& place, Type* type, bool is_guarded) {
  Origins written(component_count(type), builder_.getInt32(0));
  if (!may_be_unwritten(place)) return written;
  if (place.variable) return load(private_log(place), place.variable->granule, type);

  WatchReader watch(*place.access->marked, place.access->reach, builder_);
  const auto read_flags = [&] {
    Value* address = builder_.CreatePtrAdd(watch.written(), place.offset);
    Value* flags = builder_.CreateAlignedLoad(flags_for(type), address, Align(1));
    const Origins blanks = builder_.components(builder_.CreateIsNull(flags));
    return originate(place, regroup(builder_, blanks, written.size()), written);
  };
  Origins origins = builder_.values_when(watch.has(abi::concern::kHasUnwritten), written, [&] {
    return builder_.values_when(is_guarded ? builder_.getTrue() : place.access->fits, written, read_flags);
  });
  if (local_granule_ == 0) return origins;
  return builder_.values_when(watch.is_local(), origins, [&] {
    const Origins kept = load(local_log(place, watch), local_granule_, type);
    Origins blanks;
    for (Value* origin : kept)
      blanks.push_back(builder_.CreateICmpEQ(origin, builder_.getInt32(abi::origin::kUntouched)));
    return originate(place, blanks, kept);
  });
}

void StoredOrigins::write(const TrackedBytes& place, Type* type, const Origins& origins, bool is_copy) {
  if (!keeps(place)) return;
  if (place.variable) return store(private_log(place), place.variable->granule, type, origins);

  WatchReader watch(*place.access->marked, place.access->reach, builder_);
  builder_.when(watch.has(abi::concern::kHasUnwritten), [&] {
    Type* flags = flags_for(type);
    Value* value = Constant::getAllOnesValue(flags);
    if (is_copy) {
      Value* words = builder_.joined(regroup(builder_, origins, component_count(flags)));
      value = builder_.CreateSExt(builder_.CreateIsNull(words), flags);
    }
    builder_.CreateAlignedStore(value, builder_.CreatePtrAdd(watch.written(), place.offset), Align(1));
  });
  if (local_granule_ != 0)
    builder_.when(watch.is_local(), [&] { store(local_log(place, watch), local_granule_, type, origins); });
}

}  // namespace claro::compiler
