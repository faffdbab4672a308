#include "compiler/cpu/expand_copies.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/cpu/counted_loop.h"

namespace claro::compiler {
namespace {

using namespace llvm;

constexpr uint64_t kMaxUnrolledWords = 32;

/// An array is interleaved by the size that most of its accesses have, which clearing it should not change.
Align preferred_word(const MemIntrinsic& call) {
  const auto* variable = dyn_cast<AllocaInst>(call.getRawDest());
  if (!variable || !isa<MemSetInst>(call)) return Align(4);
  const Type* element = variable->getAllocatedType();
  while (element->isArrayTy()) element = element->getArrayElementType();
  return Align(element->getScalarSizeInBits() == 64 ? 8 : 4);
}

class Expansion {
 public:
  Expansion(MemIntrinsic& call, uint64_t bytes) : call_(call), builder_(&call), bytes_(bytes) {
    alignment_ = std::min(call.getDestAlign().valueOrOne(), preferred_word(call));
    if (const auto* copy = dyn_cast<MemTransferInst>(&call))
      alignment_ = std::min(alignment_, copy->getSourceAlign().valueOrOne());
    alignment_ = commonAlignment(alignment_, bytes);
    word_ = builder_.getIntNTy(8 * alignment_.value());
  }

  /// Returns whether it replaced the call.
  bool run() {
    const uint64_t step = alignment_.value();
    if (bytes_ / step <= kMaxUnrolledWords) {
      // All loads come first: that is right for an overlap, and lets neighbours merge.
      SmallVector<Value*, 16> words;
      for (uint64_t offset = 0; offset < bytes_; offset += step) words.push_back(read(builder_.getInt64(offset)));
      for (const auto [index, word] : enumerate(words)) write(word, builder_.getInt64(index * step));
      return true;
    }
    if (isa<MemMoveInst>(call_)) return false;
    BasicBlock* before = call_.getParent();
    BasicBlock* after = before->splitBasicBlock(&call_);
    before->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(before);
    emit_counted_loop(builder_, "copy", builder_.getInt64(bytes_), step,
                      [&](Value* offset) { write(read(offset), offset); });
    builder_.CreateBr(after);
    return true;
  }

 private:
  Value* read(Value* offset) {
    if (const auto* copy = dyn_cast<MemTransferInst>(&call_))
      return builder_.CreateAlignedLoad(word_, builder_.CreateInBoundsPtrAdd(copy->getRawSource(), offset), alignment_,
                                        call_.isVolatile());
    Value* byte = builder_.CreateZExt(cast<MemSetInst>(call_).getValue(), word_);
    return builder_.CreateMul(byte, builder_.getInt(APInt::getSplat(word_->getIntegerBitWidth(), APInt(8, 1))));
  }

  void write(Value* word, Value* offset) {
    builder_.CreateAlignedStore(word, builder_.CreateInBoundsPtrAdd(call_.getRawDest(), offset), alignment_,
                                call_.isVolatile());
  }

  MemIntrinsic& call_;
  IRBuilder<> builder_;
  uint64_t bytes_;
  Align alignment_;
  Type* word_;
};

}  // namespace

void expand_copies(Function& function) {
  SmallVector<MemIntrinsic*> calls;
  for (Instruction& instruction : instructions(function))
    if (auto* call = dyn_cast<MemIntrinsic>(&instruction)) calls.push_back(call);
  for (MemIntrinsic* call : calls) {
    const auto* length = dyn_cast<ConstantInt>(call->getLength());
    if (length && Expansion(*call, length->getZExtValue()).run()) call->eraseFromParent();
  }
}

}  // namespace claro::compiler
