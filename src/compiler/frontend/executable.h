#pragma once

#include "abi/targets.h"
#include "compiler/frontend/error_log.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Deletes what no kernel uses, and reports whatever in the rest a back end could not compile. Native code is made
/// long after the build has succeeded, so this is the last chance to tell the user.
void make_executable(llvm::Module& module, abi::DeviceKind device, ErrorLog& errors);

/// For an object, whose warning flags the link does not know. `make_executable` warns only of what this has not.
void warn_of_recursion(llvm::Module& module, ErrorLog& errors);

}  // namespace claro::compiler
