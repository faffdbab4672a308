#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/bench/report.h"

namespace claro::cli {
namespace {

using Json = nlohmann::ordered_json;

Json describe_platform(const Comparison& comparison, size_t position) {
  const auto& [id, facts, is_claro] = comparison.contenders[position];
  const std::optional<Mean> mean = comparison.geometric_mean(position);
  return {{"id", id},
          {"name", facts.platform},
          {"driver_version", facts.version},
          {"library", facts.address.library},
          {"device", facts.name},
          {"compute_units", facts.compute_units},
          {"geometric_mean", mean ? Json(mean->ratio) : Json()},
          {"kernels_compared", mean ? mean->kernels : 0}};
}

Json describe_row(const Comparison& comparison, const Row& row) {
  Json results = Json::object();
  for (size_t i = 0; i < row.cells.size(); ++i) {
    const Cell& cell = row.cells[i];
    const std::optional<double> ratio = comparison.ratio(row, i);
    results[comparison.contenders[i].id] = {{"status", name_of(cell.status)},
                                            {"value", cell.ok() ? Json(cell.best()) : Json()},
                                            {"ratio", ratio ? Json(*ratio) : Json()},
                                            {"samples", cell.samples},
                                            {"problem", cell.ok() ? Json() : Json(cell.problem)}};
  }
  return {{"name", row.measure.name},
          {"unit", std::array{"seconds", "bytes", "share", "factor"}.at(static_cast<size_t>(row.measure.unit))},
          {"results", results}};
}

}  // namespace

std::string to_json(const Comparison& comparison) {
  Json report = {{"claro_version", CLARO_VERSION},
                 {"scale", std::exp2(comparison.plan.effort.doublings)},
                 {"rounds", comparison.plan.rounds},
                 {"reference", comparison.contenders[comparison.reference()].id}};
  for (const char* list : {"platforms", "skipped_drivers", "kernels", "overheads", "scaling"})
    report[list] = Json::array();
  for (size_t i = 0; i < comparison.contenders.size(); ++i)
    report["platforms"].push_back(describe_platform(comparison, i));
  for (const SkippedDriver& driver : comparison.skipped)
    report["skipped_drivers"].push_back({{"library", driver.library}, {"problem", driver.problem}});
  for (const Row& row : comparison.rows)
    report[std::array{"kernels", "overheads", "scaling"}.at(static_cast<size_t>(row.measure.group))].push_back(
        describe_row(comparison, row));
  return report.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace claro::cli
