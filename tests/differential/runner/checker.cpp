#include "differential/runner/checker.h"

#include "differential/printer.h"
#include "differential/reduce.h"
#include "differential/runner/comparison.h"
#include "differential/runner/variants.h"
#include "support/text.h"

namespace claro::differential {

std::string Checker::check(uint64_t seed) {
  TestCase test = generate(seed, facts_.language);
  Random random(~seed);
  const std::string drawn = random.pick(options_.cpu_targets), target = facts_.is_claro && !facts_.is_gpu ? drawn : "";
  if (facts_.is_claro && random.percent(options_.percent_keeping_calls)) test.program->options += " -claro-keep-calls";
  IsolatedDevice& device = devices_.try_emplace(target, target, options_.time_limit).first->second;
  std::vector<Variant> variants =
      options_.all_variants ? all_variants(*test.program, facts_) : some_variants(*test.program, facts_, random);
  if (options_.plan) variants = {{*options_.plan}};

  std::optional<Failure> failure = find_failure(test, device, variants);
  if (!failure) return {};
  std::string report = cat("seed ", seed, ", ", target, target.empty() ? "" : ", ", failure->detail, '\n');
  if (!options_.reduce) return report;
  reduce(test, [&](const TestCase& smaller) {
    const std::optional<Failure> again = find_failure(smaller, device, failure->variants);
    if (!again || again->cause != failure->cause) return false;
    failure = again;
    return true;
  });
  return cat(report, print(*test.program), "// ", failure->detail, '\n');
}

std::optional<Checker::Failure> Checker::find_failure(const TestCase& test, IsolatedDevice& device,
                                                      const std::vector<Variant>& variants) const {
  Launch launch = make_launch(*test.program);
  Bytes first;
  for (const Variant& variant : variants) {
    const std::string how = describe(variant, facts_);
    launch.variant = variant;
    try {
      const Bytes memory = device.run(launch);
      if (const auto wrong = wrong_result(*test.program, test.expected, memory))
        return Failure{Cause::wrong_result, cat(how, ": ", *wrong), {variant}};
      if (first.empty()) first = memory;
      if (const auto different = different_bits(*test.program, memory, first))
        return Failure{
            Cause::different_bits,
            cat(how, ": ", *different, " as with ", describe(variants[0], facts_), " (", launch.options, ')'),
            {variants[0], variant}};
    } catch (const DeviceFailure& failure) {
      return Failure{failure.cause, cat(how, ": ", failure.what()), {variant}};
    }
  }
  return std::nullopt;
}

}  // namespace claro::differential
