#include "compiler/cpu/remarks.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/lowering/debug_lines.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/instructions.h"
#include "compiler/vectorizer/memory_access.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

std::string_view slowness_of(Instruction& instruction, const ShapeAnalysis& shapes) {
  if (all_of(instruction.operands(), [&](const Value* operand) { return shapes.of(operand).is_uniform(); })) return "";
  if (is_scalar_call(instruction)) return "a call runs lane by lane where it is reached";
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) && !shapes.of(instruction.getOperand(0)).is_uniform())
    return "an atomic operation runs lane by lane";
  Value* pointer = getLoadStorePointerOperand(&instruction);
  if (!pointer) return "";
  switch (choose_access_method(instruction, {pointer, shapes.of(pointer)})) {
    case AccessMethod::block:
    case AccessMethod::table:
      return "";
    case AccessMethod::tested_block:
      return "an access is tested at run time for neighbouring addresses";
    case AccessMethod::scattered:
      return isa<LoadInst>(instruction) ? "a load gathers: neighbours along x do not read neighbouring addresses"
                                        : "a store scatters: neighbours along x do not write neighbouring addresses";
    case AccessMethod::lane_by_lane:
      break;
  }
  return "a volatile or atomic access runs lane by lane";
}

}  // namespace

void Remarks::keep_lines(Module& module) {
  LLVMContext& context = module.getContext();
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (!instruction.getDebugLoc() || !(instruction.mayReadOrWriteMemory() || is_scalar_call(instruction))) continue;
      Constant* line = ConstantInt::get(Type::getInt32Ty(context), instruction.getDebugLoc().getLine());
      instruction.setMetadata(annotation::kLine, MDNode::get(context, ConstantAsMetadata::get(line)));
    }
  }
  detach_debug_info(module);
}

void Remarks::add_slow_operations(Function& region, const ShapeAnalysis& shapes) {
  for (Instruction& instruction : instructions(region)) {
    const std::string_view what = slowness_of(instruction, shapes);
    const MDNode* line = instruction.getMetadata(annotation::kLine);
    if (!what.empty())
      by_line_.emplace(line ? mdconst::extract<ConstantInt>(line->getOperand(0))->getZExtValue() : 0, what);
    if (!what.empty() && instruction.getDebugLoc()) located_.emplace_back(instruction.getDebugLoc().get(), what);
  }
}

std::string Remarks::text(std::string_view kernel, const Plan& plan, unsigned rows) const {
  const WidthChoice& choice = plan.choice;
  const std::string prefix = cat("remark: kernel '", kernel, "'");
  std::string text = cat(prefix, ": ", choice.width == 1 ? "scalar" : cat(choice.width, " work-items per vector"),
                         choice.reason.empty() ? "" : ", because ", choice.reason, '\n');
  if (plan.loop_width > 0) text += cat(prefix, ": ", plan.loop_width, " iterations of a loop per vector\n");
  if (rows > 1) text += cat(prefix, ": ", rows, " rows of work-items share their loads\n");
  for (const auto& [line, what] : by_line_) text += cat(prefix, line > 0 ? cat(", line ", line) : "", ": ", what, '\n');
  return text;
}

}  // namespace claro::compiler
