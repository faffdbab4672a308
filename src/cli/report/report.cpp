#include "cli/report/report.h"

#include <cstring>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/report/formats.h"
#include "support/files.h"
#include "support/text.h"
#include "trace/format.h"

namespace claro::cli::report {
namespace {

namespace fs = std::filesystem;

void write_file(const fs::path& path, const std::function<void(std::ostream&)>& write) {
  if (path == "-") return write(std::cout);
  if (read_file(path, trace::kOpening.size()) == trace::kOpening)
    throw UsageError(cat("writing ", path.native(), " would destroy the trace"));
  std::ofstream file(path, std::ios::binary);
  if (file) {
    const Progress shown("writing " + path.native());
    write(file);
  }
  if (!file.flush()) throw std::runtime_error(cat("cannot write ", path.native(), ": ", std::strerror(errno)));
  std::cerr << "claro: wrote " << printable(path.native()) << '\n';
}

void keep_only(Summary& summary, const std::string& key) {
  std::vector<std::string_view> keys;
  keys.reserve(summary.tables.size());
  for (const Table& table : summary.tables) keys.push_back(table.key);
  std::erase_if(summary.tables, [&](const Table& table) { return table.key != key; });
  if (summary.tables.empty()) throw UsageError(cat("there is no table '", key, "'; there are: ", join(keys, ", ")));
}

}  // namespace

int run(const Options& options) {
  const Timeline timeline = load(options.files, options.html_file || options.atp_file);
  const Launches launches = group_launches(timeline);
  const Summary summary = summarize(timeline, launches);
  Summary printed = summary;
  if (options.table) keep_only(printed, *options.table);  // a wrong name is told before anything is written
  if (options.html_file)
    write_file(*options.html_file, [&](std::ostream& out) { write_page(out, timeline, launches, summary); });
  if (options.atp_file) {
    fs::path beside = *options.atp_file;
    if (beside.extension() == ".atp" || beside.extension() == ".csv") beside.replace_extension();
    write_file(*options.atp_file, [&](std::ostream& out) { write_atp(out, timeline); });
    write_file(beside += ".occupancy", [&](std::ostream& out) { write_occupancy(out, timeline, launches); });
  }
  if (options.json)
    std::cout << to_json(printed) << '\n';
  else if (options.csv)
    std::cout << to_csv(printed);
  else if (options.table || (!options.html_file && !options.atp_file))
    std::cout << to_text(printed);
  return kFine;
}

std::string summary_of(const std::string& file) {
  try {
    const Timeline timeline = load({file}, false);
    return to_text(summarize(timeline, group_launches(timeline)));
  } catch (const std::runtime_error& error) {
    return cat("claro: ", printable(error.what()), '\n');
  }
}

}  // namespace claro::cli::report
