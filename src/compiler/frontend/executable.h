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

}  // namespace claro::compiler
