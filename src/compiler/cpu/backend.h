#pragma once

#include "compiler/common/backend.h"

namespace claro::compiler {

const Backend& cpu_backend();

}  // namespace claro::compiler
