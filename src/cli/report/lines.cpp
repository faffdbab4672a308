#include <algorithm>

#include "cli/report/summary.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

std::vector<std::string_view> trimmed_lines(std::string_view text) {
  constexpr std::string_view kBlank(" \t\r\0", 4);
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(kBlank), line.size()));
    lines.push_back(line.substr(0, line.find_last_not_of(kBlank) + 1));
  }
  return lines;
}

}  // namespace

Table lines_table(const Timeline& timeline) {
  /// Generated programs may be all on one line.
  constexpr size_t kLongestText = 400;
  Table table{"lines",
              "Lines",
              {{"name", "Kernel"},
               {"file", "File"},
               {"line", "Line", Unit::count},
               {"total_ns", "Time", Unit::nanoseconds},
               {"share", "Share", Unit::share},
               {"samples", "", Unit::count},
               {"source", "", Unit::count},
               {"text", "Source"},
               {"remarks", "Remark", Unit::prose}}};
  struct Row {
    double time;
    const trace::Lines* kernel;
    const trace::Lines::Line* line;
  };
  std::vector<Row> rows;
  double whole = 0;
  for (const trace::Lines& kernel : timeline.lines) {
    for (const trace::Lines::Line& line : kernel.lines) {
      rows.push_back({static_cast<double>(line.samples) * static_cast<double>(kernel.sample_ns), &kernel, &line});
      whole += rows.back().time;
    }
  }
  std::ranges::sort(rows, {}, [](const Row& row) { return std::tuple(-row.time, row.kernel, row.line); });

  std::vector<std::vector<std::string_view>> texts;
  texts.reserve(timeline.sources.size());
  for (const trace::Source& source : timeline.sources) texts.push_back(trimmed_lines(source.text));
  for (const auto& [time, kernel, line] : rows) {
    const std::vector<std::string_view>& text = texts[kernel->source];
    const bool has_text = line->line >= 1 && line->line <= text.size();
    table.rows.push_back({kernel->kernel, timeline.sources[kernel->source].name, line->line, time,
                          whole > 0 ? time / whole : Cell(), line->samples, kernel->source,
                          has_text ? text[line->line - 1].substr(0, kLongestText) : Cell(), join(line->remarks, "\n")});
  }
  return table;
}

}  // namespace claro::cli::report
