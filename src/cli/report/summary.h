#pragma once

// A report as tables, from which every format is made.

#include <variant>

#include "cli/report/builds.h"

namespace claro::cli::report {

enum class Unit { text, prose, count, decimal, nanoseconds, bytes, bytes_per_second, share };

struct Column {
  std::string_view key;    ///< in JSON and CSV, where it must keep its meaning
  std::string_view title;  ///< empty if it is for those formats only
  Unit unit = Unit::text;
};

/// Empty if it is unknown or does not apply.
struct Cell : std::variant<std::monostate, double, std::string> {
  Cell() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Cell(Number number) : variant(static_cast<double>(number)) {}
  Cell(std::string_view text) {
    if (!text.empty()) emplace<std::string>(text);
  }
  Cell(const std::string& text) : Cell(std::string_view(text)) {}
  Cell(const char* text) : Cell(std::string_view(text)) {}
  template <class T>
  Cell(const std::optional<T>& value) : Cell(value ? Cell(*value) : Cell()) {}

  [[nodiscard]] const double* number() const { return std::get_if<double>(this); }
  [[nodiscard]] const std::string* text() const { return std::get_if<std::string>(this); }
};

struct Table {
  std::string_view key, title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

struct Summary {
  std::string command;
  double duration = 0;  ///< from the first event to the last, in nanoseconds
  uint64_t calls = 0, commands = 0, children = 0;
  std::vector<std::string> notes;  ///< on what the traces lack
  std::vector<Table> tables;
};

Summary summarize(const Timeline& timeline, const Launches& launches);

/// Each failure is counted in one row.
Table errors_table(const Timeline& timeline);
/// The source lines that took time or have remarks, the costliest first.
Table lines_table(const Timeline& timeline);
/// What could save most comes first. `duration` is the run's.
Table advice_table(const Timeline& timeline, const Launches& launches, const BusyTime& busy, const Builds& builds,
                   double duration);

/// "1.25 ms", "4.0 KiB", "75%".
std::string format(double value, Unit unit);
/// "16x16".
std::string format(const trace::Size3& size, uint32_t dimensions);

}  // namespace claro::cli::report
