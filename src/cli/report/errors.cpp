#include <algorithm>
#include <map>

#include "cli/report/summary.h"
#include "rules/failure.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

using Failure = std::pair<std::string_view, int32_t>;  ///< a call and its code

/// The findings of one row.
struct Group {
  std::vector<const trace::Finding*> findings;

  [[nodiscard]] std::string each(std::string trace::Finding::* part, std::string_view separator) const {
    Texts distinct;
    for (const trace::Finding* finding : findings)
      if (!(finding->*part).empty()) distinct.add(finding->*part);
    return join(distinct.all(), separator);
  }
};

/// A row is a place that broke a rule. Where a trace lacks the counts of its findings, only the failures of a call with
/// a code can be counted, so those share a row.
std::vector<Group> group_findings(const Timeline& timeline, bool are_counted) {
  std::vector<Group> groups;
  Texts seen;
  for (const bool probes : {false, true}) {
    for (const trace::Finding& finding : timeline.findings) {
      if (finding.probe != probes) continue;
      const bool stands_apart = are_counted || finding.code == 0;
      const Index place =
          seen.add(cat(finding.call, ' ', finding.code, ' ', stands_apart ? finding.rule + finding.caller : ""));
      if (place == groups.size()) groups.emplace_back();
      groups[place].findings.push_back(&finding);
    }
  }
  return groups;
}

}  // namespace

Table errors_table(const Timeline& timeline) {
  using enum Unit;
  using trace::Finding;
  Table table{"errors",
              "Errors",
              {{"name", "Call"},
               {"code", "", count},
               {"code_name", "Result"},
               {"count", "Count", count},
               {"rule", "Rule"},
               {"caller", "Caller"},
               {"what", "Cause", prose},
               {"fix", "Fix", prose},
               {"build_log", "Build log", prose}}};
  std::map<Failure, uint64_t> unexplained;
  for (const Event& event : timeline.events)
    if (event.error != 0 && event.category != Category::build) ++unexplained[{timeline.names[event.name], event.error}];

  const bool are_counted = std::ranges::count(timeline.findings, 0U, &Finding::count) == 0;
  for (const Group& group : group_findings(timeline, are_counted)) {
    const Finding& first = *group.findings.front();
    uint64_t& left = unexplained[{first.call, first.code}];
    uint64_t times = are_counted ? 0 : left;
    if (are_counted)
      for (const Finding* finding : group.findings) times += finding->count;
    left -= std::min(left, times);
    table.rows.push_back({first.call, first.code, rules::code_name(first.code), times != 0 ? times : Cell(),
                          group.each(&Finding::rule, ", "), group.each(&Finding::caller, ", "),
                          group.each(&Finding::what, "\n"), group.each(&Finding::fix, "\n"),
                          group.each(&Finding::build_log, "\n")});
  }
  for (const auto& [failure, times] : unexplained) {
    const auto& [call, code] = failure;
    if (times != 0)
      table.rows.push_back({call, code, rules::code_name(code), times, {}, {}, rules::code_meaning(code), {}, {}});
  }
  return table;
}

}  // namespace claro::cli::report
