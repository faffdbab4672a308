#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <vector>

namespace llvm {
class GlobalVariable;
}  // namespace llvm

namespace claro::compiler {

struct LocalLayout {
  std::vector<uint64_t> offsets;  ///< in the order in which the variables were given
  uint64_t bytes = 0;
};

/// Places `local` variables in a group's local memory. The total does not depend on their order and is never larger
/// for a subset, so what the front end reports also holds the variables that a back end is left with.
LocalLayout lay_out_local_variables(llvm::ArrayRef<llvm::GlobalVariable*> variables);

}  // namespace claro::compiler
