#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/ADT/StringRef.h>

namespace claro::compiler {

/// Visits the lines of `source` that its `#line` directives give to `file`, with the numbers that source locations
/// have for them. Returns whether there was a directive.
bool for_each_numbered_line(llvm::StringRef source, llvm::StringRef file,
                            llvm::function_ref<void(unsigned number, llvm::StringRef line)> visit);

}  // namespace claro::compiler
