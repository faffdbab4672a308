#pragma once

#include "compiler/spirv/translation.h"

namespace claro::compiler::spirv {

/// Replaces the variables that say where a work-item is by calls. Only the functions that use one get its calls, since
/// those decide whether a kernel observes its groups.
void lower_builtin_variables(Translation& translation);

}  // namespace claro::compiler::spirv
