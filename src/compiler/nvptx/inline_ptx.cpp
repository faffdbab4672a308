#include "compiler/nvptx/inline_ptx.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "abi/gpu_kernel.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

char register_class(const Type& type, const DataLayout& layout) {
  if (type.isIntegerTy(1)) return 'b';
  const uint64_t bits = layout.getTypeSizeInBits(const_cast<Type*>(&type));
  return bits <= 16 ? 'h' : bits <= 32 ? 'r' : 'l';
}

void restore_classes(CallInst& call) {
  const auto& old = cast<InlineAsm>(*call.getCalledOperand());
  const ArrayRef<Type*> results = call.getType()->isStructTy() ? call.getType()->subtypes() : ArrayRef<Type*>();
  unsigned result = 0, argument = 0;
  std::vector<std::string> constraints;
  for (const StringRef text : split(old.getConstraintString(), ',')) {
    std::string& constraint = constraints.emplace_back(text);
    if (text.empty() || text.starts_with('~')) continue;
    const bool is_result = text.starts_with('=') && !text.contains('*');
    const Type* type = !is_result        ? call.getArgOperand(argument++)->getType()
                       : results.empty() ? call.getType()
                                         : results[result++];
    replace(constraint, 'r', register_class(*type, call.getDataLayout()));
  }
  call.setCalledOperand(
      InlineAsm::get(call.getFunctionType(), old.getAsmString(), join(constraints, ","), old.hasSideEffects()));
}

}  // namespace

void label_inline_ptx(Module& module) {
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      auto* call = dyn_cast<CallInst>(&instruction);
      const DILocation* place = instruction.getDebugLoc();
      if (!call || !call->isInlineAsm() || !place) continue;
      const auto& old = cast<InlineAsm>(*call->getCalledOperand());
      // The assembler takes only ASCII, and LLVM reads a dollar as an operand.
      std::string file = place->getFilename().str();
      std::ranges::replace_if(file, [](char c) { return !isPrint(c) || c == '$'; }, '?');
      const std::string text = (Twine(abi::kPtxSourceLabel) + file + ":" + Twine(place->getLine()) + ":" +
                                Twine(place->getColumn()) + "\n\t" + old.getAsmString())
                                   .str();
      call->setCalledOperand(
          InlineAsm::get(call->getFunctionType(), text, old.getConstraintString(), old.hasSideEffects()));
    }
  }
}

void restore_register_classes(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction); call && call->isInlineAsm()) restore_classes(*call);
}

}  // namespace claro::compiler::nvptx
