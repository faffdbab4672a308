#pragma once

#include <llvm/ADT/StringRef.h>

#include "abi/program_info.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Throws std::runtime_error if `module` has no such kernel.
llvm::Function& find_kernel(llvm::Module& module, llvm::StringRef name);

struct Extras {
  void (*before_linking)(llvm::Module&) = nullptr;
  bool adds_marks = false;  ///< those of lowering/marks.h, which then stay undefined too
};

/// Turns an executable's portable bitcode into what a back end starts from. Of a lazy module it loads only what the
/// kernel reaches.
/// Guarantees: the kernel keeps its name and is the only external definition; only LLVM's intrinsics and the primitives
/// of abi/primitives.h are undefined; nothing is inlined yet, and only built-ins may be `noinline`; SPIR's address
/// spaces remain, its calling conventions and opaque types do not; the program's integer divisions cannot trap.
/// The result serves only arguments like those in `specialization`.
void isolate_kernel(llvm::Module& module, llvm::StringRef name, const abi::Specialization& specialization = {},
                    const Extras& extras = {});

}  // namespace claro::compiler
