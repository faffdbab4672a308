#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/run/environment.h"

namespace claro::cli {

/// Declares what every command that runs a program takes. Once they are parsed, the result gives the program's words.
std::function<std::vector<std::string>()> define_program(CLI::App& command, Attachment& attachment);

}  // namespace claro::cli
