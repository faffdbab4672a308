#pragma once

#include <filesystem>
#include <string_view>

#include "cli/files/output.h"

namespace claro::cli {

/// Where to write what the user asked for by `flag`: "out.rank3.json" for "out.json" under an MPI launcher, since
/// ranks that each run `claro` would write one file. Throws UsageError as `check_output` does.
std::filesystem::path output_file(std::string_view flag, const std::filesystem::path& given, Recogniser is_own,
                                  NamedBy named_by = NamedBy::user);

}  // namespace claro::cli
