#pragma once

// The built-in functions of OpenCL C, as SPIR bitcode that is embedded in the compiler.

#include <llvm/ADT/StringRef.h>

#include "compiler/library/properties.h"

namespace llvm {
class FunctionType;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Whether the library defines the function with this mangled name.
bool is_builtin(llvm::StringRef symbol);

/// Null if it is none. Where OpenCL C cannot name the type of a pipe, queue or event, it is a global pointer.
llvm::FunctionType* builtin_type(llvm::StringRef symbol, const llvm::Module& program);

/// All false if it is none.
BuiltinProperties properties_of(llvm::StringRef symbol);

/// Defines, with internal linkage, every built-in that `module` calls and whatever those need. Only the primitives of
/// abi/primitives.h and LLVM's intrinsics stay undefined. `module` must still be SPIR.
void link_builtins(llvm::Module& module);

}  // namespace claro::compiler
