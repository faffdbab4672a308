#pragma once

// `claro run --debug`.

#include <functional>

#include "cli/command.h"
#include "cli/run/run.h"

namespace claro::cli {

/// Declares the options. If they are given, the result turns a run into one of a debugger with the program in it.
std::function<void(RunOptions&)> define_debugging(CLI::App& command);

}  // namespace claro::cli
