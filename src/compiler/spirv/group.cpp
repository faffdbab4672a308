// What the work-items of a group or a sub-group do together.

#include <llvm/ADT/SmallVectorExtras.h>

#include "compiler/common/by_lane.h"
#include "compiler/spirv/families.h"
#include "compiler/spirv/scopes.h"

namespace claro::compiler::spirv {
namespace {

using Scan = spv::GroupOperation;

struct Reduction {
  Op uniform, non_uniform;
  const char* name;
  const Kind& kind;
  Sign sign = Sign::none;
};

constexpr Reduction kReductions[] = {
    {Op::OpGroupIAdd, Op::OpGroupNonUniformIAdd, "add", kIntegers},
    {Op::OpGroupFAdd, Op::OpGroupNonUniformFAdd, "add", kReals},
    {Op::OpGroupIMulKHR, Op::OpGroupNonUniformIMul, "mul", kIntegers},
    {Op::OpGroupFMulKHR, Op::OpGroupNonUniformFMul, "mul", kReals},
    {Op::OpGroupUMin, Op::OpGroupNonUniformUMin, "min", kIntegers},
    {Op::OpGroupSMin, Op::OpGroupNonUniformSMin, "min", kIntegers, Sign::with},
    {Op::OpGroupFMin, Op::OpGroupNonUniformFMin, "min", kReals},
    {Op::OpGroupUMax, Op::OpGroupNonUniformUMax, "max", kIntegers},
    {Op::OpGroupSMax, Op::OpGroupNonUniformSMax, "max", kIntegers, Sign::with},
    {Op::OpGroupFMax, Op::OpGroupNonUniformFMax, "max", kReals},
    {Op::OpGroupBitwiseAndKHR, Op::OpGroupNonUniformBitwiseAnd, "and", kIntegers},
    {Op::OpGroupBitwiseOrKHR, Op::OpGroupNonUniformBitwiseOr, "or", kIntegers},
    {Op::OpGroupBitwiseXorKHR, Op::OpGroupNonUniformBitwiseXor, "xor", kIntegers},
    {Op::OpGroupLogicalAndKHR, Op::OpGroupNonUniformLogicalAnd, "and", kBooleans},
    {Op::OpGroupLogicalOrKHR, Op::OpGroupNonUniformLogicalOr, "or", kBooleans},
    {Op::OpGroupLogicalXorKHR, Op::OpGroupNonUniformLogicalXor, "xor", kBooleans},
};

constexpr Kind kMovable{"a number, a vector or a pointer", [](const Type* type) {
                          return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy() || type->isPointerTy();
                        }};

using Scalars = llvm::ArrayRef<Value*>;

/// Applies `work` to each component of `operands`, which have one type. The library has no Booleans.
Value* by_component(llvm::IRBuilder<>& builder, Scalars operands, llvm::function_ref<Value*(Scalars)> work) {
  Type* type = operands.front()->getType();
  if (type->isIntegerTy(1)) {
    const auto widen = [&](Value* operand) { return builder.CreateZExt(operand, builder.getInt32Ty()); };
    return builder.CreateTrunc(work(llvm::map_to_vector(operands, widen)), type);
  }
  if (!type->isVectorTy()) return work(operands);
  return by_lane(builder, type, operands, [&](Scalars scalars) { return by_component(builder, scalars, work); });
}

/// Calls a built-in that fetches `operands` from another work-item, as unsigned integers.
Value* move(Operation& in, const llvm::Twine& builtin, Scalars operands, llvm::ArrayRef<Argument> where) {
  llvm::IRBuilder<>& builder = in.builder;
  return by_component(builder, operands, [&](Scalars scalars) {
    Type* type = scalars.front()->getType();
    Type* bits = builder.getIntNTy(type->isPointerTy() ? 64 : type->getScalarSizeInBits());
    llvm::SmallVector<Argument, 4> arguments;
    for (Value* scalar : scalars) arguments.emplace_back(builder.CreateBitOrPointerCast(scalar, bits));
    llvm::append_range(arguments, where);
    return builder.CreateBitOrPointerCast(in.call(builtin, arguments), type);
  });
}

/// For instructions that go on with values and then a lane, a mask or a distance.
Value* shuffle(Operation& in, const char* builtin, unsigned values = 1) {
  llvm::SmallVector<Value*, 2> operands;
  while (operands.size() < values) operands.push_back(in.value(in.result(kMovable)));
  return move(in, builtin, operands, {in.integer(32)});
}

Value* broadcast(Operation& in) {
  if (read_group_scope(in) == Group::sub_group) return shuffle(in, "sub_group_broadcast");
  Value* value = in.value(in.result(kMovable));
  Value* place = in.value(kIntegers);
  place = in.builder.CreateZExt(place, place->getType()->getWithNewBitWidth(64));
  llvm::SmallVector<Argument, 3> coordinates;
  for (unsigned axis = 0; axis < components_in(place->getType()); ++axis)
    coordinates.emplace_back(place->getType()->isVectorTy() ? in.builder.CreateExtractElement(place, axis) : place);
  return move(in, "work_group_broadcast", value, coordinates);
}

Value* rotate(Operation& in) {
  Value* value = in.value(in.result(kMovable));
  Value* distance = in.integer(32);
  return move(in, "sub_group_clustered_rotate", value,
              {{distance, Sign::with}, in.has_more() ? in.integer(32) : in.call("get_max_sub_group_size")});
}

Value* vote(Operation& in, const llvm::Twine& builtin) {
  return in.builder.CreateIsNotNull(
      in.call(builtin, {{in.builder.CreateZExt(in.value(kBoolean), in.builder.getInt32Ty()), Sign::with}}));
}

Value* all_equal(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  Value* all = builder.getTrue();
  by_component(builder, in.value(kMovable), [&](Scalars scalar) {
    all = builder.CreateAnd(builder.CreateIsNotNull(in.call("sub_group_non_uniform_all_equal", {scalar.front()})), all);
    return scalar.front();
  });
  return all;
}

Value* reduce(Operation& in, const Reduction& reduction) {
  constexpr const char* kForms[] = {"reduce_", "scan_inclusive_", "scan_exclusive_"};
  const Group group = read_group_scope(in);
  const uint32_t form = in.word();
  if (form >= std::size(kForms)) fail("it should be a reduction or a scan");
  return by_component(in.builder, in.value(in.result(reduction.kind)), [&](Scalars scalar) {
    return in.call(cat(prefix_of(group), kForms[form], reduction.name), {{scalar.front(), reduction.sign}});
  });
}

void read_sub_group_scope(Operation& in) {
  if (read_group_scope(in) != Group::sub_group) fail("its execution scope should be Subgroup");
}

Value* reduce_active(Operation& in, const Reduction& reduction) {
  llvm::IRBuilder<>& builder = in.builder;
  read_sub_group_scope(in);
  const auto form = in.literal<Scan>();
  if (form > Scan::ClusteredReduce) fail("it should be a reduction or a scan");
  Value* value = in.value(in.result(reduction.kind));
  Value* lane = in.call("get_sub_group_local_id");
  Value *first = builder.getInt32(0), *end = builder.getInt32(UINT32_MAX);
  if (form == Scan::InclusiveScan) end = builder.CreateAdd(lane, builder.getInt32(1));
  if (form == Scan::ExclusiveScan) end = lane;
  if (form == Scan::ClusteredReduce) {
    Value* size = in.integer(32);
    first = builder.CreateAnd(lane, builder.CreateNeg(size));
    end = builder.CreateAdd(first, size);
  }
  return by_component(builder, value, [&](Scalars scalar) {
    return in.call(cat("sub_group_fold_", reduction.name), {{scalar.front(), reduction.sign}, first, end});
  });
}

Value* count_ballot(Operation& in) {
  constexpr const char* kForms[] = {"bit_count", "inclusive_scan", "exclusive_scan"};
  const uint32_t form = in.word();
  if (form >= std::size(kForms)) fail("it should be a reduction or a scan");
  return in.call(cat("sub_group_ballot_", kForms[form]), {in.value()});
}

/// Those that start with the scope of a sub-group, which has been read.
Value* read_non_uniform(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  const auto as_result = [&](Value* number) { return builder.CreateZExtOrTrunc(number, in.result(kInteger)); };
  // clang-format off
  switch (in.opcode) {
    case Op::OpGroupNonUniformElect: return builder.CreateIsNotNull(in.call("sub_group_elect"));
    case Op::OpGroupNonUniformAll: return vote(in, "sub_group_non_uniform_all");
    case Op::OpGroupNonUniformAny: return vote(in, "sub_group_non_uniform_any");
    case Op::OpGroupNonUniformAllEqual: return all_equal(in);
    case Op::OpGroupNonUniformBroadcast: return shuffle(in, "sub_group_non_uniform_broadcast");
    case Op::OpGroupNonUniformBroadcastFirst: return move(in, "sub_group_broadcast_first", in.value(in.result(kMovable)), {});
    case Op::OpGroupNonUniformBallot:
      return in.call("sub_group_ballot", {{builder.CreateZExt(in.value(kBoolean), builder.getInt32Ty()), Sign::with}});
    case Op::OpGroupNonUniformInverseBallot:
      return builder.CreateIsNotNull(in.call("sub_group_inverse_ballot", {in.value()}));
    case Op::OpGroupNonUniformBallotBitExtract:
      return builder.CreateIsNotNull(in.call("sub_group_ballot_bit_extract", {in.value(), in.integer(32)}));
    case Op::OpGroupNonUniformBallotBitCount: return as_result(count_ballot(in));
    case Op::OpGroupNonUniformBallotFindLSB: return as_result(in.call("sub_group_ballot_find_lsb", {in.value()}));
    case Op::OpGroupNonUniformBallotFindMSB: return as_result(in.call("sub_group_ballot_find_msb", {in.value()}));
    case Op::OpGroupNonUniformShuffle: return shuffle(in, "sub_group_shuffle");
    case Op::OpGroupNonUniformShuffleXor: return shuffle(in, "sub_group_shuffle_xor");
    case Op::OpGroupNonUniformShuffleUp: return shuffle(in, "sub_group_shuffle_up");
    case Op::OpGroupNonUniformShuffleDown: return shuffle(in, "sub_group_shuffle_down");
    default: return rotate(in);
  }
  // clang-format on
}

/// The address of a component in one of Intel's blocks, where those of the work-items are interleaved.
Value* in_block(Operation& in, Value* block, Type* component, unsigned index) {
  llvm::IRBuilder<>& builder = in.builder;
  Value* start = builder.CreateMul(in.call("get_max_sub_group_size"), builder.getInt32(index));
  return builder.CreateGEP(component, block, builder.CreateAdd(start, in.call("get_sub_group_local_id")));
}

Value* read_block(Operation& in) {
  Value* block = in.value(kPointer);
  Type* component = in.result(kIntegers)->getScalarType();
  if (component->isIntegerTy(1)) fail("its result type does not fit it");
  unsigned index = 0;
  return by_component(in.builder, llvm::Constant::getNullValue(in.type), [&](Scalars) {
    return in.builder.CreateLoad(component, in_block(in, block, component, index++));
  });
}

void write_block(Operation& in) {
  Value* block = in.value(kPointer);
  unsigned index = 0;
  by_component(in.builder, in.value(kIntegers), [&](Scalars scalar) {
    in.builder.CreateStore(scalar.front(), in_block(in, block, scalar.front()->getType(), index++));
    return scalar.front();
  });
}

std::string image_block_function(const char* verb, const Type* data) {
  return cat("intel_sub_group_block_", verb, data->isVectorTy() ? cat(components_in(data)) : "");
}

Value* read_image_block(Operation& in) {
  return in.call(image_block_function("read", in.result(kIntegers)),
                 {in.value(Handle::image), {in.value(kIntegers), Sign::with}});
}

void write_image_block(Operation& in) {
  Value* image = in.value(Handle::image);
  Value* corner = in.value(kIntegers);
  Value* data = in.value(kIntegers);
  in.call(image_block_function("write", data->getType()), {image, {corner, Sign::with}, data});
}

Value* copy_asynchronously(Operation& in) {
  if (read_group_scope(in) != Group::work_group) fail("its execution scope should be Workgroup");
  const Pointer to = in.pointer();
  return in.translation.builtins.call(
      "async_work_group_strided_copy",
      {Argument::pointer(to.address, to.pointee()), Argument::const_pointer(in.value(kPointer), to.pointee()),
       in.integer(64), in.integer(64), in.value(Handle::event)});
}

void wait_for_copies(Operation& in) {
  if (read_group_scope(in) != Group::work_group) fail("its execution scope should be Workgroup");
  Type* event = handle_type(in.builder.getContext(), Handle::event);
  in.call("wait_group_events",
          {{in.integer(32), Sign::with}, Argument::pointer(in.pointer(abi::AddressSpace::generic), event)});
}

}  // namespace

Outcome read_group(Operation& in) {
  for (const Reduction& reduction : kReductions) {
    if (in.opcode == reduction.uniform) return reduce(in, reduction);
    if (in.opcode == reduction.non_uniform) return reduce_active(in, reduction);
  }
  if ((in.opcode >= Op::OpGroupNonUniformElect && in.opcode <= Op::OpGroupNonUniformShuffleDown) ||
      in.opcode == Op::OpGroupNonUniformRotateKHR) {
    read_sub_group_scope(in);
    return read_non_uniform(in);
  }
  // clang-format off
  switch (in.opcode) {
    case Op::OpGroupAll: return vote(in, cat(prefix_of(read_group_scope(in)), "all"));
    case Op::OpGroupAny: return vote(in, cat(prefix_of(read_group_scope(in)), "any"));
    case Op::OpGroupBroadcast: return broadcast(in);
    case Op::OpGroupAsyncCopy: return copy_asynchronously(in);
    case Op::OpGroupWaitEvents: wait_for_copies(in); return kNoValue;
    case Op::OpSubgroupShuffleINTEL: return shuffle(in, "sub_group_shuffle");
    case Op::OpSubgroupShuffleXorINTEL: return shuffle(in, "sub_group_shuffle_xor");
    case Op::OpSubgroupShuffleDownINTEL: return shuffle(in, "intel_sub_group_shuffle_down", 2);
    case Op::OpSubgroupShuffleUpINTEL: return shuffle(in, "intel_sub_group_shuffle_up", 2);
    case Op::OpSubgroupBlockReadINTEL: return read_block(in);
    case Op::OpSubgroupBlockWriteINTEL: write_block(in); return kNoValue;
    case Op::OpSubgroupImageBlockReadINTEL: return read_image_block(in);
    case Op::OpSubgroupImageBlockWriteINTEL: write_image_block(in); return kNoValue;
    default: return std::nullopt;
  }
  // clang-format on
}

}  // namespace claro::compiler::spirv
