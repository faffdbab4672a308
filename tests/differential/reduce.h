#pragma once

#include <functional>

#include "differential/generator/generate.h"

namespace claro::differential {

/// Removes statements for as long as the kernel stays defined and `still_fails` says so.
void reduce(TestCase& test, const std::function<bool(const TestCase&)>& still_fails);

}  // namespace claro::differential
