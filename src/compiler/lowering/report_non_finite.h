#pragma once

namespace llvm {
class Module;
}

namespace claro::compiler {

/// Makes each operation print a report, as abi/non_finite.h has it, when its operands are finite and its result is not.
/// Expects: portable bitcode, whose built-ins are only declared, so that the infinities within them go unreported.
/// Guarantees: portable bitcode with the same results, apart from those of fusing a product with a later sum.
/// Order: before the program is described, since it then prints.
void report_non_finite(llvm::Module& module);

}  // namespace claro::compiler
