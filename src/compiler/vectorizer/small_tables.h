#pragma once

// Look-ups in a constant table so small that a few registers hold it, which permutes do faster than a gather.

#include "compiler/vectorizer/addresses.h"

namespace claro::compiler {

bool reads_small_table(const llvm::Instruction& access, const AddressPattern& pattern);

/// For a load of which `reads_small_table` holds. Gives each lane's entry as an integer.
llvm::Value* look_up(const llvm::Instruction& load, Addresses& addresses, WideBuilder& builder);

}  // namespace claro::compiler
