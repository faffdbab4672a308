#pragma once

#include <filesystem>

#include "claro/rank.hpp"
#include "support/text.h"

namespace claro::cli {

/// "out.rank3.json" for "out.json" under an MPI launcher, since ranks that each run `claro` would write one file.
inline std::filesystem::path file_for_rank(std::filesystem::path path) {
  const std::optional<unsigned> rank = this_rank().in_job;
  std::error_code ignored;
  if (rank && !is_other(path, ignored)) path.replace_extension(cat(".rank", *rank, path.extension().native()));
  return path;
}

}  // namespace claro::cli
