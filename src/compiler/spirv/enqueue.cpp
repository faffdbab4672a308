// Device-side enqueue, as the calls that Clang makes of it: see lowering/blocks.h.

#include "compiler/spirv/families.h"
#include "compiler/spirv/functions.h"
#include "compiler/spirv/symbols.h"
#include "compiler/spirv/variables.h"

namespace claro::compiler::spirv {
namespace {

using abi::AddressSpace;
using llvm::Function;

/// OpenCL C's ndrange_t.
Type* range_type(llvm::IRBuilder<>& builder) {
  Type* sizes = llvm::ArrayType::get(builder.getInt64Ty(), 3);
  return llvm::StructType::get(builder.getInt32Ty(), sizes, sizes, sizes);
}

/// Its address. Producers pass the range itself or a pointer to it.
Value* read_range(Operation& in) {
  Value* range = in.value();
  if (range->getType()->isPointerTy()) range = in.builder.CreateLoad(range_type(in.builder), range);
  if (range->getType() != range_type(in.builder)) fail("its range does not have the type of ndrange_t");
  return in.translation.spill(range);
}

Value* build_range(Operation& in) {
  Translation& translation = in.translation;
  Value* sizes = in.value();
  Value* group_sizes = in.value(sizes->getType());
  Value* offsets = in.value(sizes->getType());
  Value* range = translation.variable(range_type(in.builder));
  const Type* type = sizes->getType();
  if (!type->isArrayTy())
    translation.builtins.call_symbol("_Z10ndrange_1Dmmm", {range, offsets, sizes, group_sizes});
  else if (type->getArrayElementType()->isIntegerTy(64))
    translation.builtins.call_symbol(
        cat("_Z10ndrange_", type->getArrayNumElements(), "DPKmS0_S0_"),
        {range, translation.spill(offsets), translation.spill(sizes), translation.spill(group_sizes)});
  else
    fail("its sizes should have 64 bits");
  return in.builder.CreateLoad(range_type(in.builder), range);
}

/// A kernel that calls `code` with the captures, which are at `offset` in its literal.
Function& wrap(Translation& translation, Function& code, uint64_t offset) {
  llvm::SmallVector<Type*> types(code.getFunctionType()->params());
  if (types.empty()) types.push_back(translation.pointer_type(AddressSpace::generic));
  const auto is_local = [&](const Type* type) { return type == translation.pointer_type(AddressSpace::local); };
  if (!code.getReturnType()->isVoidTy() || types.front() != translation.pointer_type(AddressSpace::generic) ||
      !llvm::all_of(llvm::drop_begin(types), is_local))
    fail("a block should take a generic pointer and then local ones, and return nothing");
  Function& wrapper = create_function(translation.module, llvm::FunctionType::get(code.getReturnType(), types, false),
                                      llvm::CallingConv::SPIR_KERNEL);
  wrapper.setLinkage(Function::InternalLinkage);
  wrapper.setName(code.getName() + ".block");
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(code.getContext(), "", &wrapper));
  llvm::SmallVector<Value*> arguments(llvm::make_pointer_range(wrapper.args()));
  arguments.front() = builder.CreateInBoundsPtrAdd(arguments.front(), builder.getInt64(offset));
  create_call(builder, code, llvm::ArrayRef(arguments).take_front(code.arg_size()));
  builder.CreateRetVoid();
  translation.blocks.insert(&code);
  return wrapper;
}

struct Block {
  Value *kernel, *literal;
  size_t local_arguments;
};

/// The library wants a literal that starts with its own size, so the captures are copied into one.
Block read_block(Operation& in) {
  constexpr uint64_t kMostBytes = 1 << 20, kLeastOffset = 8, kMostAlignment = 128;
  llvm::IRBuilder<>& builder = in.builder;
  const Id id = in.id();
  auto* code = llvm::dyn_cast<Function>(in.translation.definitions.value(id).value);
  if (!code) fail('%', id, " is no function");
  if (is_import(in.translation, id)) fail("its block is imported");
  Value* captures = in.value(kPointer);
  const uint64_t bytes = in.constant();
  const llvm::Align alignment = checked_alignment(std::max<uint64_t>(in.constant(), 1));
  if (bytes > kMostBytes || alignment > kMostAlignment) fail("its block captures too much");

  const uint64_t offset = std::max(alignment.value(), kLeastOffset);
  llvm::AllocaInst* literal = in.translation.variable(llvm::ArrayType::get(builder.getInt8Ty(), offset + bytes));
  literal->setAlignment(llvm::Align(offset));
  builder.CreateStore(builder.getInt32(offset + bytes), literal);
  builder.CreateMemCpy(builder.CreateInBoundsPtrAdd(literal, builder.getInt64(offset)), literal->getAlign(), captures,
                       std::nullopt, bytes);
  Type* generic = in.translation.pointer_type(AddressSpace::generic);
  Function& wrapper = wrap(in.translation, *code, offset);
  return {builder.CreateAddrSpaceCast(&wrapper, generic), builder.CreateAddrSpaceCast(literal, generic),
          wrapper.arg_size() - 1};
}

Value* enqueue_kernel(Operation& in) {
  llvm::IRBuilder<>& builder = in.builder;
  llvm::SmallVector<Value*> arguments{in.value(Handle::queue),
                                      in.integer(32),
                                      read_range(in),
                                      in.integer(32),
                                      in.pointer(AddressSpace::generic),
                                      in.pointer(AddressSpace::generic)};
  const Block block = read_block(in);
  if (in.rest().size() != block.local_arguments) fail("it needs a size for each local argument of its block");
  Value* sizes = in.translation.variable(llvm::ArrayType::get(builder.getInt64Ty(), block.local_arguments));
  for (unsigned index = 0; in.has_more(); ++index) {
    Value* size = in.value();
    // Khronos's translator passes their addresses.
    if (size->getType()->isPointerTy()) size = builder.CreateLoad(builder.getInt64Ty(), size);
    if (!size->getType()->isIntegerTy()) fail("the size of a local argument should be an integer");
    builder.CreateStore(builder.CreateZExt(size, builder.getInt64Ty()),
                        builder.CreateConstGEP1_32(builder.getInt64Ty(), sizes, index));
  }
  arguments.append({block.kernel, block.literal, builder.getInt32(block.local_arguments), sizes});
  return in.translation.builtins.call_symbol("__enqueue_kernel_events_varargs", arguments);
}

/// `range` may be null.
Value* ask(Operation& in, const char* question, Value* range, const Block& block) {
  const std::array arguments{range, block.kernel, block.literal};
  return in.translation.builtins.call_symbol(cat("__get_kernel_", question, "_impl"),
                                             llvm::ArrayRef(arguments).drop_front(range ? 0 : 1));
}

Value* ask_of_range(Operation& in, const char* question) {
  Value* range = read_range(in);
  return ask(in, question, range, read_block(in));
}

/// The most sub-groups that a group of the block can have, or the size of a group with `count` of them.
Value* ask_of_sub_groups(Operation& in, Value* count) {
  llvm::IRBuilder<>& builder = in.builder;
  const Block block = read_block(in);
  Value* items = ask(in, "work_group_size", nullptr, block);
  Value* width = ask(in, "max_sub_group_size_for_ndrange",
                     in.translation.spill(llvm::Constant::getNullValue(range_type(builder))), block);
  if (!count) return builder.CreateUDiv(builder.CreateAdd(items, builder.CreateSub(width, builder.getInt32(1))), width);
  Value* fits = builder.CreateICmpULE(count, builder.CreateUDiv(items, width));
  return builder.CreateSelect(fits, builder.CreateMul(count, width), builder.getInt32(0));
}

}  // namespace

