#include "compiler/cpu/checks/watch_reader.h"

#include "compiler/common/ir.h"

namespace claro::compiler {

using namespace llvm;

std::optional<uint32_t> sole_argument_of(const MarkedAccess& access, const abi::KernelInfo& kernel) {
  const auto* parameter = access.objects.size() == 1 ? dyn_cast_or_null<Argument>(access.objects[0]) : nullptr;
  return parameter ? watched_argument(*parameter, kernel) : std::nullopt;
}

/// Through a parameter, the vectorizer knows a table for one small object.
Value* WatchReader::member(size_t offset, Type* type) {
  if (const std::optional<uint32_t> argument = sole_argument_of(access_, builder_.kernel()))
    return builder_.argument_word(abi::watch_offset(builder_.kernel(), *argument) + offset);
  Value* watch = builder_.CreateIntToPtr(reach_.watch, builder_.getPtrTy());
  LoadInst* load = builder_.CreateLoad(type, builder_.CreatePtrAdd(watch, builder_.getInt64(offset)));
  mark_invariant(*load);
  return load;
}

Value* WatchReader::table(size_t offset) {
  return member(offset, builder_.getPtrTy(static_cast<unsigned>(abi::AddressSpace::global)));
}

Value* WatchReader::offset() {
  if (sole_argument_of(access_, builder_.kernel())) return reach_.offset;
  // Program-scope variables share one watch.
  Value* start = member(offsetof(abi::Extent, start), builder_.getInt64Ty());
  return builder_.CreateAdd(builder_.CreateSub(reach_.start, start), reach_.offset);
}

Value* WatchReader::has(uint32_t concerns) {
  if (!access_.may_be_buffer) return builder_.getFalse();
  Value* all = member(offsetof(abi::Watch, concerns), builder_.getInt64Ty());
  return builder_.CreateIsNotNull(builder_.CreateAnd(all, concerns));
}

Value* WatchReader::written() {
  Value* start = table(offsetof(abi::Watch, written));
  return builder_.CreatePtrAdd(start, offset());
}

Value* WatchReader::offset_among_windows(Value* within) {
  Value* bias = builder_.CreateAdd(member(offsetof(abi::Watch, window_bias), builder_.getInt64Ty()), within);
  return builder_.CreateAdd(offset(), bias);
}

Value* WatchReader::stamps(abi::GlobalLog log, uint32_t granule, Value* within) {
  Value* start = table(offsetof(abi::Watch, logs) + static_cast<size_t>(log) * sizeof(uint64_t));
  if (!abi::has_windows(granule))
    return builder_.CreatePtrAdd(start, builder_.offset_in_log(builder_.CreateAdd(offset(), within), granule));
  Value* mask = builder_.CreateNot(builder_.CreateShl(builder_.getInt64(-1), window_shift()));
  Value* in_window = builder_.CreateAnd(offset_among_windows(within), mask);
  return builder_.CreatePtrAdd(start, builder_.offset_in_log(in_window, granule));
}

Value* WatchReader::window(Value* within) {
  Value* shift = window_shift();
  return builder_.CreateTrunc(builder_.CreateLShr(offset_among_windows(within), shift), builder_.getInt32Ty());
}

Value* WatchReader::start_in_local_memory() {
  Value* memory = builder_.CreatePtrToInt(builder_.parameter({Role::Kind::local_memory}), builder_.getInt64Ty());
  return builder_.CreateSub(reach_.start, memory);
}

Value* WatchReader::is_local() {
  if (!access_.may_be_local) return builder_.getFalse();
  // A pointer that the device knows nothing of may be anywhere.
  if (access_.is_local && !is_contained(access_.objects, nullptr)) return builder_.getTrue();
  return builder_.CreateICmpULT(start_in_local_memory(), builder_.parameter({Role::Kind::local_bytes}));
}

Value* WatchReader::local_offset() {
  Value* object = builder_.CreateTrunc(start_in_local_memory(), builder_.getInt32Ty());
  return builder_.CreateAdd(object, builder_.CreateTrunc(reach_.offset, builder_.getInt32Ty()));
}

}  // namespace claro::compiler
