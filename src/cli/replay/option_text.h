#pragma once

// Changes to the text of build options.

#include <string>
#include <string_view>

namespace claro::cli::replay {

/// Only those that every OpenCL compiler takes, and without -Werror, since each warns of other things.
std::string portable_options(std::string_view options);

bool has_relaxed_math(std::string_view options);
bool has_finite_math(std::string_view options);
/// Without those that trade accuracy for speed.
std::string strict_options(std::string_view options);

/// `definition` is NAME or NAME=VALUE, and takes the place of any other of that name.
std::string with_macro(std::string_view options, const std::string& definition);

}  // namespace claro::cli::replay
