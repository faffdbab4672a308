#pragma once

#include "abi/program_info.h"

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Cuts the built-ins on images down to the formats and samplers that they meet. Each function on the way from the
/// kernel to a pixel is copied once for what its callers know, so the code of other formats is never inlined. An image
/// that cannot be traced to an argument in `known`, such as one that a block has captured, keeps code for all.
/// Expects: built-ins linked, and SPIR's types erased.  Guarantees: `__claro_known_format` is gone; an image argument
/// reaches its descriptor's loads without passing through a private variable, and those loads are invariant.
void specialize_images(llvm::Function& kernel, const abi::Specialization& known);

}  // namespace claro::compiler
