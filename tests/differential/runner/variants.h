#pragma once

#include <string>
#include <vector>

#include "differential/generator/random.h"
#include "differential/runner/launch.h"

namespace claro::differential {

/// Every variant that may get code of its own on the device.
std::vector<Variant> all_variants(const Program& program, const DeviceFacts& device);

/// A few of them, since each costs a compilation. A kernel with rounded values gets both sides of every choice.
std::vector<Variant> some_variants(const Program& program, const DeviceFacts& device, Random& random);

std::string describe(const Variant& variant, const DeviceFacts& device);

}  // namespace claro::differential
