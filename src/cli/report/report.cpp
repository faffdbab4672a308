#include "cli/report/report.h"

#include <filesystem>
#include <iostream>
#include <set>

#include "cli/command.h"
#include "cli/files/output.h"
#include "cli/report/diff.h"
#include "cli/report/event_reader.h"
#include "cli/report/formats.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

namespace fs = std::filesystem;

bool is_trace(const fs::path& path) {
  try {
    return EventReader(path).next().has_value();
  } catch (const std::runtime_error&) {
    return false;
  }
}

/// One of the files that the options ask for.
struct Output {
  fs::path path;
  NamedBy named_by;
  Recogniser is_own;
  void (*write)(std::ostream&, const Timeline&, const Launches&, const Summary&);
};

std::vector<Output> outputs_of(const Options& options) {
  std::vector<Output> outputs;
  if (options.html_file) outputs.push_back({*options.html_file, NamedBy::user, nullptr, write_page});
  if (!options.atp_file) return outputs;
  outputs.push_back(
      {*options.atp_file, NamedBy::user, nullptr,
       [](std::ostream& out, const Timeline& timeline, const Launches&, const Summary&) { write_atp(out, timeline); }});
  fs::path beside = *options.atp_file;
  if (is_stream(beside)) return outputs;
  if (beside.extension() == ".atp" || beside.extension() == ".csv") beside.replace_extension();
  outputs.push_back({beside += ".occupancy", NamedBy::claro, is_occupancy_file,
                     [](std::ostream& out, const Timeline& timeline, const Launches& launches, const Summary&) {
                       write_occupancy(out, timeline, launches);
                     }});
  return outputs;
}

void check(const std::vector<Output>& outputs, const std::vector<std::string>& traces) {
  std::set<fs::path> paths;
  for (const Output& output : outputs) {
    if (output.path == "-") continue;
    check_output(output.path, output.named_by, output.is_own, traces);
    if (std::error_code ignored; fs::is_regular_file(output.path, ignored) && is_trace(output.path))
      throw UsageError(cat("writing ", output.path.native(), " would destroy the trace"));
    if (!is_stream(output.path) && !paths.insert(fs::absolute(output.path).lexically_normal()).second)
      throw UsageError(cat("two outputs would be written to ", output.path.native()));
  }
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
  const std::vector<Output> outputs = outputs_of(options);
  check(outputs, options.files);
  if (options.diff && options.files.size() != 2) throw UsageError("--diff takes two traces");
  const Timeline timeline = load(options.diff ? std::vector{options.files[1]} : options.files, !outputs.empty());
  const Launches launches = group_launches(timeline);
  Summary summary = summarize(timeline, launches), printed = summary;
  if (options.diff) {
    const Timeline earlier = load({options.files[0]}, false);
    const Summary before = summarize(earlier, group_launches(earlier));
    printed = with_changes(before, summary, /*is_alone=*/true);
    summary = with_changes(before, summary, /*is_alone=*/false);
  }
  if (options.table) keep_only(printed, *options.table);  // a wrong name is told before anything is written
  for (const Output& output : outputs)
    write_file(output.path, [&](std::ostream& out) { output.write(out, timeline, launches, summary); });
  if (options.csv)
    for (const std::string& note : summary.notes) std::cerr << "claro: " << printable(note) << '\n';
  if (options.json)
    std::cout << to_json(printed) << '\n';
  else if (options.csv)
    std::cout << to_csv(printed);
  else if (options.table || outputs.empty())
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
