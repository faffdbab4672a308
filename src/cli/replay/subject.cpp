#include "cli/replay/subject.h"

#include "cli/command.h"
#include "cli/replay/option_text.h"
#include "cli/report/summary.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::cli::replay {
namespace {

using capture::Unit;

void replace_source(Launch& launch, const std::string& path) {
  const std::optional<Bytes> text = read_file(path);
  if (!text || text->empty()) throw UsageError(cat("cannot read a source from ", printable(path)));
  Unit& unit = launch.program.units[launch.traits.unit];
  unit = {Unit::Form::source, *text, unit.options};
}

}  // namespace

std::string_view Result::status() const {
  constexpr std::string_view kStatuses[] = {"ran", "not_built", "refused", "failed", "crashed", "timed_out"};
  constexpr std::string_view kAgreements[] = {"exact", "rounding", "sensitive", "different"};
  return judgement ? kAgreements[static_cast<size_t>(judgement->agreement)]
                   : kStatuses[static_cast<size_t>(outcome.status)];
}

std::string Result::describe() const {
  if (!outcome.has_run()) return outcome.problem;
  constexpr std::string_view kWords[] = {"same results", "same results but for rounding",
                                         "too sensitive to rounding to tell", "different results"};
  std::string text(judgement ? kWords[static_cast<size_t>(judgement->agreement)]
                             : "ran; there are no results to compare");
  if (outcome.timed_runs != 0)
    text += cat(", ", report::format(1e9 * outcome.seconds, report::Unit::nanoseconds), " (best of ",
                outcome.timed_runs, ')');
  if (judgement && judgement->difference) text += ": " + judgement->difference->describe("in the capture", "here");
  return text;
}

void Result::write(trace::JsonWriter& json) const {
  const auto member = [&](std::string_view key, bool is_known, const auto& value) {
    is_known ? json.member(key, value) : json.key(key).raw("null");
  };
  const std::optional<Difference> difference = judgement ? judgement->difference : std::nullopt;
  json.member("status", status());
  member("seconds", outcome.timed_runs != 0, outcome.seconds);
  member("problem", !outcome.has_run(), outcome.problem);
  member("build_log", !outcome.build_log.empty(), outcome.build_log);
  member("difference", difference.has_value(), difference);
}

Subject::Subject(const Options& given) : options(given), launch(capture::read_archive(given.file, snapshots)) {
  if (options.source) replace_source(launch, *options.source);
  if (options.build_options)
    for (Unit& unit : launch.program.units) unit.options = *options.build_options;
  const size_t dimensions = launch.range.global.size();
  if (options.global) launch.range.global = parse_sizes("--global", *options.global, dimensions);
  if (launch.range.global.empty()) throw UsageError("--global needs sizes");
  if (options.tune) return;
  for (const std::string& definition : options.macros) launch = with_macro(launch, definition);
  if (options.locals.size() > 1) throw UsageError("several local sizes need --tune");
  for (const std::string& sizes : options.locals)
    launch = with_local_size(launch, parse_sizes("--local", sizes, dimensions));
}

std::vector<ListedDevice> Subject::devices() const {
  std::vector<ListedDevice> found = workspace.devices(options.device.value_or("best"));
  if (options.all) return found;
  const auto captured =
      std::ranges::find_if(found, [&](const auto& each) { return each.device.is_like(launch.device); });
  return {options.device || captured == found.end() ? found.front() : *captured};
}

std::unique_ptr<DeviceProcess> Subject::open(const ListedDevice& device) const {
  auto process = std::make_unique<DeviceProcess>(workspace, device);
  if (options.timeout_seconds) process->time_limit = std::chrono::seconds(*options.timeout_seconds);
  return process;
}

Result Subject::attempt(DeviceProcess& device, const Launch& variant, const std::string& output) const {
  // A tool that watches this process should see the launch once.
  const bool is_watched = !workspace.has_workers();
  const uint32_t runs = options.runs.value_or(is_watched ? 0 : kEnoughRuns);
  Result result{device.run({variant, snapshots.before, actual, runs, output})};
  if (!result.outcome.has_run() || !launch.has_results) return result;
  Tolerance tolerance = tolerance_for(variant, options.tolerance);
  tolerance.is_final |= is_watched;
  result.judgement = judge({workspace, variant, snapshots.before, snapshots.after, actual, tolerance, device, nullptr,
                            /*may_rebuild=*/!options.tune || &variant == &launch});
  return result;
}

void Subject::adopt_results(const capture::Device& device) {
  std::swap(snapshots.after, actual);
  launch.device = device;
  launch.has_results = true;
}

std::vector<uint64_t> parse_sizes(std::string_view flag, std::string_view text, size_t dimensions) {
  std::vector<uint64_t> sizes;
  if (text == "any") return sizes;
  for (const std::string_view part : split_at(text, 'x')) sizes.push_back(parse_number(part).value_or(0));
  if (sizes.size() != dimensions || std::ranges::count(sizes, 0) != 0)
    throw UsageError(cat(flag, ' ', printable(text), " does not fit the launch, which needs ",
                         counted(dimensions, "size"), ", as in ", format_sizes(std::vector<uint64_t>(dimensions, 8))));
  return sizes;
}

std::string format_sizes(const std::vector<uint64_t>& sizes) { return sizes.empty() ? "any" : join(sizes, "x"); }

Launch with_local_size(Launch launch, const std::vector<uint64_t>& local) {
  const uint64_t before = volume(launch.range.local), now = volume(local);
  if (!launch.range.local.empty() && before != 0 && now > before)
    for (capture::Argument& argument : launch.arguments)
      argument.local_bytes = divide_up(saturating_multiply(argument.local_bytes, now), before);
  launch.range.local = local;
  return launch;
}

Launch with_macro(Launch launch, const std::string& definition) {
  if (std::ranges::count(launch.program.units, Unit::Form::source, &Unit::form) == 0)
    throw UsageError("-D needs a source, and the capture's program is compiled already");
  for (Unit& unit : launch.program.units) unit.options = with_macro(unit.options, definition);
  return launch;
}

}  // namespace claro::cli::replay
