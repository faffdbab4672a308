#include "compiler/nvptx/entry.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <stdexcept>

#include "abi/primitives.h"
#include "compiler/common/by_value.h"
#include "compiler/common/ir.h"
#include "compiler/common/primitive_calls.h"
#include "compiler/nvptx/address_spaces.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;
using abi::GpuPiece;
namespace primitive = abi::primitive;

constexpr Align kPieceAlignment = Align::Of<GpuPiece>();

using Registers = std::array<Intrinsic::ID, 3>;
constexpr Registers kThread{Intrinsic::nvvm_read_ptx_sreg_tid_x, Intrinsic::nvvm_read_ptx_sreg_tid_y,
                            Intrinsic::nvvm_read_ptx_sreg_tid_z};
constexpr Registers kThreads{Intrinsic::nvvm_read_ptx_sreg_ntid_x, Intrinsic::nvvm_read_ptx_sreg_ntid_y,
                             Intrinsic::nvvm_read_ptx_sreg_ntid_z};
constexpr Registers kBlock{Intrinsic::nvvm_read_ptx_sreg_ctaid_x, Intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                           Intrinsic::nvvm_read_ptx_sreg_ctaid_z};

/// Emits what a thread knows of its launch.
class Thread {
 public:
  Thread(Function& entry, const EntryPlan& plan, IRBuilder<>& builder)
      : builder_(builder), plan_(plan), variant_(plan.variant), piece_(entry.getArg(0)) {
    if (!plan.takes_table) return;
    Value* rows = builder.CreateAlignedLoad(builder.getPtrTy(kGlobal), piece_, Align(8));
    Value* row_bytes =
        builder.CreateAlignedLoad(builder.getInt64Ty(), at(offsetof(abi::GpuTable, row_bytes)), Align(8));
    piece_ =
        builder.CreateInBoundsPtrAdd(rows, builder.CreateMul(row_bytes, wide(builder.CreateIntrinsic(kBlock[1], {}))));
  }

  /// Which of its block's groups the thread is running.
  unsigned turn = 0;

  LoadInst* load(Type* type, uint64_t offset) {
    LoadInst* value = builder_.CreateAlignedLoad(type, at(offset), commonAlignment(kPieceAlignment, offset));
    if (plan_.takes_table) mark_invariant(*value);
    return value;
  }
  Value* at(uint64_t offset) { return builder_.CreateInBoundsPtrAdd(piece_, builder_.getInt64(offset)); }

  Value* has_work() {
    Value* inside = builder_.getTrue();
    if (plan_.takes_table) inside = builder_.CreateICmpULT(block(2), narrow_field(offsetof(GpuPiece, groups), 2));
    if (plan_.kernel.observes_groups) return inside;
    for (unsigned d = 0; d < 3; ++d) {
      const uint32_t local = variant_.local_size[d], global = variant_.global_size[d];
      if (local == 1 || (global != 0 && global % local == 0)) continue;
      inside = builder_.CreateAnd(inside, builder_.CreateICmpULT(position(d), items(d)));
    }
    return inside;
  }

  Value* answer(const CallInst& call) {
    const std::string_view name = call.getCalledFunction()->getName();
    if (call.arg_size() == 1) return answer(name, cast<ConstantInt>(call.getArgOperand(0))->getZExtValue());
    if (name == primitive::kSubGroupId) return builder_.CreateUDiv(flat_local_id(), builder_.getInt32(abi::kWarpSize));
    if (name == primitive::kDimensions) return load(call.getType(), offsetof(GpuPiece, dimensions));
    if (name == primitive::kPrintfBuffer) return load(call.getType(), offsetof(GpuPiece, printf_buffer));
    if (name == primitive::kProgramVariables) return load(call.getType(), offsetof(GpuPiece, program_variables));
    if (name == primitive::kOutbox) return load(call.getType(), offsetof(GpuPiece, outbox));
    throw std::runtime_error(cat("the GPU has no primitive ", name));
  }

