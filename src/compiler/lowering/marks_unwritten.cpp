#include "compiler/lowering/marks_unwritten.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/common/ir.h"
#include "compiler/lowering/marks.h"

namespace claro::compiler {
namespace {

using namespace llvm;

/// The bytes of a type that belong to no member, or need not.
class Padding {
 public:
  struct Gap {
    uint64_t begin, end;
    bool is_certain;
  };

  explicit Padding(const AllocaInst& variable) : layout_(variable.getDataLayout()) {
    is_known = visit(variable.getAllocatedType(), 0, variable.getAlign());
    skip_to(*variable.getAllocationSize(layout_), true);
    if (!is_known) gaps.clear();
  }

  bool is_known;  ///< not with more gaps than are worth their code
  SmallVector<Gap> gaps;

 private:
  void skip_to(uint64_t offset, bool is_certain) {
    if (offset > covered_) gaps.push_back({covered_, offset, is_certain});
    covered_ = offset;
  }

  /// Where an attribute aligns what follows further than its type would, Clang spells out the padding as bytes, which
  /// then look like a member. No attribute in the struct asks for more than `most`.
  [[nodiscard]] bool may_be_spelled_padding(StructType* record, unsigned index, Align most) const {
    Type* member = record->getElementType(index);
    const uint64_t start = layout_.getStructLayout(record)->getElementOffset(index);
    if (start == 0 || !(member->isArrayTy() ? member->getArrayElementType() : member)->isIntegerTy(8)) return false;
    Type* next = index + 1 < record->getNumElements() ? record->getElementType(index + 1) : record;
    const uint64_t end = start + layout_.getTypeAllocSize(member).getFixedValue();
    const Align wanted = commonAlignment(most, end);
    return alignTo(start, wanted) == end && (record->isPacked() || wanted > layout_.getABITypeAlign(next));
  }

  bool visit(Type* type, uint64_t offset, Align most) {
    constexpr size_t kMostGaps = 32;
    const auto may_be_padding = [&](Type* part, uint64_t start) {
      skip_to(start, true);
      skip_to(start + layout_.getTypeAllocSize(part).getFixedValue(), false);
    };
    auto* record = dyn_cast<StructType>(type);
    if (record && record->hasName() && record->getName().starts_with("union.")) {
      may_be_padding(record, offset);
    } else if (record) {
      // A member of a packed struct may have more alignment within itself than the whole has.
      const Align inner = record->isPacked() ? Align(Value::MaximumAlignment) : most;
      for (const auto [index, member] : enumerate(record->elements())) {
        const uint64_t start = offset + layout_.getStructLayout(record)->getElementOffset(index).getFixedValue();
        if (may_be_spelled_padding(record, index, most))
          may_be_padding(member, start);
        else if (!visit(member, start, inner))
          return false;
      }
    } else if (type->isArrayTy()) {
      const uint64_t step = layout_.getTypeAllocSize(type->getArrayElementType());
      for (uint64_t i = 0; i < type->getArrayNumElements(); ++i) {
        const size_t earlier = gaps.size();
        if (!visit(type->getArrayElementType(), offset + i * step, most)) return false;
        if (gaps.size() != earlier || covered_ != offset + (i + 1) * step) continue;
        covered_ = offset + type->getArrayNumElements() * step;  // no element has a gap
        break;
      }
    } else {
      skip_to(offset, true);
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
    Value* zero = builder.getInt8(0);
    Value* maybe_padding = all_of(padding.gaps, [](const Padding::Gap& gap) { return gap.is_certain; })
                               ? nullptr
                               : call_mark(builder, builder.getInt8Ty(), variable, number, false);
    builder.SetInsertPoint(fill->getNextNode());
    for (const auto [begin, end, is_certain] : padding.gaps)
      builder.CreateMemSet(builder.CreateInBoundsPtrAdd(&variable, builder.getInt64(begin)),
                           is_certain ? zero : maybe_padding, end - begin, commonAlignment(variable.getAlign(), begin));
  }
}

}  // namespace claro::compiler
