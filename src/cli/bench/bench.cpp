#include "cli/bench/bench.h"

#include <algorithm>
#include <bit>
#include <iostream>

#include "cli/bench/report.h"
#include "cli/command.h"
#include "support/text.h"

namespace claro::cli {
namespace {

constexpr Effort kQuick{.doublings = -6, .sample_seconds = 0.002, .endurance_launches = 20'000};

bool matches(std::string_view name, const std::string& pattern) {
  return pattern == "all" || lower_case(name).find(lower_case(pattern)) != std::string::npos;
}

/// The candidates that some pattern matches. A pattern that matches none is a mistake.
template <class T>
std::vector<T> select(std::vector<T> candidates, const std::vector<std::string>& patterns, std::string_view noun,
                      const std::function<std::string(const T&)>& label) {
  std::vector<std::string> labels(candidates.size());
  std::ranges::transform(candidates, labels.begin(), label);
  for (const std::string& pattern : patterns)
    if (std::ranges::none_of(labels, [&](const std::string& each) { return matches(each, pattern); }))
      throw UsageError(cat("no ", noun, " matches '", pattern, "'; there are: ", join(labels, ", ")));
  std::erase_if(candidates,
                [&](const T& each) { return std::ranges::none_of(patterns, std::bind_front(matches, label(each))); });
  return candidates;
}

std::vector<Measure> select_measures(const BenchOptions& options, Measure::Group group) {
  std::vector<Measure> measures = all_measures();
  std::erase_if(measures, [&](const Measure& measure) { return measure.group != group; });
  if (options.kernels.empty() && options.overheads.empty() && options.scaling.empty() &&
      (group != Measure::Group::scaling || options.list))
    return measures;
  const auto index = static_cast<size_t>(group);
  return select<Measure>(measures, *std::array{&options.kernels, &options.overheads, &options.scaling}.at(index),
                         std::array{"kernel", "overhead", "scaling measure"}.at(index),
                         [](const Measure& measure) { return std::string(measure.name); });
}

Plan plan_for(const BenchOptions& options) {
  if (!std::has_single_bit(options.scale)) throw UsageError(cat("--scale is ", options.scale, ", not a power of two"));
  Plan plan = options.quick ? Plan{kQuick, 2} : Plan{{.doublings = std::countr_zero(options.scale)}};
  plan.rounds = options.rounds.value_or(plan.rounds);
  plan.time_limit = std::chrono::seconds(options.timeout_seconds);
  return plan;
}

/// Another vendor's driver may be installed without its hardware, but Claro's must work.
bool report_skipped(const Comparison& comparison) {
  for (const SkippedDriver& driver : comparison.skipped)
    std::cerr << "claro: skipping " << driver.library << ": " << driver.problem << '\n';
  return std::ranges::any_of(comparison.skipped, &SkippedDriver::is_claro);
}

bool report_failures(const Comparison& comparison) {
  bool failed = false;
  for (const Row& row : comparison.rows) {
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (row.cells[i].ok() || row.cells[i].status == Status::skipped) continue;
      std::cerr << "claro: " << row.measure.name << " on " << comparison.contenders[i].id << ": "
                << name_of(row.cells[i].status) << ": " << row.cells[i].problem << '\n';
      failed = true;
    }
  }
  return failed;
}

}  // namespace

int run_bench(const BenchOptions& options) {
  const std::vector<Measure> kernels = select_measures(options, Measure::Group::kernel);
  const std::vector<Measure> overheads = select_measures(options, Measure::Group::overhead);
  const std::vector<Measure> scaling = select_measures(options, Measure::Group::scaling);
  if (options.list) {
    for (const Measure& measure : kernels) std::cout << "kernel " << measure.name << '\n';
    for (const Measure& measure : overheads) std::cout << "overhead " << measure.name << '\n';
    for (const Measure& measure : scaling) std::cout << "scaling " << measure.name << '\n';
    return kFine;
  }

  Comparison comparison{plan_for(options)};
  comparison.find_contenders(options.check);
  const bool claro_is_broken = report_skipped(comparison);
  if (!options.device.empty())
    std::erase_if(comparison.contenders,
                  [&](const Contender& each) { return each.facts.is_gpu != (options.device == "gpu"); });
  if (comparison.contenders.empty())
    throw std::runtime_error(cat("no ", options.device.empty() ? "OpenCL" : options.device, " device was found"));
  if (!options.platforms.empty())
    comparison.contenders = select<Contender>(
        comparison.contenders, options.platforms, "platform",
        [](const Contender& each) { return cat(each.id, " (", each.facts.platform, ' ', each.facts.version, ')'); });

  const auto show = [&](const std::string& text) {
    if (!options.json) std::cout << text << std::flush;
  };
  const size_t row_count = kernels.size() + overheads.size() + scaling.size();
  show(table_head(comparison));
  for (const Measure& measure : kernels) show(table_row(comparison, comparison.add_row(measure, row_count)));
  if (!kernels.empty()) show(table_mean(comparison) + (overheads.empty() ? "" : "\n"));
  for (const Measure& measure : overheads) show(table_row(comparison, comparison.add_row(measure, row_count)));
  for (const Measure& measure : scaling) show(table_row(comparison, comparison.add_row(measure, row_count)));
  if (options.json) std::cout << to_json(comparison);
  return report_failures(comparison) || claro_is_broken ? kProblemFound : kFine;
}

}  // namespace claro::cli
