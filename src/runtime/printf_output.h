#pragma once

#include <span>
#include <string>

#include "support/arithmetic.h"

namespace claro::runtime {

constexpr size_t kPrintfBytes = 16 * kMiB;

/// Prints a launch's printf buffer through stdio, so that the text keeps its place among the application's own.
void print_output(const std::string& kernel, std::span<const std::byte> buffer);

}  // namespace claro::runtime
