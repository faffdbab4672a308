#include "compiler/nvptx/loads_in_flight.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/lowering/unroll_hints.h"
#include "compiler/nvptx/address_spaces.h"
#include "support/arithmetic.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

constexpr uint64_t kMostInstructions = 1024, kUsualCount = 4;

MDNode* unroll_count(LLVMContext& context, uint64_t count) {
  return MDNode::get(context, {MDString::get(context, "llvm.loop.unroll.count"),
                               ConstantAsMetadata::get(ConstantInt::get(Type::getInt32Ty(context), count))});
}

}  // namespace

void unroll_for_loads_in_flight(Function& entry, FunctionAnalysisManager& analyses) {
  const uint64_t wanted = entry.getFnAttributeAsParsedInteger(kLoadsInFlightAttribute);
  if (wanted == 0) return;
  LLVMContext& context = entry.getContext();
  ScalarEvolution& evolution = analyses.getResult<ScalarEvolutionAnalysis>(entry);
  for (Loop* loop : analyses.getResult<LoopAnalysis>(entry).getLoopsInPreorder()) {
    // Loads do not pass branches.
    if (loop->getNumBlocks() > 1 || !may_unroll_partly(*loop, evolution)) continue;
    uint64_t registers = 0;
    for (const Instruction& instruction : *loop->getHeader())
      if (const auto* load = dyn_cast<LoadInst>(&instruction);
          load && load->getPointerAddressSpace() == kGlobal && !loop->isLoopInvariant(load->getPointerOperand()))
        registers += divide_up(entry.getDataLayout().getTypeStoreSize(load->getType()).getFixedValue(), 4);
    if (registers == 0) continue;
    const uint64_t count = bit_floor(std::min(wanted / registers, kMostInstructions / loop->getHeader()->size()));
    if (count <= kUsualCount) continue;
    // A short loop is all remainder.
    MDNode* remainder = MDNode::get(
        context, {MDString::get(context, "llvm.loop.unroll.followup_remainder"), unroll_count(context, kUsualCount)});
    loop->setLoopID(makePostTransformationMetadata(context, loop->getLoopID(), {"llvm.loop.unroll."},
                                                   {unroll_count(context, count), remainder}));
  }
}

}  // namespace claro::compiler::nvptx
