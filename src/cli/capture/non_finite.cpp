#include "cli/capture/non_finite.h"

#include <fstream>
#include <set>
#include <sstream>

#include "abi/non_finite.h"
#include "cli/replay/faults.h"
#include "cli/replay/views.h"
#include "support/text.h"
#include "trace/json_writer.h"

namespace claro::cli::capturing {
namespace {

using capture::EndedLaunch, capture::Launch, capture::Number, capture::Snapshot, replay::View;

struct Sighting {
  replay::Element element;  ///< the first
  std::string value;
  uint64_t count = 0;  ///< of numbers, in all arguments
};

/// The numbers that are not finite in any of the snapshots. The value is that of the first snapshot.
std::optional<Sighting> non_finite_in_all(const Launch& launch, const std::vector<std::string>& paths,
                                          bool of_results) {
  std::vector<Snapshot> snapshots;
  std::ranges::transform(paths, std::back_inserter(snapshots), Snapshot::to_read);
  std::optional<Sighting> found;
  for (const View& view : replay::views_of(launch)) {
    if (!view.has_reals() || (of_results && launch.arguments[view.argument].is_const)) continue;
    view.for_each_block([&](uint64_t block, uint64_t bytes) {
      std::vector<const char*> numbers(snapshots.size());
      std::ranges::transform(snapshots, numbers.begin(),
                             [&](Snapshot& each) { return each.read(view.start + block, bytes).data(); });
      replay::for_each_number(view.type, bytes, [&](uint64_t at, Number number) {
        if (std::ranges::any_of(numbers, [&](const char* each) { return replay::is_finite(number, each + at); }))
          return;
        if (!found)
          found = {view.element_at(launch, block + at),
                   replay::format_number(number, replay::read_number(number, numbers.front() + at))};
        ++found->count;
      });
    });
  }
  return found;
}

/// The name of one that is not finite.
std::optional<std::string> non_finite_input(const EndedLaunch& ended) {
  std::optional<std::string> name;
  for (size_t index = 0; const capture::Argument& argument : ended.launch.arguments) {
    replay::for_each_number(argument.type, argument.value.size(), [&](uint64_t at, Number number) {
      if (!replay::is_finite(number, &argument.value[at])) name = ended.launch.name_of_argument(index);
    });
    ++index;
  }
  const auto found = name ? std::nullopt : non_finite_in_all(ended.launch, {ended.before}, /*of_results=*/false);
  return found ? found->element.argument : name;
}

/// An output that was never initialised may hold NaNs, and so may a part of an input that the kernel does not read.
/// What is still not finite with other values in their place is the launch's own doing. Throws if that cannot be tried.
std::optional<Sighting> made_from_finite_inputs(const EndedLaunch& ended, Devices& devices) {
  const std::string inputs = devices.workspace().file("finite-inputs");
  std::vector<std::string> results{ended.after};
  std::optional<Sighting> found;
  for (const double stand_in : {0.59375, 1.71875}) {
    const Launch launch =
        replay::with_changed_reals(ended.launch, ended.before, inputs, [&](Number number, char* bytes) {
          if (!replay::is_finite(number, bytes)) replay::write_real(number, stand_in, bytes);
        });
    results.push_back(devices.workspace().file(cat("finite-results-", results.size())));
    const replay::Outcome outcome = devices.own(ended).run({launch, inputs, results.back()});
    if (!outcome.has_run()) throw std::runtime_error(cat("run again, ", launch.device.label(), ' ', outcome.problem));
    found = non_finite_in_all(ended.launch, results, /*of_results=*/true);
    if (!found) break;
  }
  return found;
}

/// An operation that gave what is not finite from operands that were.
struct Origin {
  std::array<uint64_t, 3> item{};
  uint32_t line = 0;
  std::string operation, file;
};

struct Origins {
  std::optional<Origin> likeliest;
  std::set<uint32_t> other_lines;
};

/// The likeliest is the first in the work-item that has the element's index, or else in the lowest.
Origins read_origins(const std::string& path, const capture::Range& range, int64_t index) {
  Origins origins;
  std::pair<bool, uint64_t> best;
  std::ifstream output(path);
  for (std::string line; std::getline(output, line);) {
    const size_t start = line.find(abi::kNonFiniteMarker);
    if (start == std::string::npos) continue;
    std::istringstream words(line.substr(start + abi::kNonFiniteMarker.size()));
    Origin origin;
    words >> origin.item[0] >> origin.item[1] >> origin.item[2] >> origin.line >> origin.operation >> std::ws;
    if (!std::getline(words, origin.file)) continue;
    uint64_t place = 0;
    for (size_t axis = range.global.size(); axis-- > 0;) place = place * range.global[axis] + origin.item[axis];
    origins.other_lines.insert(origin.line);
    if (const std::pair rank(place != static_cast<uint64_t>(index), place); !origins.likeliest || rank < best)
      origins.likeliest = origin, best = rank;
  }
  if (origins.likeliest) origins.other_lines.erase(origins.likeliest->line);
  return origins;
}

/// Returns a line for the finding.
std::string locate(const EndedLaunch& ended, const Sighting& sighting, Devices& devices, trace::JsonWriter& json) {
  Launch launch = ended.launch;
  for (capture::Unit& unit : launch.program.units) unit.options += cat(" -D", abi::kNonFiniteMacro);
  const std::string output = devices.workspace().file("output");
  replay::Outcome outcome{replay::Outcome::Status::not_built, "cannot look into a program that came as a binary"};
  if (launch.program.units[launch.traits.unit].form != capture::Unit::Form::binary)
    outcome = devices.claros_cpu(ended, replay::DeviceProcess::Mode::plain)
                  .run({launch, ended.before, devices.workspace().file("located"), 0, output});
  const Origins origins = outcome.has_run() ? read_origins(output, launch.range, sighting.element.index) : Origins();
  json.key("origin");
  if (!origins.likeliest) {
    json.raw("null");
    return outcome.has_run()
               ? "on Claro's CPU no operation makes one, so it may be a constant, a conversion or unwritten memory"
               : "the line is not known: Claro's CPU " + outcome.problem;
  }
  const Origin& origin = *origins.likeliest;
  const std::span item = std::span(origin.item).first(launch.range.global.size());
  json.raw("{").member("file", origin.file).member("line", origin.line).member("operation", origin.operation);
  json.member("work_item", item).raw("}");
  return cat("on Claro's CPU, work-item ", item.size() == 1 ? cat(item[0]) : cat('(', join(item, ", "), ')'),
             " makes the first in '", origin.operation, "' at ",
             replay::place_in_source(launch, origin.file, origin.line),
             origins.other_lines.empty() ? "" : "; others arise at line " + join(origins.other_lines, ", "));
}

}  // namespace

bool find_non_finite(const EndedLaunch& ended, Devices& devices, capture::Verdict& verdict) {
  const Launch& launch = ended.launch;
  const auto leave_unchecked = [&](const std::string& reason) {
    verdict.unchecked.push_back(cat("NaNs and infinities from kernel '", launch.kernel, "': ", reason));
  };
  verdict.is_scanned = true;
  for (const View& view : replay::views_of(launch))
    if (!view.is_typed && view.first_index >= 0 && !launch.arguments[view.argument].is_const)
      leave_unchecked(cat("the type of '", launch.name_of_argument(view.argument), "' is not known"));
  std::optional<Sighting> found = non_finite_in_all(launch, {ended.after}, /*of_results=*/true);
  if (!found) return true;
  if (const std::optional<std::string> input = non_finite_input(ended)) {
    try {
      found = made_from_finite_inputs(ended, devices);
    } catch (const std::runtime_error& problem) {
      leave_unchecked(cat('\'', *input, "' held some already; ", problem.what()));
      return false;
    }
    if (!found) {
      verdict.notices.push_back(cat("kernel '", launch.kernel, "' is given a NaN or an infinity in '", *input, '\''));
      return true;
    }
  }
  trace::JsonWriter json;
  json.raw("{").member("launch", launch.number).member("kernel", launch.kernel).member("device", launch.device.label());
  json.member("argument", found->element.argument).member("index", found->element.index);
  json.member("element", found->element.spelling).member("type", name_of(found->element.number));
  json.member("value", found->value).member("count", found->count);
  const std::string origin = locate(ended, *found, devices, json);
  verdict.findings.push_back(
      {"result-not-finite",
       cat("launch ", launch.number, ", of kernel '", launch.kernel, "', makes ", found->element.spelling, " (",
           name_of(found->element.number), ") ", found->value, " from finite inputs; ", counted(found->count, "number"),
           found->count == 1 ? " is" : " are", " not finite\n", origin),
       "guard the operation, or keep its operands in range", std::string(json.raw("}").view())});
  return false;
}

}  // namespace claro::cli::capturing
