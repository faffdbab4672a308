#pragma once

#include <string>

#include "layer/call.h"

namespace claro::layer {

/// A table that lists the platform of Claro's driver, `library`, after the loader's own, unless those have a Claro.
/// The loader's settings could add it only by replacing its folder, which may change or reorder the others. Call it
/// once.
const Dispatch& list_claro_last(const Dispatch& next, const std::string& library);

}  // namespace claro::layer
