#include "compiler/lowering/marks_unwritten.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/marks.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// The bytes of a type that belong to no member.
class Padding {
 public:
  struct Gap {
    uint64_t begin, end;
  };

  explicit Padding(const AllocaInst& variable) : layout_(variable.getDataLayout()) {
    is_known = visit(variable.getAllocatedType(), 0);
    skip_to(*variable.getAllocationSize(layout_));
    if (!is_known) gaps.clear();
  }

  bool is_known;  ///< not with a union, or with more gaps than are worth their code
  SmallVector<Gap> gaps;

 private:
  void skip_to(uint64_t offset) {
    if (offset > covered_) gaps.push_back({covered_, offset});
    covered_ = offset;
  }

  bool visit(Type* type, uint64_t offset) {
    constexpr size_t kMostGaps = 32;
    if (auto* record = dyn_cast<StructType>(type)) {
      if (record->hasName() && record->getName().starts_with("union.")) return false;
      const ArrayRef<TypeSize> offsets = layout_.getStructLayout(record)->getMemberOffsets();
      for (const auto [member, start] : zip_equal(record->elements(), offsets)) {
        // Clang spells out the padding of a struct with an attribute, which then looks like a member.
        if (member->isArrayTy() && member->getArrayElementType()->isIntegerTy(8)) return false;
        if (!visit(member, offset + start.getFixedValue())) return false;
      }
    } else if (type->isArrayTy()) {
      const uint64_t step = layout_.getTypeAllocSize(type->getArrayElementType());
      for (uint64_t i = 0; i < type->getArrayNumElements(); ++i) {
        const size_t earlier = gaps.size();
        if (!visit(type->getArrayElementType(), offset + i * step)) return false;
        if (gaps.size() != earlier || covered_ != offset + (i + 1) * step) continue;
        covered_ = offset + type->getArrayNumElements() * step;  // no element has a gap
        break;
      }
    } else {
      skip_to(offset);
      covered_ += layout_.getTypeStoreSize(type);
    }
    return gaps.size() <= kMostGaps;
  }

  const DataLayout& layout_;
  uint64_t covered_ = 0;
};

CallInst* call_mark(IRBuilder<>& builder, Type* type, const AllocaInst& variable, unsigned number, bool is_data) {
  std::string name = mark::kUnwritten.str();
  raw_string_ostream(name) << '.' << *type;
  Value* arguments[] = {builder.getInt32(number), builder.getInt1(is_data)};
  Function* function = declare_opaque(*builder.GetInsertBlock()->getModule(), name, type, arguments);
  function->setDoesNotAccessMemory();  // so that it goes where the variable is set before its first use
  CallInst* call = builder.CreateCall(function, arguments);
  call->addFnAttr(Attribute::get(builder.getContext(), mark::kName, name_of(variable)));
  return call;
}

}  // namespace

void mark_unwritten_variables(ArrayRef<Instruction*> fills) {
  for (const auto [number, fill] : enumerate(fills)) {
    auto* block = dyn_cast<MemSetInst>(fill);
    auto& variable = *cast<AllocaInst>(block ? block->getRawDest() : getLoadStorePointerOperand(fill));
    IRBuilder<> builder(fill);
    if (fill->getPrevNode()->isLifetimeStartOrEnd())
      builder.SetCurrentDebugLocation(fill->getPrevNode()->getDebugLoc());
    if (!block) {
      fill->setOperand(0, call_mark(builder, variable.getAllocatedType(), variable, number, true));
      continue;
    }
    const Padding padding(variable);
    block->setValue(call_mark(builder, builder.getInt8Ty(), variable, number, padding.is_known));
    builder.SetInsertPoint(fill->getNextNode());
    for (const auto [begin, end] : padding.gaps)
      builder.CreateMemSet(builder.CreateInBoundsPtrAdd(&variable, builder.getInt64(begin)), builder.getInt8(0),
                           end - begin, commonAlignment(variable.getAlign(), begin));
  }
}

}  // namespace claro::compiler
