#pragma once

#include <filesystem>
#include <string_view>

#include "cli/files/output.h"

namespace claro::cli {

/// Where to write what the user asked for by `flag`: "out.rank3.json" for "out.json" under an MPI launcher, since
/// ranks that each run `claro` would write one file. Throws UsageError as `check_output` does.
std::filesystem::path output_file(std::string_view flag, const std::filesystem::path& given, Recogniser is_own,
                                  NamedBy named_by = NamedBy::user);

/// Throws UsageError if `path` holds data, and is the standard input of `command` or is named in it. An earlier output
/// may be named there, as by a script that is told where this one goes.
void spare_inputs(const std::filesystem::path& path, Recogniser is_own, std::span<const std::string> command);

}  // namespace claro::cli