 private:
  Value* answer(std::string_view name, unsigned d) {
    const bool whole = variant_.is_whole;
    const auto after = [&](uint64_t start, Value* step) {
      return whole ? wide(step) : builder_.CreateNUWAdd(wide_field(start, d), wide(step));
    };
    if (name == primitive::kLocalId) return wide(local_id(d));
    if (name == primitive::kLocalSize) return wide(local_size(d));
    if (name == primitive::kGlobalId) return after(offsetof(GpuPiece, origin), position(d));
    if (name == primitive::kGroupId) return after(offsetof(GpuPiece, first_group), block(d));
    if (name == primitive::kGlobalOffset) return after(offsetof(GpuPiece, global_offset), builder_.getInt32(0));
    if (name == primitive::kGlobalSize) return whole ? wide(items(d)) : wide_field(offsetof(GpuPiece, global_size), d);
    if (name == primitive::kGroupCount) return whole ? wide(groups(d)) : wide_field(offsetof(GpuPiece, group_count), d);
    if (name == primitive::kEnqueuedLocalSize)
      return wide(whole || plan_.kernel.uniform_groups_only ? local_size(d)
                                                            : narrow_field(offsetof(GpuPiece, enqueued_local_size), d));
    throw std::runtime_error(cat("the GPU has no primitive ", name));
  }

  Value* wide(Value* value) { return builder_.CreateZExt(value, builder_.getInt64Ty(), "", /*IsNonNeg=*/true); }
  Value* wide_field(uint64_t start, unsigned d) { return load(builder_.getInt64Ty(), start + d * sizeof(uint64_t)); }
  Value* narrow_field(uint64_t start, unsigned d) {
    LoadInst* value = load(builder_.getInt32Ty(), start + d * sizeof(uint32_t));
    value->setMetadata(LLVMContext::MD_range,
                       MDBuilder(builder_.getContext()).createRange(APInt(32, 1), APInt(32, abi::kMaxPieceItems + 1)));
    return value;
  }

  /// `bound` is 0 if it is not known.
  Value* below(Intrinsic::ID special_register, uint32_t bound) {
    if (bound == 1) return builder_.getInt32(0);
    CallInst* value = builder_.CreateIntrinsic(special_register, {});
    if (bound != 0) value->addRangeRetAttr({APInt(32, 0), APInt(32, bound)});
    return value;
  }
  Value* multiply_add(Value* a, Value* b, Value* c) {
    return builder_.CreateAdd(builder_.CreateMul(a, b, "", true, true), c, "", true, true);
  }

  [[nodiscard]] uint32_t known_groups(unsigned d) const {
    return variant_.global_size[d] == 0 ? 0 : divide_up(variant_.global_size[d], variant_.local_size[d]);
  }
  Value* known_or_field(uint32_t known, uint64_t start, unsigned d) {
    return known != 0 ? builder_.getInt32(known) : narrow_field(start, d);
  }
  Value* items(unsigned d) { return known_or_field(variant_.global_size[d], offsetof(GpuPiece, items), d); }
  Value* groups(unsigned d) { return known_or_field(known_groups(d), offsetof(GpuPiece, groups), d); }
  Value* local_id(unsigned d) {
    if (!plan_.takes_table || d == 0) return below(kThread[d], variant_.local_size[d]);
    Value* row = builder_.CreateIntrinsic(kThread[1], {});
    return d == 1 ? builder_.CreateURem(row, local_size(1)) : builder_.CreateUDiv(row, local_size(1));
  }
  Value* local_size(unsigned d) {
    if (variant_.local_size[d] != 0) return builder_.getInt32(variant_.local_size[d]);
    if (!plan_.takes_table || d == 0) return builder_.CreateIntrinsic(kThreads[d], {});
    Value* enqueued = narrow_field(offsetof(GpuPiece, enqueued_local_size), d);
    return plan_.kernel.observes_groups ? builder_.CreateBinaryIntrinsic(Intrinsic::umin, enqueued, items(d))
                                        : enqueued;
  }
  Value* flat_local_id() {
    return multiply_add(multiply_add(local_id(2), local_size(1), local_id(1)), local_size(0), local_id(0));
  }

