#include "compiler/lowering/local_layout.h"

#include <llvm/IR/DataLayout.h>
#include <llvm/IR/GlobalVariable.h>
#include <llvm/Support/MathExtras.h>

#include <algorithm>
#include <numeric>

namespace claro::compiler {

LocalLayout lay_out_local_variables(llvm::ArrayRef<llvm::GlobalVariable*> variables) {
  const auto alignment = [&](size_t index) {
    const llvm::GlobalVariable& variable = *variables[index];
    return variable.getDataLayout().getValueOrABITypeAlignment(variable.getAlign(), variable.getValueType());
  };
  // With the strictest first and each size rounded to its own alignment, no gap is ever needed.
  std::vector<size_t> order(variables.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](size_t a, size_t b) { return std::pair(alignment(b), a) < std::pair(alignment(a), b); });

  LocalLayout layout{.offsets = std::vector<uint64_t>(variables.size())};
  for (const size_t index : order) {
    const uint64_t size = variables[index]->getDataLayout().getTypeAllocSize(variables[index]->getValueType());
    layout.offsets[index] = layout.bytes;
    layout.bytes = llvm::SaturatingAdd(layout.bytes, llvm::alignTo(size, alignment(index)));
  }
  return layout;
}

}  // namespace claro::compiler
