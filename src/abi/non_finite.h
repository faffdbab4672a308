#pragma once

// How `claro run --nan` has a kernel say where it makes a NaN or an infinity.

#include <string_view>

namespace claro::abi {

/// A build with this macro among its options reports them.
constexpr std::string_view kNonFiniteMacro = "__CLARO_REPORT_NON_FINITE__";

/// Each report is a line of the kernel's output: this, the work-item's three global ids, the line, the operation and
/// the file, with spaces between.
constexpr std::string_view kNonFiniteMarker = "claro-non-finite:";

}  // namespace claro::abi