Outcome read_enqueue(Operation& in) {
  BuiltinCalls& builtins = in.translation.builtins;
  switch (in.opcode) {
    case Op::OpEnqueueKernel:
      return enqueue_kernel(in);
    case Op::OpEnqueueMarker:
      return builtins.call_symbol("_Z14enqueue_marker9ocl_queuejPU3AS4K12ocl_clkeventPU3AS4S0_",
                                  {in.value(Handle::queue), in.integer(32), in.pointer(AddressSpace::generic),
                                   in.pointer(AddressSpace::generic)});
    case Op::OpBuildNDRange:
      return build_range(in);
    case Op::OpGetDefaultQueue:
      return builtins.call("get_default_queue", {}, in.result(Handle::queue));
    case Op::OpGetKernelWorkGroupSize:
      return ask(in, "work_group_size", nullptr, read_block(in));
    case Op::OpGetKernelPreferredWorkGroupSizeMultiple:
      return ask(in, "preferred_work_group_size_multiple", nullptr, read_block(in));
    case Op::OpGetKernelNDrangeSubGroupCount:
      return ask_of_range(in, "sub_group_count_for_ndrange");
    case Op::OpGetKernelNDrangeMaxSubGroupSize:
      return ask_of_range(in, "max_sub_group_size_for_ndrange");
    case Op::OpGetKernelMaxNumSubgroups:
      return ask_of_sub_groups(in, nullptr);
    case Op::OpGetKernelLocalSizeForSubgroupCount:
      return ask_of_sub_groups(in, in.integer(32));
    case Op::OpCreateUserEvent:
      return builtins.call("create_user_event", {}, in.result(Handle::device_event));
    case Op::OpRetainEvent:
      return in.call("retain_event", {in.value(Handle::device_event)});
    case Op::OpReleaseEvent:
      return in.call("release_event", {in.value(Handle::device_event)});
    case Op::OpIsValidEvent:
      return in.call("is_valid_event", {in.value(Handle::device_event)});
    case Op::OpSetUserEventStatus:
      return in.call("set_user_event_status", {in.value(Handle::device_event), {in.integer(32), Sign::with}});
    case Op::OpCaptureEventProfilingInfo:
      return builtins.call_symbol("_Z28capture_event_profiling_info12ocl_clkeventiPU3AS1v",
                                  {in.value(Handle::device_event), in.integer(32), in.pointer(AddressSpace::global)});
    default:
      return std::nullopt;
  }
}

}  // namespace claro::compiler::spirv
