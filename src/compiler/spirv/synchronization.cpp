// Atomics, barriers and fences. As in OpenCL C, an atomic's scope is taken for the widest.

#include "compiler/spirv/families.h"
#include "compiler/spirv/scopes.h"

namespace claro::compiler::spirv {
namespace {

using llvm::AtomicOrdering;
using Semantics = spv::MemorySemanticsMask;
using Update = llvm::AtomicRMWInst;

bool has_atomic_size(const Type* type) {
  return type->isPointerTy() ||
         (!type->isVectorTy() && type->getScalarSizeInBits() >= 8 && llvm::isPowerOf2_32(type->getScalarSizeInBits()));
}

constexpr Kind kAtomic{"a scalar number or a pointer", has_atomic_size};
constexpr Kind kAtomicInteger{"an integer",
                              [](const Type* type) { return type->isIntegerTy() && has_atomic_size(type); }};
constexpr Kind kAtomicReal{"a real number", [](const Type* type) { return type->isFloatingPointTy(); }};
constexpr Kind kComparable{"an integer or a pointer",
                           [](const Type* type) { return type->isIntOrPtrTy() && has_atomic_size(type); }};

/// Semantics that are chosen at run time, as in unoptimised SYCL, get the strongest order.
AtomicOrdering ordering_of(const Value* semantics) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(semantics);
  const uint32_t bits = constant ? constant->getZExtValue() : UINT32_MAX;
  const bool acquires = has_bit(bits, Semantics::Acquire), releases = has_bit(bits, Semantics::Release);
  if (has_bit(bits, Semantics::SequentiallyConsistent)) return AtomicOrdering::SequentiallyConsistent;
  if (has_bit(bits, Semantics::AcquireRelease) || (acquires && releases)) return AtomicOrdering::AcquireRelease;
  return acquires ? AtomicOrdering::Acquire : releases ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
}

/// What of `order` a load can have, or a store.
AtomicOrdering for_load(AtomicOrdering order) { return llvm::AtomicCmpXchgInst::getStrongestFailureOrdering(order); }
AtomicOrdering for_store(AtomicOrdering order) {
  if (order == AtomicOrdering::SequentiallyConsistent) return order;
  return llvm::isReleaseOrStronger(order) ? AtomicOrdering::Release : AtomicOrdering::Monotonic;
}

/// The operands that every atomic starts with.
struct Target {
  explicit Target(Operation& in) : address(in.value(kPointer)) {
    in.value(kInteger);
    order = ordering_of(in.integer(32));
  }