  /// The group's place in the piece.
  Value* block(unsigned d) {
    if (plan_.takes_table) {
      Value* rest = builder_.CreateIntrinsic(kBlock[0], {});
      for (unsigned inner = 0; inner < d; ++inner) rest = builder_.CreateUDiv(rest, groups(inner));
      return d == 2 ? rest : builder_.CreateURem(rest, groups(d));
    }
    if (d != 0) return below(kBlock[d], known_groups(d));
    return multiply_add(below(kBlock[0], known_groups(0) / plan_.groups_per_block),
                        builder_.getInt32(plan_.groups_per_block), builder_.getInt32(turn));
  }
  /// The work-item's place in the piece.
  Value* position(unsigned d) { return multiply_add(block(d), local_size(d), local_id(d)); }

  IRBuilder<>& builder_;
  const EntryPlan& plan_;
  const abi::GpuVariant& variant_;
  Value* piece_;
};

Value* load_argument(const Argument& parameter, const EntryPlan& plan, Thread& thread, SharedLayout& shared,
                     IRBuilder<>& builder) {
  const abi::ArgumentInfo& slot = plan.kernel.arguments[parameter.getArgNo()];
  const uint64_t offset = sizeof(GpuPiece) + slot.offset;
  Type* type = parameter.getType();
  if (parameter.hasByValAttr())
    return copy_by_value(parameter, thread.at(offset), commonAlignment(kPieceAlignment, offset), builder);
  if (slot.kind == abi::ArgumentKind::local_pointer) {
    Value* start = builder.CreateAnd(thread.load(builder.getInt32Ty(), offset), -abi::kMaxAlignment);
    return builder.CreateInBoundsPtrAdd(shared.new_base(), builder.CreateZExt(start, builder.getInt64Ty()));
  }
  for (const abi::GpuVariant::Constant& known : plan.variant.constants)
    if (known.argument == parameter.getArgNo() && type->isIntegerTy()) return ConstantInt::get(type, known.value);
  LoadInst* value = thread.load(type, offset);
  if (plan.variant.has_separate_buffers &&
      (slot.kind == abi::ArgumentKind::global_pointer || slot.kind == abi::ArgumentKind::constant_pointer))
    value->setMetadata(
        LLVMContext::MD_align,
        MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt64(abi::kMaxAlignment))));
  return value;
}

void answer_primitives(Function& entry, Thread& thread, IRBuilder<>& builder) {
  for (Instruction& instruction : make_early_inc_range(instructions(entry))) {
    if (!undefined_callee(instruction)) continue;
    auto* call = cast<CallInst>(&instruction);
    builder.SetInsertPoint(call);
    call->replaceAllUsesWith(thread.answer(*call));
    call->eraseFromParent();
  }
}

std::string entry_name(StringRef kernel) {
  std::string name = kernel.str();
  for (char& c : name)
    if (!isAlnum(c) && c != '_') c = '$';
  const bool is_reserved = is_contained({"_", "$", "A7", "WARP_SZ", "function_name", "inlined_at"}, name);
  return is_reserved ? name + '$' : name;
}

/// The assembler takes a limit as it stands, though the block may then be too large to launch.
uint64_t registers_that_fit(uint64_t asked, const EntryPlan& plan) {
  constexpr uint64_t kPerBlock = 65536, kThreadStep = 128, kRegisterStep = 8;
  const auto& size = plan.variant.local_size;
  const uint64_t threads = size[0] != 0 ? uint64_t{size[0]} * size[1] * size[2] : plan.variant.max_group_size;
  return threads == 0 ? asked : std::min(asked, alignDown(kPerBlock / alignTo(threads, kThreadStep), kRegisterStep));
}

