#include "compiler/cpu/loop_lanes.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "compiler/cpu/inlining.h"
#include "compiler/cpu/memory_walks.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/vector_functions.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr StringLiteral kBodyAttribute = "claro-loop-body";

/// 0 unless it is a constant so small that no vector of iterations goes all round the 32 bits of an offset.
int64_t step_of(const SCEV* value, const Loop& loop) {
  const auto* walk = dyn_cast_or_null<SCEVAddRecExpr>(value);
  const auto* step =
      walk && walk->getLoop() == &loop && walk->isAffine() ? dyn_cast<SCEVConstant>(walk->getOperand(1)) : nullptr;
  return step && step->getAPInt().isSignedIntN(20) ? step->getAPInt().getSExtValue() : 0;
}

bool is_counter(PHINode& phi, const Loop& loop, ScalarEvolution& evolution) {
  Type* type = phi.getType();
  return (type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64)) &&
         step_of(evolution.getSCEV(&phi), loop) != 0;
}

/// Whether all lie in one record, and the next iteration's in the next.
bool stay_in_own_record(ArrayRef<Instruction*> accesses, const Loop& loop, ScalarEvolution& evolution) {
  const SCEV* first = walk_of(*accesses.front(), loop, evolution);
  const int64_t step = step_of(first, loop);
  int64_t start = 0, end = 0;
  for (Instruction* access : accesses) {
    const SCEV* walk = walk_of(*access, loop, evolution);
    if (step == 0 || step_of(walk, loop) != step || walk->getType() != first->getType()) return false;
    const std::optional<APInt> distance = evolution.computeConstantDifference(walk, first);
    if (!distance || !distance->isSignedIntN(20)) return false;
    const auto size = static_cast<int64_t>(access->getDataLayout().getTypeStoreSize(getLoadStoreType(access)));
    start = std::min(start, distance->getSExtValue());
    end = std::max(end, distance->getSExtValue() + size);
  }
  return end - start <= std::abs(step);
}

bool is_independent(const Loop& loop, ScalarEvolution& evolution, AAResults& aliases) {
  if (!loop.getLoopLatch() || loop.getExitingBlock() != loop.getLoopLatch() ||
      !all_of(loop.getHeader()->phis(), [&](PHINode& phi) { return is_counter(phi, loop, evolution); }))
    return false;
  MapVector<const Value*, SmallVector<Instruction*>> by_object;
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& each : *block) {
      if (any_of(each.users(), [&](const User* user) { return !loop.contains(cast<Instruction>(user)); })) return false;
      const auto* call = dyn_cast<CallInst>(&each);
      if (is_plain_access(each))
        by_object[object_of(getLoadStorePointerOperand(&each))].push_back(&each);
      else if (isa<AllocaInst>(each) || (call && call->isConvergent()) ||
               (each.mayReadOrWriteMemory() && !isa<NoAliasScopeDeclInst>(each)))
        return false;
    }
  }
  if (by_object.contains(nullptr)) return false;
  for (const auto& [object, accesses] : by_object) {
    if (none_of(accesses, IsaPred<StoreInst>)) continue;
    const auto may_overlap = [&](const Value* other) {
      return other != object &&
             !aliases.isNoAlias(MemoryLocation::getBeforeOrAfter(object), MemoryLocation::getBeforeOrAfter(other));
    };
    if (any_of(make_first_range(by_object), may_overlap) || !stay_in_own_record(accesses, loop, evolution))
      return false;
  }
  const SCEV* repeats = evolution.getBackedgeTakenCount(&loop);
  return !isa<SCEVCouldNotCompute>(repeats) && evolution.getTypeSizeInBits(repeats->getType()) <= 64 &&
         SCEVExpander(evolution, "").isSafeToExpandAt(repeats, &*loop.getHeader()->getFirstInsertionPt());
}

/// What a loop takes from outside. Addresses are computed again, so that their objects stay known.
struct Inputs {
  void add(Value* value, const Loop& loop) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (instruction ? loop.contains(instruction) || addresses.contains(instruction) : !isa<Argument>(value)) return;
    if (!isa<GetElementPtrInst, AddrSpaceCastInst>(value)) return void(passed.insert(value));
    for (Value* operand : instruction->operands()) add(operand, loop);
    addresses.insert(instruction);
  }

  SmallSetVector<Value*, 16> passed;
  SmallSetVector<Instruction*, 16> addresses;
};

}  // namespace

SmallVector<Loop*> independent_loops(Function& item, FunctionAnalysisManager& analyses) {
  SmallVector<Loop*> found;
  for (Loop* loop : analyses.getResult<LoopAnalysis>(item).getLoopsInPreorder())
    if ((found.empty() || !found.back()->contains(loop)) &&
        is_independent(*loop, analyses.getResult<ScalarEvolutionAnalysis>(item), analyses.getResult<AAManager>(item)))
      found.push_back(loop);
  return found;
}

