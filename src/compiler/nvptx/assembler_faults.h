#pragma once

// Valid PTX that NVIDIA's assembler (13.0) turns into wrong code, and how Claro keeps clear of it.

#include <llvm/IR/PassManager.h>

#include <string>

namespace claro::compiler::nvptx {

/// It may drop the constant of a packed 16-bit addition, so a function with arithmetic on vectors of short integers
/// does all its arithmetic on scalars. Order: after LLVM's last simplification.
void avoid_packed_integers(llvm::Function& function, llvm::FunctionAnalysisManager& analyses);

/// It takes a warp's lanes to leave a waiting loop together, though they leave a lock one at a time. So it treats what
/// they then load from one address as one value, and has them wait for each other before they release the lock.
/// Guarantees: such an address seems to depend on the lane, and lanes meet explicitly before each collective operation.
/// Order: last, for every function of a kernel that has a waiting loop.
void allow_for_late_lanes(llvm::Function& function);

/// A register that only some paths set may be taken to hold on all of them what a later instruction computes, and that
/// instruction's result is then lost. So an undefined input of a phi becomes zero. Order: last.
void define_phi_inputs(llvm::Function& function);

/// Asked to store the low bits of a register that a floating-point instruction wrote, it converts the number instead.
/// So each store from a wider register gets an integer conversion first. It also misreads a comparison with the
/// result of a 16-bit minimum or maximum, so those get 32 bits. And where the high half of one 32-bit product is added
/// twice, it drops one of the additions, so such a half is cut from the whole product. In an initial value, it
/// takes an address before a variable only as a sum.
std::string mend_instructions(llvm::StringRef ptx);

}  // namespace claro::compiler::nvptx
