#pragma once

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

/// Defines the constant that `in` declares. False if it is no such instruction. A specialization constant has its
/// default, which the driver has set. The builder must be in a function, and gets nothing if this succeeds.
bool read_constant(Operation& in);

/// `parts` are all that `type` has.
llvm::Constant* composite_constant(Type* type, llvm::ArrayRef<llvm::Constant*> parts);

/// Null constants of images are not valid bitcode, so they are poison, which lowering makes null.
llvm::Constant* zero_of(Type* type);

}  // namespace claro::compiler::spirv
