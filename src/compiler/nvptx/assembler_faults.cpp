#include "compiler/nvptx/assembler_faults.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

#include "compiler/nvptx/address_spaces.h"
#include "compiler/nvptx/write_ptx.h"
#include "support/text.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// 0 for a constant.
unsigned register_bits(StringRef operand) {
  return operand.starts_with("%rd") ? 64 : operand.starts_with("%rs") ? 16 : operand.starts_with("%r") ? 32 : 0;
}

/// `line` is like `st.global.v2.b8 [%rd1], {%r1, %r2};`.
std::string mend_store(StringRef line) {
  const auto [place, sources] = line.split("], ");
  unsigned stored = 0;
  if (getToken(place).first.rsplit(".b").second.getAsInteger(10, stored)) return line.str();
  std::string conversions;
  std::vector<std::string> operands;
  for (const StringRef operand : split(sources.trim("{}; "), ", ")) {
    const unsigned held = register_bits(operand), through = held == 32 ? 16 : 32;
    if (held <= stored) {
      operands.emplace_back(operand);
      continue;
    }
    const std::string& name = operands.emplace_back(cat("%narrow", operands.size()));
    conversions +=
        cat(".reg .b", through, ' ', name, "; cvt.u", through, ".u", held, ' ', name, ", ", operand.str(), "; ");
  }
  if (conversions.empty()) return line.str();
  const std::string list = llvm::join(operands, ", ");
  return cat("\t{ ", conversions, place.ltrim().str(), "], ", operands.size() > 1 ? cat('{', list, '}') : list, "; }");
}

/// `line` is like `min.u16 %rs1, %rs2, 5;`.
std::string mend_extreme(StringRef line) {
  const auto [name, list] = getToken(line);
  const auto operands = to_vector(map_range(split(list.trim("\t; "), ", "), [](StringRef each) { return each.str(); }));
  const char sign = name[4];
  const std::string widen = cat("cvt.", sign, "32.", sign, "16 ");
  return cat("\t{ .reg .b32 %wide<2>; ", widen, "%wide0, ", operands[1], "; ", widen, "%wide1, ", operands[2], "; ",
             name.take_front(5).str(), "32 %wide0, %wide0, %wide1; cvt.u16.u32 ", operands[0], ", %wide0; }");
}

/// `line` is like `mul.hi.u32 %r1, %r2, 5;`.
std::string mend_high_product(StringRef line) {
  const auto [name, list] = getToken(line);
  const auto [result, factors] = list.trim("\t; ").split(", ");
  return cat("\t{ .reg .b64 %product; mul.wide", name.take_back(4).str(), " %product, ", factors.str(),
             "; shr.u64 %product, %product, 32; cvt.u32.u64 ", result.str(), ", %product; }");
}

/// `line` is like `.global .u64 p$ = table$-4;`.
std::string mend_initial_value(StringRef line) { return llvm::join(split(line, "$-"), "$+-"); }

std::string mend(StringRef line) {
  if (line.starts_with(".global ")) return mend_initial_value(line);
  if (is_contained({"mul.hi.u32", "mul.hi.s32"}, getToken(line).first)) return mend_high_product(line);
  if (line.starts_with("\tst.")) return mend_store(line);
  const bool is_extreme = is_contained({"min.u16", "min.s16", "max.u16", "max.s16"}, getToken(line).first);
  return is_extreme ? mend_extreme(line) : line.str();
}

bool may_see_others(const LoadInst& load) {
  const Value* object = getUnderlyingObject(load.getPointerOperand());
  const auto* parameter = dyn_cast<Argument>(object);
  return !load.hasMetadata(LLVMContext::MD_invariant_load) && !isa<AllocaInst>(object) &&
         !(parameter && parameter->hasByValAttr()) &&
         is_contained({kGeneric, kGlobal, kShared}, load.getPointerAddressSpace());
}

/// The mask of the lanes that wait for each other at `call`, or null.
Value* lanes_that_meet(IntrinsicInst& call) {
  const StringRef name = call.getCalledFunction()->getName();
  if (name.starts_with("llvm.nvvm.barrier")) return ConstantInt::getAllOnesValue(Type::getInt32Ty(call.getContext()));
  return name.starts_with("llvm.nvvm.shfl.sync") || name.starts_with("llvm.nvvm.vote") ? call.getArgOperand(0)
                                                                                       : nullptr;
}

}  // namespace

void allow_for_late_lanes(Function& function) {
  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* own_lane = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_lanemask_eq, {});
  Value* lower_lanes = builder.CreateIntrinsic(Intrinsic::nvvm_read_ptx_sreg_lanemask_lt, {});
  Value* zero = builder.CreateZExt(builder.CreateAnd(own_lane, lower_lanes), builder.getInt64Ty());
  for (Instruction& instruction : instructions(function)) {
    builder.SetInsertPoint(&instruction);
    if (auto* load = dyn_cast<LoadInst>(&instruction); load && may_see_others(*load))
      load->setOperand(LoadInst::getPointerOperandIndex(), builder.CreatePtrAdd(load->getPointerOperand(), zero));
    auto* call = dyn_cast<IntrinsicInst>(&instruction);
    if (Value* lanes = call ? lanes_that_meet(*call) : nullptr)
      builder.CreateIntrinsic(Intrinsic::nvvm_bar_warp_sync, {lanes});
  }
}

void avoid_packed_integers(Function& function, FunctionAnalysisManager& analyses) {
  const auto may_be_packed = [](const Instruction& instruction) {
    const Type* type = instruction.getType();
    return isa<BinaryOperator, IntrinsicInst, SelectInst>(instruction) && type->isVectorTy() &&
           type->isIntOrIntVectorTy() && type->getScalarSizeInBits() <= 16;
  };
  if (any_of(instructions(function), may_be_packed)) ScalarizerPass().run(function, analyses);
}

void define_phi_inputs(Function& function) {
  for (BasicBlock& block : function)
    for (PHINode& phi : block.phis())
      for (Use& input : phi.incoming_values())
        if (isa<UndefValue>(input)) input = Constant::getNullValue(phi.getType());
}

std::string mend_instructions(StringRef ptx) { return rewrite_lines(ptx, mend); }

}  // namespace claro::compiler::nvptx
