#pragma once

#include "compiler/vectorizer/value_forms.h"

namespace claro::compiler {

/// An atomic update of a real number, as one compare-and-swap loop for all lanes if they share the address, which may
/// be tested at run time. The lanes' operands apply one after another, so the bits are those of separate updates.
Wide widen_real_atomic(llvm::AtomicRMWInst& atomic, ValueForms& forms, WideBuilder& builder,
                       llvm::function_ref<Wide()> lane_by_lane);

}  // namespace claro::compiler
