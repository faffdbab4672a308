#pragma once

#include <llvm/IR/Function.h>

namespace claro::compiler {

/// Of a function that is to stay a call whatever its size, if it can.
constexpr llvm::StringLiteral kKeepAttribute = "claro-keep";

/// Sizes are in instructions as Clang writes them, of which about a quarter survive.
struct SizeBudget {
  double most_inlined;   ///< a kernel that inlines to more than this keeps calls
  double most_repeated;  ///< it then keeps each function whose further copies would add this much
  /// Whether it is cheap for the target to call a function that asks about its work-item, or has a large frame. None
  /// can call one that waits for others.
  bool has_full_calls;
};

/// Inlining every call can multiply a kernel's size until it takes minutes to compile. Where it would, this marks the
/// functions whose copies cost the most as callees, and it marks one in every cycle.
/// Order: before inlining.
void keep_within_size_budget(llvm::Function& kernel, const SizeBudget& budget);

}  // namespace claro::compiler
