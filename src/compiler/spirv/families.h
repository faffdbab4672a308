#pragma once

// The families of instructions that only make a value or have an effect. Each is in the file of its name.

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {

Outcome read_arithmetic(Operation& in);
Outcome read_comparison(Operation& in);
Outcome read_conversion(Operation& in);
Outcome read_composite(Operation& in);
Outcome read_memory(Operation& in);
Outcome read_synchronization(Operation& in);
Outcome read_group(Operation& in);
Outcome read_image(Operation& in);
Outcome read_pipe(Operation& in);
Outcome read_enqueue(Operation& in);
Outcome read_opencl_std(Operation& in);

/// Reads an instruction of any of them, and defines its result. It fails for any other.
void read_operation(Operation& in);

}  // namespace claro::compiler::spirv
