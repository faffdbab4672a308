#pragma once

#include <string>
#include <vector>

#include "cli/command.h"

namespace claro::cli {

/// "-o, --output FILE".
std::string spelling_of(const CLI::Option& option);

/// Makes `app` and the subcommands that are added later show their options without CLI11's notation.
void use_plain_help(CLI::App& app);

/// Turns `help COMMAND` into `COMMAND --help`. Throws UsageError for a subcommand that `app` lacks.
void check_subcommand(const CLI::App& app, std::vector<std::string>& words);

}  // namespace claro::cli
