#include "compiler/lowering/marks_alignment.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/marks.h"

namespace claro::compiler {
namespace {

using namespace llvm;

void claim(Instruction& access, Value* pointer, bool writes, uint64_t alignment) {
  Value* no_bytes = ConstantInt::get(Type::getInt64Ty(access.getContext()), 0);
  call_access_mark(access, pointer, no_bytes, writes ? abi::Act::write : abi::Act::read, alignment);
}

void mark_aligned_halves(Function& builtin) {
  StringRef name = split_mangled(builtin.getName()).name;
  const bool writes = name.consume_front("vstorea_half");
  uint64_t count = 0;
  if ((!writes && !name.consume_front("vloada_half")) || name.consumeInteger(10, count)) return;
  for (User* user : builtin.users()) {
    auto& call = *cast<CallInst>(user);
    claim(call, call.getArgOperand(call.arg_size() - 1), writes, PowerOf2Ceil(count) * sizeof(uint16_t));
  }
}

void mark_components(LoadInst& whole) {
  Value* pointer = whole.getPointerOperand();
  if (!whole.getType()->isVectorTy() || !whole.hasOneUse() || whole.use_begin()->getOperandNo() != 0 ||
      !isa<ExtractElementInst, InsertElementInst, ShuffleVectorInst>(whole.user_back()) ||
      isa<AllocaInst>(getUnderlyingObject(pointer)))
    return;
  const auto* store = dyn_cast<StoreInst>(whole.user_back()->getNextNode());
  claim(whole, pointer, store && store->getPointerOperand() == pointer, whole.getAlign().value());
}

}  // namespace

void mark_vector_alignments(Module& module) {
  for (Function* function : to_vector(make_pointer_range(module))) {
    if (function->isDeclaration()) mark_aligned_halves(*function);
    for (Instruction& instruction : instructions(*function))
      if (auto* load = dyn_cast<LoadInst>(&instruction)) mark_components(*load);
  }
}

bool claims_only_alignment(const CallInst& access) {
  const auto* bytes = dyn_cast<ConstantInt>(access.getArgOperand(1));
  return bytes && bytes->isZero() && access.use_empty();
}

}  // namespace claro::compiler
