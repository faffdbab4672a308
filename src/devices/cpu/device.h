#pragma once

#include "runtime/device.h"

namespace claro::cpu {

/// The root CPU device. It is never destroyed.
runtime::Device& device();

}  // namespace claro::cpu
