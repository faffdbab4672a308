#include "compiler/cpu/retry_loops.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/vectorizer/waiting_loops.h"

namespace claro::compiler {
namespace {

using namespace llvm;

bool is_worth_outlining(const Loop& loop, const DominatorTree& dominators) {
  constexpr size_t kMostInstructions = 40;  // a longer one gains from lanes
  const BasicBlock& body = *loop.getHeader();
  const auto is_call = [](const Instruction& each) { return isa<CallInst>(each) && !isa<IntrinsicInst>(each); };
  return loop.getNumBlocks() == 1 && body.size() <= kMostInstructions && none_of(body, is_call) &&
         only_retries(loop, dominators);
}

void outline(BasicBlock& before, BasicBlock& body, BasicBlock& after) {
  LLVMContext& context = body.getContext();
  SmallSetVector<Value*, 8> inputs;
  for (Instruction& instruction : body)
    for (Value* operand : instruction.operands())
      if (const auto* source = dyn_cast<Instruction>(operand);
          isa<Argument>(operand) || (source && source->getParent() != &body))
        inputs.insert(operand);
  SmallVector<Value*> outputs;
  for (Instruction& instruction : body)
    if (instruction.isUsedOutsideOfBlock(&body) ||
        any_of(after.phis(), [&](const PHINode& phi) { return phi.getIncomingValue(0) == &instruction; }))
      outputs.push_back(&instruction);
  const auto types_of = [](const auto& values) { return map_to_vector(values, std::mem_fn(&Value::getType)); };
  Type* result = outputs.empty() ? Type::getVoidTy(context) : StructType::get(context, types_of(outputs));
  Function* retries = Function::Create(FunctionType::get(result, types_of(inputs), false), Function::InternalLinkage,
                                       "retries", body.getModule());
  retries->addFnAttr(kRetryAttribute);

  ValueToValueMapTy copies;
  for (const auto [input, parameter] : zip_equal(inputs, retries->args())) copies[input] = &parameter;
  BasicBlock *start = BasicBlock::Create(context, "", retries), *copy = CloneBasicBlock(&body, copies, "", retries);
  IRBuilder<> builder(BasicBlock::Create(context, "", retries));
  copies[&before] = start;
  copies[&body] = copy;
  copies[&after] = builder.GetInsertBlock();
  remapInstructionsInBlocks({copy}, copies);
  BranchInst::Create(copy, start);
  const auto results = map_to_vector(outputs, [&](Value* each) -> Value* { return copies[each]; });
  outputs.empty() ? builder.CreateRetVoid() : builder.CreateAggregateRet(results.data(), results.size());

  builder.SetInsertPoint(before.getTerminator());
  CallInst* call = builder.CreateCall(retries, inputs.getArrayRef());
  for (const auto [index, output] : enumerate(outputs))
    output->replaceAllUsesWith(builder.CreateExtractValue(call, index));
  FoldSingleEntryPHINodes(&after);
  before.getTerminator()->replaceSuccessorWith(&body, &after);
  DeleteDeadBlock(&body);
}

}  // namespace

void outline_retry_loops(Function& region) {
  if (!has_ordered_access(region)) return;
  const DominatorTree dominators(region);
  const LoopInfo loops(dominators);
  SmallVector<BasicBlock*> bodies;
  for (const Loop* loop : loops.getLoopsInPreorder())
    if (is_worth_outlining(*loop, dominators)) bodies.push_back(loop->getHeader());
  const auto other_than = [](BasicBlock* body, auto neighbours) {
    return *find_if(neighbours, [&](const BasicBlock* each) { return each != body; });
  };
  for (BasicBlock* body : bodies)
    outline(*other_than(body, predecessors(body)), *body, *other_than(body, successors(body)));
}

}  // namespace claro::compiler
