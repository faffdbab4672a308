#include <fmt/format.h>

#include "cli/bench/report.h"

namespace claro::cli {
namespace {

std::string quantity(double value, Measure::Unit unit) {
  if (unit == Measure::Unit::share) return fmt::format("{:+.1f}%", 100 * value);
  if (unit == Measure::Unit::factor) return fmt::format("{:.2f}×", value);
  if (unit == Measure::Unit::bytes) return fmt::format("{:.2f} MiB", value / (1 << 20));
  if (value < 1e-7) return fmt::format("{:.0f} ns", value * 1e9);
  if (value < 1e-3) return fmt::format("{:.2f} µs", value * 1e6);
  return value < 1 ? fmt::format("{:.2f} ms", value * 1e3) : fmt::format("{:.2f} s", value);
}

/// A label, and a figure and a ratio for each contender. The reference has no ratio.
std::string line(const Comparison& comparison, std::string_view label, const std::function<std::string(size_t)>& figure,
                 const std::function<std::optional<double>(size_t)>& ratio) {
  std::string text = fmt::format("{:<16}", label);
  for (size_t i = 0; i < comparison.contenders.size(); ++i) {
    text += fmt::format("{:>14}", figure(i));
    if (i == comparison.reference()) continue;
    const std::optional<double> times = ratio(i);
    text += fmt::format("{:>9}", times ? fmt::format("{:.{}f}×", *times, *times < 100 ? 2 : 0) : "");
  }
  return text.substr(0, text.find_last_not_of(' ') + 1) + '\n';
}

}  // namespace

std::string_view name_of(Status status) {
  constexpr std::string_view kNames[] = {"ok", "wrong_result", "error", "crash", "timeout", "skipped"};
  return kNames[static_cast<int>(status)];
}

std::string table_head(const Comparison& comparison) {
  std::string text;
  for (const auto& [id, facts, is_claro] : comparison.contenders)
    text += fmt::format("{:<8} {} {}: {}, {} compute units\n", id, facts.platform, facts.version, facts.name,
                        facts.compute_units);
  text += fmt::format("\nBest of {} rounds; less is better.", comparison.plan.rounds);
  if (comparison.contenders.size() > 1)
    text += fmt::format(" A ratio above 1× means that {} is ahead.", comparison.contenders[comparison.reference()].id);
  const auto id = [&](size_t i) { return comparison.contenders[i].id; };
  return text + "\n\n" + line(comparison, "", id, [](size_t) { return std::nullopt; });
}

std::string table_row(const Comparison& comparison, const Row& row) {
  const auto figure = [&](size_t i) {
    const Cell& cell = row.cells[i];
    return cell.ok() ? quantity(cell.best(), row.measure.unit) : std::string(name_of(cell.status));
  };
  return line(comparison, row.measure.name, figure, [&](size_t i) { return comparison.ratio(row, i); });
}

std::string table_mean(const Comparison& comparison) {
  if (comparison.contenders.size() < 2) return "";
  const auto coverage = [&](size_t i) {
    const std::optional<Mean> mean = comparison.geometric_mean(i);
    const bool partial = mean && mean->kernels < std::ssize(comparison.rows);
    return partial ? fmt::format("{} of {}", mean->kernels, comparison.rows.size()) : "";
  };
  return line(comparison, "geometric mean", coverage, [&](size_t i) {
    const std::optional<Mean> mean = comparison.geometric_mean(i);
    return mean ? std::optional(mean->ratio) : std::nullopt;
  });
}

}  // namespace claro::cli
