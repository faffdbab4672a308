#pragma once

#include <filesystem>
#include <string_view>

namespace claro::cli {

/// Where to write what the user asked for by `flag`: "out.rank3.json" for "out.json" under an MPI launcher, since
/// ranks that each run `claro` would write one file. Throws UsageError if `given` looks like a slip that would destroy
/// something.
std::filesystem::path output_file(std::string_view flag, const std::filesystem::path& given);

}  // namespace claro::cli