LoopBody::LoopBody(const Loop& loop, ScalarEvolution& evolution)
    : blocks_(loop.blocks()),
      before_(loop.getLoopPreheader()),
      latch_(loop.getLoopLatch()),
      after_(loop.getExitBlock()) {
  Function& item = *before_->getParent();
  LLVMContext& context = item.getContext();
  const SCEV* repeats =
      evolution.getNoopOrZeroExtend(evolution.getBackedgeTakenCount(&loop), Type::getInt64Ty(context));
  repeats_ = SCEVExpander(evolution, "run").expandCodeFor(repeats, repeats->getType(), before_->getTerminator());

  SmallVector<Value*> parameters;
  for (PHINode& phi : loop.getHeader()->phis()) {
    counters_.push_back({phi.getIncomingValueForBlock(before_), step_of(evolution.getSCEV(&phi), loop)});
    parameters.push_back(&phi);
  }
  Inputs inputs;
  for (BasicBlock* block : blocks_)
    for (Instruction& each : *block)
      for (Value* operand : each.operands()) inputs.add(operand, loop);
  inputs_ = inputs.passed.takeVector();
  append_range(parameters, inputs_);

  auto* type =
      FunctionType::get(Type::getVoidTy(context), map_to_vector(parameters, std::mem_fn(&Value::getType)), false);
  function_ = Function::Create(type, Function::InternalLinkage, item.getName() + ".iteration", item.getParent());
  function_->addFnAttrs(AttrBuilder(context, item.getAttributes().getFnAttrs()).addAttribute(kBodyAttribute));
  for (const auto [counter, parameter] : zip_first(counters_, function_->args()))
    parameter.addAttr(Attribute::get(context, annotation::kStride, cat(counter.step)));

  ValueToValueMapTy copies;
  IRBuilder<> builder(BasicBlock::Create(context, "", function_));
  SmallVector<BasicBlock*> blocks{builder.GetInsertBlock()};
  for (Instruction* address : inputs.addresses) copies[address] = builder.Insert(address->clone());
  for (BasicBlock* block : blocks_) copies[block] = blocks.emplace_back(CloneBasicBlock(block, copies, "", function_));
  builder.CreateBr(blocks[1]);
  for (const auto [value, parameter] : zip_equal(parameters, function_->args())) {
    if (auto* phi = cast_or_null<Instruction>(copies.lookup(value))) phi->eraseFromParent();
    copies[value] = &parameter;
    for (const StringRef name : {annotation::kSmall, annotation::kScratch, annotation::kSeparate})
      if (isa<Argument>(value) && cast<Argument>(value)->hasAttribute(name))
        parameter.addAttr(Attribute::get(context, name));
  }
  ReplaceInstWithInst(cast<BasicBlock>(copies[latch_])->getTerminator(), ReturnInst::Create(context));
  remapInstructionsInBlocks(blocks, copies);
}

void LoopBody::replace_loop(unsigned width, unsigned longest_scalar) {
  function_->addFnAttr(annotation::kWidth, cat(width));
  const ShapeAnalysis shapes(*function_, width);
  VectorFunctions forms;

  WideBuilder builder(*before_->getParent(), width);
  builder.SetInsertPoint(before_);
  BasicBlock* loop = builder.new_block("run");
  before_->getTerminator()->eraseFromParent();
  if (longest_scalar > 0)
    builder.CreateCondBr(builder.CreateICmpULT(repeats_, builder.getInt64(longest_scalar)), blocks_.front(), loop);
  else
    builder.CreateBr(loop);
  builder.SetInsertPoint(loop);
  PHINode* done = builder.CreatePHI(builder.getInt64Ty(), 2, "done");
  SmallVector<Value*> arguments;
  for (const auto [start, step] : counters_) {
    Value* distance = builder.CreateMul(done, builder.getInt64(step));
    arguments.push_back(start->getType()->isPointerTy()
                            ? builder.CreatePtrAdd(start, distance)
                            : builder.CreateAdd(start, builder.CreateTrunc(distance, start->getType())));
  }
  append_range(arguments, inputs_);

  Value* last_lane = builder.CreateSub(repeats_, done);
  const auto run = [&](ActiveLanes lanes) {
    if (lanes == ActiveLanes::some)
      arguments.push_back(builder.CreateICmpSLE(builder.series(builder.getInt32(0), 1),
                                                builder.splat(builder.CreateTrunc(last_lane, builder.getInt32Ty()))));
    builder.CreateCall(forms.widen(*function_, shapes, lanes), arguments);
    return Wide();
  };
  const auto* known = dyn_cast<ConstantInt>(repeats_);
  if (known && known->getZExtValue() % width == width - 1)
    run(ActiveLanes::all);
  else
    builder.branch(
        builder.CreateICmpUGE(last_lane, builder.getInt64(width - 1)), [&] { return run(ActiveLanes::all); },
        [&] { return run(ActiveLanes::some); });
  done->addIncoming(builder.getInt64(0), before_);
  done->addIncoming(builder.CreateAdd(done, builder.getInt64(width)), builder.GetInsertBlock());
  builder.CreateCondBr(builder.CreateICmpUGE(last_lane, builder.getInt64(width)), loop, after_);
  for (PHINode& phi : after_->phis()) phi.addIncoming(phi.getIncomingValueForBlock(latch_), builder.GetInsertBlock());
  if (longest_scalar == 0) DeleteDeadBlocks(blocks_, nullptr, /*KeepOneInputPHIs=*/true);
}

void inline_loop_bodies(Function& item) {
  inline_direct_calls(item, [](const Function& callee) { return callee.hasFnAttribute(kBodyAttribute); });
}

}  // namespace claro::compiler
