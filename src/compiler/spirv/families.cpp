#include "compiler/spirv/families.h"

namespace claro::compiler::spirv {
namespace {

llvm::FastMathFlags relaxations_of(const Operation& in) {
  using Mode = spv::FPFastMathModeMask;
  llvm::FastMathFlags flags = in.translation.settings.relaxations;
  std::optional<Operands> mode =
      in.translation.annotations.decoration(in.heading.result, spv::Decoration::FPFastMathMode);
  const uint32_t bits = mode ? mode->word() : 0;
  if (has_bit(bits, Mode::Fast)) flags.setFast();
  if (has_bit(bits, Mode::NotNaN)) flags.setNoNaNs();
  if (has_bit(bits, Mode::NotInf)) flags.setNoInfs();
  if (has_bit(bits, Mode::NSZ)) flags.setNoSignedZeros();
  if (has_bit(bits, Mode::AllowRecip)) flags.setAllowReciprocal();
  if (has_bit(bits, Mode::AllowContractFastINTEL)) flags.setAllowContract();
  if (has_bit(bits, Mode::AllowReassocINTEL)) flags.setAllowReassoc();
  if (in.has(spv::Decoration::NoContraction)) flags.setAllowContract(false);
  return flags;
}

}  // namespace

void read_operation(Operation& in) {
  const llvm::IRBuilderBase::FastMathFlagGuard strict(in.builder);
  in.builder.setFastMathFlags(relaxations_of(in));
  for (const auto read : {read_memory, read_conversion, read_arithmetic, read_comparison, read_composite,
                          read_opencl_std, read_synchronization, read_group, read_image, read_pipe, read_enqueue})
    if (const Outcome outcome = read(in)) return in.define(*outcome);
  fail("Claro does not support it here");
}

}  // namespace claro::compiler::spirv
