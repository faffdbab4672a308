#include "cli/capture/compare.h"

#include "cli/capture/blame.h"
#include "cli/replay/judge.h"
#include "support/text.h"
#include "trace/json_writer.h"

namespace claro::cli::capturing {
namespace {

using replay::Agreement, replay::Outcome;

/// The line that a reader would look for.
std::string first_error(const std::string& log) {
  const size_t error = log.find("error");
  if (error == std::string::npos) return "";
  const size_t start = log.rfind('\n', error) + 1;
  return ": " + log.substr(start, log.find('\n', error) - start);
}

/// A further line of a finding, or nothing.
std::string_view caveat_of(const capture::Launch& launch, const std::optional<replay::Difference>& difference) {
  if (difference && !difference->is_typed)
    return "\nits type is not known, so padding and rounding count as differences";
  if (difference && !difference->is_finite && replay::is_built_finite(launch))
    return "\nits build options promise that there are no NaNs or infinities, so to make one is undefined";
  return "";
}

std::string details_of(const capture::Launch& launch, const capture::Device& second, const Blame& blame,
                       const std::optional<replay::Difference>& difference) {
  trace::JsonWriter json;
  json.raw("{").member("launch", launch.number).member("kernel", launch.kernel);
  json.member("device", launch.device.label()).member("second_device", second.label());
  json.member("at_fault", name_of(blame.party)).key("difference");
  difference ? json.value(*difference) : json.raw("null");
  return std::string(json.raw("}").view());
}

}  // namespace

bool compare(const capture::EndedLaunch& ended, const std::optional<std::string>& users_tolerance, Devices& devices,
             capture::Verdict& verdict) {
  const capture::Launch& launch = ended.launch;
  replay::DeviceProcess& second = devices.second(ended);
  const std::string label = second.device().label(), actual = devices.workspace().file("second");
  const auto leave_unchecked = [&](const std::string& reason) {
    verdict.unchecked.push_back(cat("kernel '", launch.kernel, "' on a second device: ", reason));
  };
  verdict.notices.push_back(cat("comparing the launches on ", launch.device.label(), " with ",
                                second.device().is_like(launch.device) ? "a device of the same kind" : label));

  const Outcome outcome = second.run({launch, ended.before, actual});
  if (!outcome.has_started()) {
    leave_unchecked(cat(label, ' ', outcome.problem, first_error(outcome.build_log)));
    return outcome.status != Outcome::Status::not_built;
  }
  const replay::Tolerance tolerance = replay::tolerance_for(launch, users_tolerance);
  replay::Judgement judgement{Agreement::different};
  if (outcome.has_run())
    judgement = replay::judge(
        {devices.workspace(), launch, ended.before, ended.after, actual, tolerance, second, &devices.own(ended)});
  if (judgement.agreement <= Agreement::rounding) {
    verdict.is_compared = true;
    verdict.is_rounded = judgement.agreement == Agreement::rounding;
    for (const std::string& gap : launch.gaps)
      leave_unchecked(cat("its arguments agree, but this is not captured: ", gap));
    return true;
  }

  const std::string what =
      cat("launch ", launch.number, ", of kernel '", launch.kernel, "': ",
          judgement.difference ? judgement.difference->describe("on " + launch.device.label(), "on " + label)
                               : cat(label, ' ', outcome.problem));
  if (!launch.gaps.empty()) {
    leave_unchecked(cat(what, "; the cause may be what is not captured: ", launch.gaps.front()));
    return false;
  }
  const Blame blame = find_blame(ended, outcome.has_run() ? actual : "", tolerance, devices);
  if (judgement.agreement == Agreement::sensitive && blame.do_both_repeat) {
    leave_unchecked("rounding alone changes its results too much to tell. In " + what);
    return false;
  }
  verdict.is_compared = true;
  verdict.findings.push_back({"results-differ",
                              cat(what, caveat_of(launch, judgement.difference), '\n', join(blame.evidence, "\n"),
                                  "\nlikely at fault: ", blame.suspect),
                              blame.advice, details_of(launch, second.device(), blame, judgement.difference)});
  return false;
}

}  // namespace claro::cli::capturing
