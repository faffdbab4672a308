#pragma once

#include <string>

#include "cli/command.h"

namespace claro::cli {

/// claro(1) in roff, from the same declarations as the help and from the table of settings.
std::string manual_page(const CLI::App& app);

}  // namespace claro::cli
