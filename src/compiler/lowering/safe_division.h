#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Keeps integer division from trapping. OpenCL lets x / 0 yield any value, but LLVM treats it as undefined and
/// x86 raises SIGFPE. The guard looks at the divisor alone, so a divisor that all work-items share stays shared.
/// Expects: any IR.  Guarantees: no div or rem sees 0, and no signed one sees -1.
/// Order: before any pass that could reason from the undefined case.
void guard_divisions(llvm::Function& function);

}  // namespace claro::compiler
