#pragma once

// One lane of each operation. All throw Undefined where OpenCL C allows more than one result.

#include "differential/ast.h"

namespace claro::differential {

/// `type` is that of the operands. A comparison gives 0 or 1.
Lane compute(Op op, Type type, Lane a, Lane b, Lane c);
Lane convert_lane(Type from, Type to, Lane lane);
/// `replacement` is the last operand of a compare-and-swap.
Lane atomic_result(Op op, Type type, Lane old, Lane operand, Lane replacement);

}  // namespace claro::differential
