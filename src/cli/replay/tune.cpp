#include "cli/replay/tune.h"

#include <fmt/format.h>

#include <iostream>
#include <set>

#include "cli/command.h"
#include "cli/progress.h"
#include "cli/replay/faults.h"
#include "cli/report/summary.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::cli::replay {
namespace {

using Sizes = std::vector<uint64_t>;
using Macros = std::vector<std::string>;

constexpr uint64_t kFewestItems = 16, kMostItems = 1024, kMostDepth = 8;
constexpr size_t kMostShown = 10;

struct Candidate {
  Macros macros;
  Sizes local;
  Result result;

  [[nodiscard]] std::string flags() const {
    return cat("--local ", format_sizes(local), macros.empty() ? "" : " -D ", join(macros, " -D "));
  }
};

/// Every way to give each macro one of its values.
std::vector<Macros> choices_of(const Macros& lists) {
  std::vector<Macros> choices(1);
  for (const std::string& list : lists) {
    const size_t first = list.find('=') + 1;
    std::vector<Macros> longer;
    for (const Macros& earlier : choices)
      for (const std::string_view value : split_at(std::string_view(list).substr(first), ','))
        longer.emplace_back(earlier).push_back(cat(list.substr(0, first), value));
    choices = std::move(longer);
  }
  return choices;
}

/// Each side is the largest divisor of the range's side up to some power of two.
std::set<Sizes> local_sizes(const capture::Range& range, const GroupLimits& limits) {
  const size_t dimensions = range.global.size();
  if (limits.required[0] != 0) return {{limits.required.begin(), limits.required.begin() + dimensions}};
  const uint64_t most = std::min(limits.most_items, kMostItems);
  std::set<Sizes> sizes{{}};
  for (size_t axis = 0; axis < dimensions; ++axis) {
    const uint64_t side = std::max<uint64_t>(range.global[axis], 1);
    const uint64_t longest = std::min({limits.most[axis], axis == 2 ? kMostDepth : most, side});
    std::set<Sizes> longer;
    for (const Sizes& earlier : sizes)
      for (uint64_t bound = 1; bound / 2 < longest; bound *= 2) {
        Sizes next = earlier;
        next.push_back(largest_divisor(side, std::min(bound, longest)));
        if (volume(next) <= most) longer.insert(next);
      }
    sizes = std::move(longer);
  }
  uint64_t largest = 0;
  for (const Sizes& each : sizes) largest = std::max(largest, volume(each));
  std::erase_if(sizes, [&](const Sizes& each) { return volume(each) < std::min(kFewestItems, largest); });
  sizes.insert({range.local, Sizes()});
  return sizes;
}

Launch variant_of(Launch launch, const Macros& macros, const Sizes& local) {
  for (const std::string& definition : macros) launch = with_macro(launch, definition);
  return with_local_size(launch, local);
}

std::vector<Candidate> sweep(const Subject& subject, DeviceProcess& device) {
  const Launch& launch = subject.launch;
  std::set<Sizes> given;
  for (const std::string& sizes : subject.options.locals)
    given.insert(parse_sizes("--local", sizes, launch.range.global.size()));
  std::vector<Candidate> candidates;
  for (const Macros& macros : choices_of(subject.options.macros)) {
    // A macro may set the size that the kernel requires, so each build is asked.
    const Outcome built = device.run({.launch = variant_of(launch, macros, {}), .only_builds = true});
    if (built.status == Outcome::Status::not_built) {
      candidates.push_back({macros, launch.range.local, {built}});
      continue;
    }
    for (const Sizes& local : given.empty() ? local_sizes(launch.range, built.limits) : given) {
      Candidate& candidate = candidates.emplace_back(macros, local);
      const Progress shown("trying " + candidate.flags());
      candidate.result = subject.attempt(device, variant_of(launch, macros, local));
    }
  }
  return candidates;
}

void rank(std::vector<Candidate>& candidates) {
  std::ranges::sort(candidates, {}, [](const Candidate& each) {
    return std::tuple(!each.result.is_right(), each.result.is_right() ? each.result.outcome.seconds : 0, each.macros,
                      each.local);
  });
}

/// A group that is too large for an array can give right results by luck. Returns why the best is unchecked, if it is.
std::string drop_faulty_winners(const Subject& subject, std::vector<Candidate>& candidates) {
  DeviceProcess checker(subject.workspace, kClarosCpu, DeviceProcess::Mode::checked);
  const auto check = [&](const Launch& launch) {
    return checker.run({launch, subject.snapshots.before, subject.actual});
  };
  const Progress shown("checking the best");
  const Outcome original = check(subject.launch);
  const auto is_new = [&](const abi::FaultReport& fault) {
    return std::ranges::count(original.faults, fault.identity(), &abi::FaultReport::identity) == 0;
  };
  for (rank(candidates); candidates.front().result.is_right(); rank(candidates)) {
    Candidate& best = candidates.front();
    const Outcome checked = check(variant_of(subject.launch, best.macros, best.local));
    const auto fault = std::ranges::find_if(checked.faults, is_new);
    if (fault == checked.faults.end()) return checked.problem;
    best.result = {{Outcome::Status::failed, "has a fault: " + describe_fault(subject.launch, *fault)}};
  }
  return "";
}

void print_text(const std::vector<Candidate>& candidates, const Result& original, const capture::Range& range) {
  const auto time = [](const Result& result) {
    return report::format(1e9 * result.outcome.seconds, report::Unit::nanoseconds);
  };
  const size_t right = std::ranges::count_if(candidates, &Result::is_right, &Candidate::result);
  std::string text = cat(right, " of ", counted(candidates.size(), "candidate"), " gave right results\n");
  for (const Candidate& each : std::span(candidates).first(std::min(right, kMostShown)))
    text += fmt::format("  {:>9}  {}\n", time(each.result), each.flags());
  if (right < candidates.size()) {
    const Candidate& first = candidates[right];
    text += cat("the first that did not, ", first.flags(), ": ", first.result.describe(), '\n');
  }
  if (right != 0) {
    const Candidate& best = candidates.front();
    text += cat("best: ", best.flags(), ", ", time(best.result));
    if (best.macros.empty() && best.local == range.local)
      text += ", which is the launch as it is";
    else if (original.outcome.has_run() && best.result.outcome.seconds > 0)
      text += fmt::format(", {:.2f} times the speed of the launch as it is",
                          original.outcome.seconds / best.result.outcome.seconds);
    text += '\n';
  }
  std::cout << printable(text);
}

void print_json(const std::vector<Candidate>& candidates, const Result& original, const capture::Device& device) {
  trace::JsonWriter json;
  json.raw("{").member("version", kJsonVersion).member("name", device.name).member("platform", device.platform);
  original.write(json);
  json.key("candidates").raw("[");
  for (const Candidate& each : candidates) {
    each.result.write(json.separate().raw("\n{").member("local", each.local).member("macros", each.macros));
    json.raw("}");
  }
  std::cout << json.raw("]}").view() << '\n';
}

}  // namespace

int tune(Subject& subject, const ListedDevice& device) {
  const std::unique_ptr<DeviceProcess> process = subject.open(device);
  const Result original = subject.attempt(*process, subject.launch);
  if (!subject.options.json)
    std::cout << printable(
                     cat(device.device.label(), original.outcome.has_run() ? ": " : " ", original.describe(), '\n'))
              << std::flush;
  // Candidates round more nearly as this device does than as the captured one did.
  if (original.is_right()) subject.adopt_results(subject.launch.device);
  if (!subject.launch.has_results) throw std::runtime_error("there are no results to tell right candidates by");

  std::vector<Candidate> candidates = sweep(subject, *process);
  const std::string unchecked = drop_faulty_winners(subject, candidates);
  if (subject.options.json)
    print_json(candidates, original, device.device);
  else
    print_text(candidates, original, subject.launch.range);
  if (!unchecked.empty())
    std::cerr << "claro: the best is not checked for faults: Claro's CPU " << printable(unchecked) << '\n';
  return candidates.front().result.is_right() ? kFine : kProblemFound;
}

}  // namespace claro::cli::replay
