#include "compiler/cpu/x86/streaming.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/cpu/entry.h"
#include "compiler/vectorizer/annotations.h"
#include "compiler/vectorizer/canonical_form.h"
#include "compiler/vectorizer/memory_access.h"
#include "support/arch/cache_line.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// Each stream takes one of the processor's few write-combining buffers.
constexpr size_t kMostStreams = 4;

/// The one store through `pointer`, if nothing else is done with it.
StoreInst* only_store(Value* pointer) {
  if (!pointer->hasOneUse()) return nullptr;
  User* user = pointer->user_back();
  if (auto* store = dyn_cast<StoreInst>(user)) return store->getValueOperand() != pointer ? store : nullptr;
  return isa<GetElementPtrInst>(user) ? only_store(user) : nullptr;
}

/// A vector whose length is no power of two would go from block to block element by element.
SmallVector<Value*> cut_into_lines(IRBuilder<>& builder, Value* block) {
  const auto* type = dyn_cast<FixedVectorType>(block->getType());
  if (!type || isPowerOf2_32(type->getNumElements())) return {block};
  const unsigned per_line =
      arch::kCacheLineBytes / builder.GetInsertBlock()->getDataLayout().getTypeStoreSize(type->getElementType());
  SmallVector<Value*> lines;
  for (unsigned first = 0; first < type->getNumElements(); first += per_line)
    lines.push_back(builder.CreateShuffleVector(
        block, createSequentialMask(first, std::min(per_line, type->getNumElements() - first), 0)));
  return lines;
}

}  // namespace

uint32_t mark_streamed_stores(Function& item) {
  SmallVector<StoreInst*, kMostStreams> stores;
  for (Argument& parameter : item.args())
    if (parameter.hasAttribute(annotation::kSeparate) && !parameter.hasAttribute(annotation::kScratch))
      if (StoreInst* store = only_store(&parameter)) stores.push_back(store);
  if (stores.empty() || stores.size() > kMostStreams || width_of(item) == 1) return 0;
  canonicalize_control_flow(item);
  const ShapeAnalysis shapes(item, width_of(item));
  uint32_t bytes = 0;
  for (StoreInst* store : stores) {
    const AddressPattern pattern(store->getPointerOperand(), shapes.of(store->getPointerOperand()));
    const uint64_t size = item.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
    if (!pattern.has_certain_stride() || std::cmp_not_equal(pattern.shape.stride, size) ||
        size * shapes.width() % arch::kCacheLineBytes != 0)
      continue;
    store->setMetadata(annotation::kStreamed, MDNode::get(item.getContext(), {}));
    bytes += size;
  }
  return bytes;
}

void stream_stores(Function& function) {
  SmallVector<StoreInst*> stores;
  for (Instruction& instruction : instructions(function))
    if (instruction.getMetadata(annotation::kStreamed)) stores.push_back(cast<StoreInst>(&instruction));
  if (stores.empty() || function.getName() != kEntryName) return;

  IRBuilder<> builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value* flag = builder.CreatePtrAdd(function.getArg(0), builder.getInt64(offsetof(abi::CpuLaunch, streams)));
  Value* streams = builder.CreateLoad(builder.getInt64Ty(), flag);
  Value* spoiler = builder.CreateXor(streams, 1);
  for (StoreInst* store : stores) {
    builder.SetInsertPoint(store);
    Value* address =
        builder.CreateOr(builder.CreatePtrToInt(store->getPointerOperand(), builder.getInt64Ty()), spoiler);
    const SmallVector<Value*> lines = cut_into_lines(builder, store->getValueOperand());
    Instruction *streamed = nullptr, *ordinary = nullptr;
    SplitBlockAndInsertIfThenElse(builder.CreateIsNull(builder.CreateAnd(address, arch::kCacheLineBytes - 1)), store,
                                  &streamed, &ordinary);
    for (const auto [index, line] : enumerate(lines)) {
      const auto place = [&] {
        return builder.CreatePtrAdd(store->getPointerOperand(), builder.getInt64(index * arch::kCacheLineBytes));
      };
      builder.SetInsertPoint(ordinary);
      builder.CreateAlignedStore(line, place(), store->getAlign());
      builder.SetInsertPoint(streamed);
      builder.CreateAlignedStore(line, place(), Align(arch::kCacheLineBytes))
          ->setMetadata(LLVMContext::MD_nontemporal,
                        MDNode::get(builder.getContext(), ConstantAsMetadata::get(builder.getInt32(1))));
    }
    store->eraseFromParent();
  }
  // Such stores are weakly ordered.
  const auto exit = find_if(instructions(function), IsaPred<ReturnInst>);
  if (exit == inst_end(function)) return;
  builder.SetInsertPoint(&*exit);
  builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(streams), &*exit, /*Unreachable=*/false));
  builder.CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
}

}  // namespace claro::compiler