  Value* address;
  AtomicOrdering order;
};

/// Real numbers move as integers, as they do in the library.
Type* moved_type(Type* type) {
  return type->isFloatingPointTy() ? Type::getIntNTy(type->getContext(), type->getScalarSizeInBits()) : type;
}

Value* load(Operation& in) {
  const Target target(in);
  llvm::LoadInst* loaded = in.builder.CreateLoad(moved_type(in.result(kAtomic)), target.address);
  loaded->setAtomic(for_load(target.order));
  return in.builder.CreateBitCast(loaded, in.type);
}

void store(Operation& in) {
  const Target target(in);
  Value* value = in.opcode == Op::OpAtomicStore ? in.value(kAtomic) : in.builder.getInt32(0);
  in.builder.CreateStore(in.builder.CreateBitCast(value, moved_type(value->getType())), target.address)
      ->setAtomic(for_store(target.order));
}

Value* update(Operation& in, const Target& target, Update::BinOp operation, Value* operand) {
  return in.builder.CreateAtomicRMW(operation, target.address, operand, std::nullopt, target.order);
}

Value* update(Operation& in, const Kind& kind, Update::BinOp operation) {
  const Target target(in);
  return update(in, target, operation, in.value(in.result(kind)));
}

Value* exchange(Operation& in) {
  const Target target(in);
  Value* value = in.builder.CreateBitCast(in.value(in.result(kAtomic)), moved_type(in.type));
  return in.builder.CreateBitCast(update(in, target, Update::Xchg, value), in.type);
}

Value* count(Operation& in, Update::BinOp operation) {
  return update(in, Target(in), operation, llvm::ConstantInt::get(in.result(kAtomicInteger), 1));
}

/// It never fails spuriously, so it serves as the weak form too.
Value* compare_exchange(Operation& in) {
  const Target target(in);
  const AtomicOrdering failure = for_load(ordering_of(in.integer(32)));
  Value* value = in.value(in.result(kComparable));
  Value* pair =
      in.builder.CreateAtomicCmpXchg(target.address, in.value(in.type), value, std::nullopt, target.order, failure);
  return in.builder.CreateExtractValue(pair, 0);
}

// Barriers and fences take OpenCL C's constants, which fold where SPIR-V's are constant.

Value* has_semantics(llvm::IRBuilder<>& builder, Value* semantics, Semantics wanted) {
  return builder.CreateIsNotNull(builder.CreateAnd(semantics, static_cast<uint32_t>(wanted)));
}

Value* fence_flags(llvm::IRBuilder<>& builder, Value* semantics) {
  constexpr std::pair<Semantics, uint32_t> kFlags[] = {
      {Semantics::WorkgroupMemory, 1}, {Semantics::CrossWorkgroupMemory, 2}, {Semantics::ImageMemory, 4}};
  Value* flags = builder.getInt32(0);
  for (const auto& [memory, flag] : kFlags)
    flags = builder.CreateSelect(has_semantics(builder, semantics, memory), builder.CreateOr(flags, flag), flags);
  return flags;
}

Argument memory_scope(Operation& in) {
  constexpr uint32_t kWorkGroup = 1, kAllDevices = 3;
  llvm::IRBuilder<>& builder = in.builder;
  Value* is_wide = builder.CreateICmpULE(in.integer(32), builder.getInt32(static_cast<uint32_t>(spv::Scope::Device)));
  return Argument::enumeration(
      builder.CreateSelect(is_wide, builder.getInt32(kAllDevices), builder.getInt32(kWorkGroup)), "memory_scope");
}

void barrier(Operation& in) {
  const Group group = read_group_scope(in);
  const Argument scope = memory_scope(in);
  in.call(cat(prefix_of(group), "barrier"), {fence_flags(in.builder, in.integer(32)), scope});
}

void fence(Operation& in) {
  const Argument scope = memory_scope(in);
  Value* semantics = in.integer(32);
  // Producers write mem_fence without an order.
  const AtomicOrdering given = ordering_of(semantics);
  const AtomicOrdering order = given == AtomicOrdering::Monotonic ? AtomicOrdering::AcquireRelease : given;
  in.call(
      "atomic_work_item_fence",
      {fence_flags(in.builder, semantics),
       Argument::enumeration(in.builder.getInt32(static_cast<uint32_t>(llvm::toCABI(order))), "memory_order"), scope});
}

}  // namespace

Outcome read_synchronization(Operation& in) {
  // clang-format off
  switch (in.opcode) {
    case Op::OpAtomicLoad: return load(in);
    case Op::OpAtomicStore:
    case Op::OpAtomicFlagClear: store(in); return kNoValue;
    case Op::OpAtomicExchange: return exchange(in);
    case Op::OpAtomicCompareExchange:
    case Op::OpAtomicCompareExchangeWeak: return compare_exchange(in);
    case Op::OpAtomicIIncrement: return count(in, Update::Add);
    case Op::OpAtomicIDecrement: return count(in, Update::Sub);
    case Op::OpAtomicIAdd: return update(in, kAtomicInteger, Update::Add);
    case Op::OpAtomicISub: return update(in, kAtomicInteger, Update::Sub);
    case Op::OpAtomicSMin: return update(in, kAtomicInteger, Update::Min);
    case Op::OpAtomicUMin: return update(in, kAtomicInteger, Update::UMin);
    case Op::OpAtomicSMax: return update(in, kAtomicInteger, Update::Max);
    case Op::OpAtomicUMax: return update(in, kAtomicInteger, Update::UMax);
    case Op::OpAtomicAnd: return update(in, kAtomicInteger, Update::And);
    case Op::OpAtomicOr: return update(in, kAtomicInteger, Update::Or);
    case Op::OpAtomicXor: return update(in, kAtomicInteger, Update::Xor);
    case Op::OpAtomicFAddEXT: return update(in, kAtomicReal, Update::FAdd);
    case Op::OpAtomicFMinEXT: return update(in, kAtomicReal, Update::FMin);
    case Op::OpAtomicFMaxEXT: return update(in, kAtomicReal, Update::FMax);
    case Op::OpAtomicFlagTestAndSet:
      return in.builder.CreateIsNotNull(update(in, Target(in), Update::Xchg, in.builder.getInt32(1)));
    case Op::OpControlBarrier: barrier(in); return kNoValue;
    case Op::OpMemoryBarrier: fence(in); return kNoValue;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
