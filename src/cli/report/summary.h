#pragma once

// A report as tables, from which every format is made.

#include <variant>

#include "cli/report/launches.h"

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

/// How a device was used by one process, between the start of its first command and the end of its last.
struct DeviceUse {
  Index process, device;
  uint64_t commands = 0;
  double span = 0, busy = 0;

  [[nodiscard]] double idle_share() const { return span > 0 ? 1 - busy / span : 0; }
};

/// The builds of one program with one set of options, in one process.
struct BuildGroup {
  const trace::Build* build;
  Index step;  ///< its name
  uint64_t count = 0, failures = 0;
  double time = 0, first_time = 0;
};

Table advise(const Timeline& timeline, const Launches& launches, const std::vector<DeviceUse>& devices,
             const std::vector<BuildGroup>& builds);

/// "1.25 ms", "4.0 KiB", "75%".
std::string format(double value, Unit unit);
/// "16x16".
std::string format(const trace::Size3& size, uint32_t dimensions);

}  // namespace claro::cli::report
