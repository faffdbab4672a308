#include "cli/run/output_file.h"

#include "claro/rank.hpp"
#include "cli/command.h"
#include "support/files.h"
#include "support/text.h"

namespace claro::cli {

std::filesystem::path output_file(std::string_view flag, const std::filesystem::path& given) {
  if (given.empty() || given == "-" || given == "--")
    throw UsageError(cat(flag, " takes the name of a file to write; standard output is the program's"));
  if (const Bytes start = read_file(given, 4).value_or(""); start == "\177ELF" || start.starts_with("#!"))
    throw UsageError(cat(flag, " takes the name of a file to write, and ", given.native(), " is a program"));

  std::filesystem::path path = absolute(given);
  const std::optional<unsigned> rank = this_rank().in_job;
  std::error_code ignored;
  if (rank && !is_other(path, ignored)) path.replace_extension(cat(".rank", *rank, path.extension().native()));
  return path;
}

}  // namespace claro::cli
