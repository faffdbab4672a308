#include "compiler/nvptx/wide_copies.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/nvptx/address_spaces.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// The loads of a step are under way together.
constexpr uint64_t kWordsPerStep = 4, kMostStepsWithoutLoop = 4;

class WideCopy {
 public:
  explicit WideCopy(MemIntrinsic& call) : call_(call), copy_(dyn_cast<MemCpyInst>(&call)), builder_(&call) {
    word_ = std::min(alignment_of(call.getRawDest(), call.getDestAlign()), kWidestAccess);
    if (copy_) word_ = std::min(word_, alignment_of(copy_->getRawSource(), copy_->getSourceAlign()));
  }

  void emit(uint64_t bytes) {
    const uint64_t step_bytes = kWordsPerStep * word_.value(), steps = bytes / step_bytes;
    uint64_t done = 0;
    if (steps > kMostStepsWithoutLoop) {
      const auto [body, step] = SplitBlockAndInsertSimpleForLoop(builder_.getInt64(steps), call_.getIterator());
      builder_.SetInsertPoint(body);
      move_bytes(builder_.CreateNUWMul(step, builder_.getInt64(step_bytes)), step_bytes);
      builder_.SetInsertPoint(&call_);
      done = steps * step_bytes;
    }
    for (; done < bytes; done += step_bytes) move_bytes(builder_.getInt64(done), std::min(step_bytes, bytes - done));
  }

 private:
  Align alignment_of(Value* pointer, MaybeAlign declared) const {
    const DataLayout& layout = call_.getDataLayout();
    int64_t offset = 0;  // only this sees through a change of address space
    const Align of_base = getKnownAlignment(GetPointerBaseWithConstantOffset(pointer, offset, layout), layout);
    return std::max(declared.valueOrOne(), commonAlignment(of_base, offset));
  }

  /// `start` is a multiple of the word.
  void move_bytes(Value* start, uint64_t bytes) {
    struct Word {
      Value *offset, *value;
      Align size;
    };
    SmallVector<Word> words;
    for (uint64_t done = 0; done < bytes; done += words.back().size.value()) {
      const Align size(bit_floor(std::min(word_.value(), bytes - done)));
      Value* offset = builder_.CreateNUWAdd(start, builder_.getInt64(done));
      words.push_back({offset, read(offset, size), size});
    }
    for (const auto& [offset, value, size] : words)
      builder_.CreateAlignedStore(value, builder_.CreateInBoundsPtrAdd(call_.getRawDest(), offset), size,
                                  call_.isVolatile());
  }

  Value* read(Value* offset, Align size) {
    IntegerType* part = builder_.getIntNTy(std::min<unsigned>(8 * size.value(), 32));
    const unsigned parts = 8 * size.value() / part->getBitWidth();
    if (copy_)
      return builder_.CreateAlignedLoad(parts > 1 ? FixedVectorType::get(part, parts) : static_cast<Type*>(part),
                                        builder_.CreateInBoundsPtrAdd(copy_->getRawSource(), offset), size,
                                        call_.isVolatile());
    Value* value = builder_.CreateMul(builder_.CreateZExt(cast<MemSetInst>(call_).getValue(), part),
                                      builder_.getInt(APInt::getSplat(part->getBitWidth(), APInt(8, 1))));
    return parts > 1 ? builder_.CreateVectorSplat(parts, value) : value;
  }

  MemIntrinsic& call_;
  MemCpyInst* copy_;
  IRBuilder<> builder_;
  Align word_;
};

}  // namespace

void widen_copies(Function& function) {
  SmallVector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(function)) {
    if (auto* variable = dyn_cast<AllocaInst>(&instruction)) {
      if (const auto bytes = variable->getAllocationSize(function.getDataLayout());
          bytes && isAligned(kWidestAccess, *bytes))
        variable->setAlignment(std::max(variable->getAlign(), kWidestAccess));
    } else if (isa<MemCpyInst, MemSetInst>(instruction) && cast<MemIntrinsic>(instruction).getLengthInBytes()) {
      calls.push_back(cast<MemIntrinsic>(&instruction));
    }
  }
  for (MemIntrinsic* call : calls) {
    WideCopy(*call).emit(call->getLengthInBytes()->getZExtValue());
    call->eraseFromParent();
  }
}

}  // namespace claro::compiler::nvptx
