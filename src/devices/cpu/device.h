#pragma once

#include "runtime/device.h"

namespace claro::cpu {

/// The root CPU device. It is never destroyed.
runtime::Device& device();

/// Whether CLARO_AS presents it as a GPU.
bool passes_for_gpu();

}  // namespace claro::cpu