Function& declare_entry(Function& kernel, const EntryPlan& plan) {
  LLVMContext& context = kernel.getContext();
  kernel.setName("");
  auto* type = FunctionType::get(Type::getVoidTy(context), {PointerType::get(context, kGeneric)}, false);
  Function& entry =
      *Function::Create(type, Function::ExternalLinkage, entry_name(plan.kernel.name), kernel.getParent());
  entry.setCallingConv(CallingConv::PTX_Kernel);
  entry.setConvergent();
  entry.setDoesNotThrow();
  const uint64_t bytes = plan.takes_table ? sizeof(abi::GpuTable) : sizeof(GpuPiece) + plan.kernel.argument_bytes;
  entry.addParamAttrs(0, AttrBuilder(context)
                             .addByValAttr(ArrayType::get(Type::getInt8Ty(context), bytes))
                             .addAlignmentAttr(kPieceAlignment)
                             .addAttribute(Attribute::NoAlias)
                             .addAttribute(Attribute::ReadOnly));
  if (plan.variant.local_size[0] != 0)
    entry.addFnAttr("nvvm.reqntid", claro::join(plan.variant.local_size, ","));
  else if (plan.variant.max_group_size != 0)
    entry.addFnAttr("nvvm.maxntid", cat(plan.variant.max_group_size));
  if (const uint64_t registers = kernel.getFnAttributeAsParsedInteger("nvvm.maxnreg", plan.variant.max_registers))
    entry.addFnAttr("nvvm.maxnreg", cat(registers_that_fit(registers, plan)));
  else if (plan.variant.loads_in_flight != 0 && (plan.variant.local_size[0] != 0 || plan.variant.max_group_size != 0))
    entry.addFnAttr("nvvm.minctasm", "1");  // or the assembler saves registers for blocks that never come
  return entry;
}

}  // namespace

Function& make_entry(Function& kernel, const EntryPlan& plan, SharedLayout& shared) {
  Function& entry = declare_entry(kernel, plan);
  LLVMContext& context = entry.getContext();
  IRBuilder<> builder(BasicBlock::Create(context, "", &entry));
  Thread thread(entry, plan, builder);
  SmallVector<SmallVector<Value*>> arguments(plan.groups_per_block);
  for (auto& of_turn : arguments)
    for (const Argument& parameter : kernel.args())
      of_turn.push_back(load_argument(parameter, plan, thread, shared, builder));
  for (Argument& parameter : kernel.args()) parameter.removeAttr(Attribute::ByVal);

  BasicBlock *work = BasicBlock::Create(context, "", &entry), *done = BasicBlock::Create(context, "", &entry);
  builder.CreateCondBr(thread.has_work(), work, done);
  ReturnInst::Create(context, done);
  Instruction* end = BranchInst::Create(done, work);
  for (; thread.turn < plan.groups_per_block; ++thread.turn) {
    builder.SetInsertPoint(end);
    if (thread.turn > 0 && shared.is_used())
      builder.CreateIntrinsic(Intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
    InlineFunctionInfo info;
    const InlineResult result = InlineFunction(*builder.CreateCall(&kernel, arguments[thread.turn]), info);
    if (!result.isSuccess()) throw std::runtime_error(cat("cannot inline the kernel: ", result.getFailureReason()));
    answer_primitives(entry, thread, builder);
  }
  kernel.eraseFromParent();
  return entry;
}

Value* load_hidden(Hidden constant, Function& entry, const EntryPlan& plan) {
  IRBuilder<> builder(&*entry.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return Thread(entry, plan, builder)
      .load(builder.getInt32Ty(), constant == Hidden::zero ? offsetof(GpuPiece, zero) : offsetof(GpuPiece, one));
}

}  // namespace claro::compiler::nvptx
