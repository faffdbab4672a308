#include "cli/report/diff.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "support/text.h"

namespace claro::cli::report {
namespace {

using enum Unit;
using Row = std::vector<Cell>;

/// One of a summary's tables, read by its keys.
class Rows {
 public:
  Rows(const Summary& summary, std::string_view key) : table_(*std::ranges::find(summary.tables, key, &Table::key)) {}

  [[nodiscard]] auto begin() const { return table_.rows.begin(); }
  [[nodiscard]] auto end() const { return table_.rows.end(); }

  // Both give nothing for a key that the table lacks.
  [[nodiscard]] double number(const Row& row, std::string_view key) const {
    const Cell& found = cell(row, key);
    return found.number() ? *found.number() : 0;
  }
  [[nodiscard]] std::string text(const Row& row, std::string_view key) const {
    const Cell& found = cell(row, key);
    return found.text() ? *found.text() : "";
  }

 private:
  [[nodiscard]] const Cell& cell(const Row& row, std::string_view key) const {
    static const Cell none;
    const auto column = std::ranges::find(table_.columns, key, &Column::key);
    return column == table_.columns.end() ? none : row[column - table_.columns.begin()];
  }

  const Table& table_;
};

/// What one trace has under one name, on all devices together.
struct Side {
  double count = 0, time = 0, errors = 0, bytes = 0;
  std::map<std::string_view, std::set<std::string>> settings;  ///< such as the local sizes

  [[nodiscard]] Cell if_there(double value) const { return count == 0 ? Cell() : value; }
};

using Sides = std::map<std::string, std::array<Side, 2>>;

void gather(const Summary& summary, std::string_view key, size_t side, Sides& sides) {
  const auto add_settings = [&](const Rows& rows, const Row& row, std::initializer_list<std::string_view> names) {
    const auto found = sides.find(rows.text(row, "name"));
    for (const std::string_view name : names)
      if (const std::string value = rows.text(row, name); found != sides.end() && !value.empty())
        found->second[side].settings[name].insert(value);
  };
  const Rows rows(summary, key), shapes(summary, "occupancy");
  for (const Row& row : rows) {
    Side& totals = sides[rows.text(row, "name")][side];
    totals.count += rows.number(row, "count");
    totals.time += rows.number(row, "total_ns");
    totals.errors += rows.number(row, "errors");
    totals.bytes += rows.number(row, "bytes");
    add_settings(rows, row, {"options"});
  }
  if (key == "kernels")
    for (const Row& row : shapes) add_settings(shapes, row, {"global", "local"});
}

/// "+1.20 ms (+35%)".
std::string change_in(double before, double after) {
  const char* sign = after < before ? "-" : "+";
  const double gap = std::fabs(after - before);
  return cat(sign, format(gap, nanoseconds), before > 0 ? cat(" (", sign, format(gap / before, share), ')') : "");
}

std::string listed(const std::set<std::string>& values) {
  constexpr size_t kMostListed = 4;
  if (values.size() > kMostListed) return cat(values.size(), " different ones");
  return values.empty() ? "none" : join(values, ", ");
}

/// What differs besides counts and times.
std::string other_changes(Side before, Side after) {
  std::vector<std::string> changes;
  const auto note = [&](std::string_view name, const std::string& was, const std::string& is) {
    if (was != is) changes.push_back(cat(name, ": ", was, " → ", is));
  };
  note("errors", format(before.errors, count), format(after.errors, count));
  if (before.count == 0 || after.count == 0) return join(changes, "; ");
  note("bytes", format(before.bytes, bytes), format(after.bytes, bytes));
  for (const std::string_view name : {"global", "local", "options"})
    note(name, listed(before.settings[name]), listed(after.settings[name]));
  return join(changes, "; ");
}

struct Topic {
  std::string_view of, key, title, row_title;
};

/// The largest change in time comes first.
Table changes_table(const Summary& before, const Summary& after, const Topic& topic) {
  Table table{topic.key,
              topic.title,
              {{"name", topic.row_title},
               {"count_before", "Count A", count},
               {"count_after", "Count B", count},
               {"mean_before_ns", "Mean A", nanoseconds},
               {"mean_after_ns", "Mean B", nanoseconds},
               {"total_before_ns", "Total A", nanoseconds},
               {"total_after_ns", "Total B", nanoseconds},
               {"change_ns", "", nanoseconds},
               {"change", "Change"},
               {"what", "Also", prose}}};
  Sides sides;
  gather(before, topic.of, 0, sides);
  gather(after, topic.of, 1, sides);
  for (const auto& [name, pair] : sides) {
    const auto& [a, b] = pair;
    table.rows.push_back({name, a.count, b.count, a.if_there(std::round(a.time / a.count)),
                          b.if_there(std::round(b.time / b.count)), a.if_there(a.time), b.if_there(b.time),
                          b.time - a.time,
                          a.count == 0   ? "only in B"
                          : b.count == 0 ? "only in A"
                                         : change_in(a.time, b.time),
                          other_changes(a, b)});
  }
  const auto change = std::ranges::find(table.columns, "change_ns", &Column::key) - table.columns.begin();
  std::ranges::sort(table.rows, {}, [&](const Row& row) {
    return std::pair(-std::fabs(*row[change].number()), row.front().text() ? *row.front().text() : "");
  });
  return table;
}

std::string heading_of(const Summary& summary) {
  const Rows rows(summary, "devices");
  std::set<std::string> devices;
  for (const Row& row : rows) devices.insert(rows.text(row, "name"));
  return cat('`', summary.command, '`', devices.empty() ? "" : " on " + listed(devices), ", in ",
             format(summary.duration, nanoseconds));
}

}  // namespace

Summary with_changes(const Summary& before, Summary after, bool is_alone) {
  constexpr Topic kTopics[] = {{"kernels", "kernel_changes", "Changes in kernels", "Kernel"},
                               {"transfers", "transfer_changes", "Changes in transfers", "Command"},
                               {"calls", "call_changes", "Changes in calls", "Call"},
                               {"builds", "build_changes", "Changes in builds", "Step"}};
  std::vector<Table> tables;
  for (const Topic& topic : kTopics) tables.push_back(changes_table(before, after, topic));
  std::vector<std::string> notes{"A is " + heading_of(before),
                                 cat("B is ", heading_of(after), ": ", change_in(before.duration, after.duration))};
  for (const std::string& note : before.notes) notes.push_back("A: " + note);
  for (const std::string& note : after.notes) notes.push_back("B: " + note);
  if (!is_alone) std::ranges::move(after.tables, std::back_inserter(tables));
  after.tables = std::move(tables);
  after.notes = std::move(notes);
  return after;
}

}  // namespace claro::cli::report
