#include "cli/report/formats.h"

#include <algorithm>
#include <span>

#include "support/text.h"
#include "trace/json_writer.h"

namespace claro::cli::report {
namespace {

constexpr int kJsonVersion = 1;
constexpr size_t kMostRows = 15, kWidestText = 60;

std::string fixed(double value, int decimals) {
  char text[400];
  return {text, std::to_chars(text, std::end(text), value, std::chars_format::fixed, decimals).ptr};
}

/// Three digits, in the largest unit that leaves one before the point.
std::string scaled(double value, double step, std::initializer_list<std::string_view> units) {
  const auto* unit = units.begin();
  for (; value >= 999.5 && unit + 1 != units.end(); ++unit) value /= step;
  return cat(fixed(value, unit == units.begin() || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2), ' ', *unit);
}

std::string text_of(const Cell& cell, const Column& column) {
  if (cell.number()) return format(*cell.number(), column.unit);
  if (!cell.text()) return column.key == "occupancy" ? "unknown" : "";
  std::string text = printable(*cell.text());
  if (column.unit == Unit::prose) return text.substr(0, text.find_last_not_of("\n ") + 1);
  std::ranges::replace_if(text, [](char letter) { return letter == '\n' || letter == '\t'; }, ' ');
  if ((column.key != "options" && column.key != "text") || text.size() <= kWidestText) return text;
  size_t end = kWidestText - 3;
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return text.substr(0, end) + "...";
}

size_t width_of(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

/// Prose goes beneath its row.
std::string prose_of(const std::vector<Cell>& row, const Table& table) {
  std::string out;
  for (size_t column = 0; column < row.size(); ++column) {
    const Column& about = table.columns[column];
    if (about.unit != Unit::prose || !row[column].text()) continue;
    out += about.key == "what" ? "      " : cat("      ", lower_case(about.title), ": ");
    for (const char letter : text_of(row[column], about)) out += letter == '\n' ? "\n        " : cat(letter);
    out += '\n';
  }
  return out;
}

std::string table_text(const Table& table, size_t most_rows, bool names_device) {
  const std::span rows(table.rows.data(), std::min(table.rows.size(), most_rows));
  std::vector<std::string> lines(rows.size() + 1);
  for (size_t column = 0; column < table.columns.size(); ++column) {
    const Column& about = table.columns[column];
    if (about.title.empty() || about.unit == Unit::prose || (about.key == "device" && !names_device)) continue;
    std::vector<std::string> texts{std::string(about.title)};
    for (const auto& row : rows) texts.push_back(text_of(row[column], about));
    if (std::all_of(texts.begin() + 1, texts.end(), [](const std::string& text) { return text.empty(); })) continue;
    size_t width = 0;
    for (const std::string& text : texts) width = std::max(width, width_of(text));
    for (size_t line = 0; line < lines.size(); ++line) {
      const std::string gap(width - width_of(texts[line]), ' ');
      lines[line] += about.unit == Unit::text ? cat("  ", texts[line], gap) : cat("  ", gap, texts[line]);
    }
  }
  std::string out = cat('\n', table.title, '\n');
  for (size_t line = 0; line < lines.size(); ++line) {
    out += cat(lines[line].substr(0, lines[line].find_last_not_of(' ') + 1), '\n');
    // A reason that the next row shares is given once, after the last of them.
    const std::string prose = line == 0 ? "" : prose_of(rows[line - 1], table);
    if (line == 0 || line == rows.size() || prose != prose_of(rows[line], table)) out += prose;
  }
  if (rows.size() < table.rows.size())
    out += cat("  and ", table.rows.size() - rows.size(), " more, which --table ", table.key, " lists\n");
  return out;
}

size_t rows_in(const Summary& summary, std::string_view key) {
  const auto table = std::ranges::find(summary.tables, key, &Table::key);
  return table == summary.tables.end() ? SIZE_MAX : table->rows.size();
}

}  // namespace

std::string format(double value, Unit unit) {
  switch (unit) {
    case Unit::nanoseconds:
      return scaled(value, 1000, {"ns", "µs", "ms", "s"});
    case Unit::bytes:
      return scaled(value, 1024, {"B", "KiB", "MiB", "GiB", "TiB"});
    case Unit::bytes_per_second:
      return scaled(value, 1000, {"B/s", "kB/s", "MB/s", "GB/s", "TB/s"});
    case Unit::share:
      return fixed(100 * value, value > 0 && value < 0.0995 ? 1 : 0) + '%';
    default:
      return fixed(value, unit == Unit::decimal ? 1 : 0);
  }
}

std::string format(const trace::Size3& size, uint32_t dimensions) {
  return join(std::span(size).first(dimensions), "x");
}

std::string to_text(const Summary& summary) {
  std::string out = cat(printable(summary.command), '\n', summary.calls, " calls and ", summary.commands, " commands",
                        summary.children != 0 ? cat(", with ", summary.children, " child launches,") : "", " in ",
                        format(summary.duration, Unit::nanoseconds), '\n');
  for (const std::string& note : summary.notes) out += cat("note: ", printable(note), '\n');
  const bool alone = summary.tables.size() == 1;
  for (const Table& table : summary.tables)
    if (table.rows.size() > (table.key == "processes" && !alone ? 1 : 0))
      out += table_text(table, alone ? SIZE_MAX : kMostRows, rows_in(summary, "devices") > 1);
  return out;
}

std::string to_json(const Summary& summary) {
  trace::JsonWriter json;
  json.raw("{")
      .member("version", kJsonVersion)
      .member("command", summary.command)
      .member("duration_ns", summary.duration);
  json.member("call_count", summary.calls)
      .member("command_count", summary.commands)
      .member("child_count", summary.children);
  json.member("notes", summary.notes);
  for (const Table& table : summary.tables) {
    json.key(table.key).raw("[");
    for (const auto& row : table.rows) {
      json.separate().raw("\n{");
      for (size_t column = 0; column < row.size(); ++column) {
        json.key(table.columns[column].key);
        row[column].number() ? json.value(*row[column].number())
        : row[column].text() ? json.text(*row[column].text())
                             : json.raw("null");
      }
      json.raw("}");
    }
    json.raw("]");
  }
  return std::string(json.raw("}").view());
}

std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@\t\r") == 0 ? "'" : "";  // a spreadsheet would run it
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field.find_first_of(",\"\r\n") == std::string::npos ? field : cat('"', field, '"');
}

std::string to_csv(const Summary& summary) {
  std::vector<std::string_view> keys{"table"};
  for (const Table& table : summary.tables)
    for (const Column& column : table.columns)
      if (std::ranges::count(keys, column.key) == 0) keys.push_back(column.key);
  std::string out = join(keys, ",") + '\n';
  for (const Table& table : summary.tables) {
    for (const auto& row : table.rows) {
      std::vector<std::string> fields(keys.size());
      fields[0] = table.key;
      for (size_t column = 0; column < row.size(); ++column) {
        const Cell& cell = row[column];
        fields[std::ranges::find(keys, table.columns[column].key) - keys.begin()] =
            cell.number() ? trace::to_json(*cell.number())
            : cell.text() ? csv_field(*cell.text())
                          : "";
      }
      out += join(fields, ",") + '\n';
    }
  }
  return out;
}

}  // namespace claro::cli::report
