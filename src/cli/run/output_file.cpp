#include "cli/run/output_file.h"

#include "claro/rank.hpp"
#include "cli/command.h"
#include "support/arithmetic.h"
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

void spare_inputs(const std::filesystem::path& path, Recogniser is_own, std::span<const std::string> command) {
  if (is_stream(path)) return;
  if (const Bytes start = read_file(path, 4 * kKiB).value_or(""); start.empty() || is_own(start)) return;
  std::vector<std::string> inputs{"/dev/stdin"};
  for (const std::string& word : command) {
    inputs.push_back(word);
    inputs.push_back(word.substr(word.find('=') + 1));  // as in --input=FILE
  }
  check_output(path, NamedBy::user, is_own, inputs);
}

}  // namespace claro::cli
