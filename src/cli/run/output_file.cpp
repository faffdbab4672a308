#include "cli/run/output_file.h"

#include "claro/rank.hpp"
#include "cli/command.h"
#include "support/text.h"

namespace claro::cli {

std::filesystem::path output_file(std::string_view flag, const std::filesystem::path& given, Recogniser is_own,
                                  NamedBy named_by) {
  if (given.empty() || given == "-" || given == "--")
    throw UsageError(cat(flag, " takes the name of a file to write; standard output is the program's"));

  std::filesystem::path path = absolute(given);
  const std::optional<unsigned> rank = this_rank().in_job;
  if (rank && !is_stream(path)) {
    path.replace_extension(cat(".rank", *rank, path.extension().native()));
    named_by = NamedBy::claro;
  }
  check_output(path, named_by, is_own);
  return path;
}

}  // namespace claro::cli
