#pragma once

// One lane of each operation. All throw Undefined where OpenCL C allows more than one result.

#include "differential/ast.h"

namespace claro::differential {

/// `type` is that of the operands. A comparison gives 0 or 1.
Component compute(Op op, Type type, Component a, Component b, Component c);
Component convert_lane(Type from, Type to, Component lane);
/// `replacement` is the last operand of a compare-and-swap.
Component atomic_result(Op op, Type type, Component old, Component operand, Component replacement);

}  // namespace claro::differential
