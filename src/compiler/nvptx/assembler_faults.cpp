#include "compiler/nvptx/assembler_faults.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Scalar/Scalarizer.h>

#include "support/text.h"

namespace claro::compiler::nvptx {
namespace {

using namespace llvm;

/// 0 for a constant.
unsigned register_bits(StringRef operand) {
  return operand.starts_with("%rd") ? 64 : operand.starts_with("%rs") ? 16 : operand.starts_with("%r") ? 32 : 0;
}

/// `line` is like `st.global.v2.b8 [%rd1], {%r1, %r2};`.
std::string mend_store(StringRef line) {
  const auto [place, sources] = line.split("], ");
  unsigned stored = 0;
  if (getToken(place).first.rsplit(".b").second.getAsInteger(10, stored)) return line.str();
  std::string conversions;
  std::vector<std::string> operands;
  for (const StringRef operand : split(sources.trim("{}; "), ", ")) {
    const unsigned held = register_bits(operand), through = held == 32 ? 16 : 32;
    if (held <= stored) {
      operands.emplace_back(operand);
      continue;
    }
    const std::string& name = operands.emplace_back(cat("%narrow", operands.size()));
    conversions +=
        cat(".reg .b", through, ' ', name, "; cvt.u", through, ".u", held, ' ', name, ", ", operand.str(), "; ");
  }
  if (conversions.empty()) return line.str();
  const std::string list = llvm::join(operands, ", ");
  return cat("\t{ ", conversions, place.ltrim().str(), "], ", operands.size() > 1 ? cat('{', list, '}') : list, "; }");
}

}  // namespace

void avoid_packed_integers(Function& function, FunctionAnalysisManager& analyses) {
  const auto may_be_packed = [](const Instruction& instruction) {
    const Type* type = instruction.getType();
    return isa<BinaryOperator, IntrinsicInst, SelectInst>(instruction) && type->isVectorTy() &&
           type->isIntOrIntVectorTy() && type->getScalarSizeInBits() <= 16;
  };
  if (any_of(instructions(function), may_be_packed)) ScalarizerPass().run(function, analyses);
}

std::string make_narrowing_explicit(StringRef ptx) {
  std::string mended;
  bool in_programs_own = false;
  for (const StringRef line : split(ptx.rtrim(), '\n')) {
    if (line.ends_with(" inline asm")) in_programs_own = line.contains("begin");
    mended += line.starts_with("\tst.") && !in_programs_own ? mend_store(line) : line.str();
    mended += '\n';
  }
  return mended;
}

}  // namespace claro::compiler::nvptx
