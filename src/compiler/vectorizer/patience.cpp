#include "compiler/vectorizer/patience.h"

#include <llvm/IR/IRBuilder.h>

namespace claro::compiler {
namespace {

using namespace llvm;

/// A lane gives way when its iterations have cost this much. One that makes progress costs 1.
constexpr uint32_t kPatience = 1 << 16, kCostOfPolling = kPatience / 256, kCostOfLocking = kPatience / 2;

bool may_lock(const Instruction& instruction) {
  const auto* update = dyn_cast<AtomicRMWInst>(&instruction);
  return isa<AtomicCmpXchgInst>(instruction) || (update && isa<Constant>(update->getValOperand()));
}

Value* load(IRBuilder<>& builder, AllocaInst* variable) {
  return builder.CreateLoad(variable->getAllocatedType(), variable);
}

void mix_into(AllocaInst* digest, Value* value, IRBuilder<>& builder) {
  if (value->getType()->isStructTy()) value = builder.CreateExtractValue(value, 0);
  Type* type = value->getType();
  if (!type->isIntOrPtrTy() && !type->isFloatingPointTy()) return;
  Type* bits = builder.getIntNTy(digest->getDataLayout().getTypeSizeInBits(type));
  Value* word = builder.CreateZExtOrTrunc(builder.CreateBitOrPointerCast(value, bits), builder.getInt32Ty());
  builder.CreateStore(builder.CreateAdd(builder.CreateMul(load(builder, digest), builder.getInt32(33)), word), digest);
}

}  // namespace

Patience::Patience(const Loop& loop) {
  for (BasicBlock* block : loop.blocks()) {
    for (Instruction& each : *block) {
      if (!isa<LoadInst, AtomicRMWInst, AtomicCmpXchgInst>(each) || each.use_empty()) continue;
      reads_.push_back(&each);
      may_lock_ |= may_lock(each);
    }
  }
}

Rerouting::Edge Patience::add(Rerouting::Edge back, Rerouting& rerouting) const {
  Function& function = *back.to->getParent();
  IRBuilder<> builder(function.getEntryBlock().getTerminator());
  Type* word = builder.getInt32Ty();
  Value* zero = builder.getInt32(0);
  AllocaInst *spent = rerouting.variable(word), *seen = rerouting.variable(word), *earlier = rerouting.variable(word);
  const auto reset_before = [&](Instruction* place) {
    for (AllocaInst* variable : {spent, seen, earlier}) IRBuilder<>(place).CreateStore(zero, variable);
  };
  reset_before(function.getEntryBlock().getTerminator());
  for (BasicBlock* from : predecessors(back.to))
    if (from != back.from) reset_before(from->getTerminator());
  for (Instruction* read : reads_) {
    builder.SetInsertPoint(read->getNextNode());
    mix_into(seen, read->getOperand(0), builder);
    mix_into(seen, read, builder);
  }

  BasicBlock* count = BasicBlock::Create(function.getContext(), "spin", &function);
  BasicBlock* give_way = BasicBlock::Create(function.getContext(), "give_way", &function);
  back.from->getTerminator()->replaceSuccessorWith(back.to, count);
  builder.SetInsertPoint(count);
  Value* now = load(builder, seen);
  Value* cost =
      builder.CreateSelect(builder.CreateICmpEQ(now, load(builder, earlier)),
                           builder.getInt32(may_lock_ ? kCostOfLocking : kCostOfPolling), builder.getInt32(1));
  Value* total = builder.CreateAdd(load(builder, spent), cost);
  builder.CreateStore(total, spent);
  builder.CreateStore(now, earlier);
  builder.CreateStore(zero, seen);
  builder.CreateCondBr(builder.CreateICmpUGE(total, builder.getInt32(kPatience)), give_way, back.to);
  reset_before(BranchInst::Create(back.to, give_way));
  return {give_way, back.to};
}

}  // namespace claro::compiler
