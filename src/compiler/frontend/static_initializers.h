#pragma once

#include "compiler/frontend/error_log.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// No code runs before a program's kernels. So this runs the constructors of C++ variables now, and makes what they
/// leave the initial values. One that it cannot run is an error, as is a static local that is set on first use.
void evaluate_static_initializers(llvm::Module& module, ErrorLog& errors);

}  // namespace claro::compiler
