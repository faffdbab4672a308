#include "compiler/cpu/item_queries.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <stdexcept>

#include "abi/primitives.h"
#include "compiler/cpu/roles.h"

namespace claro::compiler {
namespace {

using namespace llvm;
using Kind = Role::Kind;

class PrimitiveLowering {
 public:
  PrimitiveLowering(Function& item, const abi::KernelInfo& info, const abi::CpuVariant& variant)
      : item_(item), info_(info), variant_(variant), builder_(item.getContext()) {}

  /// Null if `call` is not one of the queries.
  Value* value_of(CallInst& call) {
    using namespace abi::primitive;
    builder_.SetInsertPoint(&call);
    const std::string_view name = call.getCalledOperand()->getName();
    for (const auto& [primitive, kind] : {std::pair{kDimensions, Kind::dimensions},
                                          {kPrintfBuffer, Kind::printf_buffer},
                                          {kProgramVariables, Kind::program_variables},
                                          {kOutbox, Kind::outbox},
                                          {kSubGroupId, Kind::sub_group_id},
                                          {kLane, Kind::lane}})
      if (name == primitive) return parameter_for(item_, {kind});
    if (name == kGlobalId) return by_dimension(call, Kind::origin);
    for (const auto& [primitive, kind] : {std::pair{kGlobalSize, Kind::global_size},
                                          {kGlobalOffset, Kind::global_offset},
                                          {kLocalId, Kind::local_id},
                                          {kLocalSize, Kind::local_size},
                                          {kEnqueuedLocalSize, Kind::enqueued_size},
                                          {kGroupId, Kind::group_id},
                                          {kGroupCount, Kind::group_count}})
      if (name == primitive) return by_dimension(call, kind);
    return nullptr;
  }

 private:
  Value* by_dimension(CallInst& call, Kind kind) {
    const auto* dimension = dyn_cast<ConstantInt>(call.getArgOperand(0));
    if (!dimension || dimension->uge(3)) throw std::runtime_error("a work-item primitive has no constant dimension");
    const unsigned d = abi::turned<unsigned>({0, 1, 2}, variant_.axis)[dimension->getZExtValue()];
    if (kind == Kind::origin) return global_id(d);
    return variant_.packs_groups ? derive(kind, d) : query(kind, d);
  }

  Value* global_id(unsigned d) { return builder_.CreateAdd(query(Kind::origin, d), query(Kind::local_id, d)); }

  /// The answer in a packed group. Where a kernel puts its global id together again, the divisions cancel.
  Value* derive(Kind kind, unsigned d) {
    const auto divide = [&](Instruction::BinaryOps operation, Value* dividend) {
      Value* word = builder_.CreateTrunc(dividend, builder_.getInt32Ty());
      return builder_.CreateZExt(builder_.CreateBinOp(operation, word, builder_.getInt32(variant_.group_size[d])),
                                 dividend->getType());
    };
    switch (kind) {
      case Kind::local_size:
      case Kind::enqueued_size:
        return builder_.getInt64(variant_.group_size[d]);
      case Kind::local_id:
        return divide(Instruction::URem, global_id(d));
      case Kind::group_id:
        return divide(Instruction::UDiv, global_id(d));
      case Kind::group_count:
        return divide(Instruction::UDiv, query(Kind::global_size, d));
      default:
        return query(kind, d);
    }
  }

  Value* query(Kind kind, unsigned d) {
    const uint32_t required = info_.observes_groups ? info_.required_group_size[d] : 0;
    if (required > 0 && (kind == Kind::enqueued_size || (kind == Kind::local_size && info_.uniform_groups_only)))
      return builder_.getInt64(required);
    if (required == 1 && kind == Kind::local_id) return builder_.getInt64(0);
    return builder_.CreateZExt(parameter_for(item_, {kind, d}), builder_.getInt64Ty());
  }

  Function& item_;
  const abi::KernelInfo& info_;
  const abi::CpuVariant& variant_;
  IRBuilder<> builder_;
};

}  // namespace

void answer_item_queries(Function& function, const abi::KernelInfo& info, const abi::CpuVariant& variant) {
  PrimitiveLowering lowering(function, info, variant);
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    Value* value = call ? lowering.value_of(*call) : nullptr;
    if (!value) continue;
    call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
}

}  // namespace claro::compiler
