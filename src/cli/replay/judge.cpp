#include "cli/replay/judge.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "cli/replay/source_variants.h"

namespace claro::cli::replay {
namespace {

constexpr int kEarlyTrials = 3, kLateTrials = 5;

bool computes_with_reals(const Launch& launch) {
  const auto is_real = [](const capture::Operation& operation) { return operation.real_bits != 0; };
  return std::ranges::any_of(views_of(launch), &View::has_reals) ||
         (launch.traits.operations && std::ranges::any_of(*launch.traits.operations, is_real));
}

class Excuses {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): a verdict must repeat
  Excuses(const Trial& trial, Comparison& comparison) : trial_(trial), comparison_(comparison) {}

  /// Those that need no build come first, and each is tried only while something is left to excuse.
  void try_all() {
    if (!trial_.device.run({trial_.launch, trial_.before, moved_}).has_run()) return;
    if (!agree(trial_.launch, trial_.actual, moved_, trial_.tolerance)) {
      // Only atomics make the order of a sum a matter of chance. Any other change would excuse a race.
      if (!uses_atomics(trial_.launch)) return;
      comparison_.excuse(trial_.actual, moved_);
    }
    move_inputs(kEarlyTrials);
    if (trial_.may_rebuild) {
      try_variant(trial_.device, trial_.actual, with_strict_arithmetic(trial_.launch));
      for (const bool is_upwards : {true, false})
        try_variant(trial_.device, trial_.actual, with_erring_builtins(trial_.launch, is_upwards));
    }
    move_inputs(kLateTrials);
    // Not from `expected`, or a result that does not repeat would excuse itself.
    const std::string again = trial_.workspace.file("origin");
    if (trial_.origin && is_needed() && trial_.origin->run({trial_.launch, trial_.before, again}).has_run())
      try_variant(*trial_.origin, again, with_strict_arithmetic(trial_.launch));
  }

 private:
  [[nodiscard]] bool is_needed() const { return comparison_.difference().has_value(); }

  void try_variant(DeviceProcess& device, const std::string& base, const std::optional<Launch>& variant) {
    if (variant && is_needed() && device.run({*variant, trial_.before, moved_}).has_run())
      comparison_.excuse(base, moved_);
  }

  /// Each by a few units in the last place. Whole numbers stay, since they may be indexes or flags.
  void move_inputs(int trials) {
    const std::string inputs = trial_.workspace.file("moved-inputs");
    for (; trials > 0 && has_movable_inputs_ && is_needed(); --trials) {
      has_movable_inputs_ = false;
      const Launch launch = with_changed_reals(trial_.launch, trial_.before, inputs, [&](Number number, char* bytes) {
        const auto value = static_cast<double>(read_number(number, bytes));
        const bool is_whole = value == std::trunc(value) && std::fabs(value) * epsilon_of(number) < 1;
        if (!std::isfinite(value) || is_whole) return;
        constexpr int kSteps[] = {-2, -1, 1, 2};
        write_real(number, value * (1 + kSteps[random_() % std::size(kSteps)] * epsilon_of(number)), bytes);
        has_movable_inputs_ = true;
      });
      if (!has_movable_inputs_) return;
      has_movable_inputs_ = trial_.device.run({launch, inputs, moved_}).has_run();
      if (has_movable_inputs_) comparison_.excuse(trial_.actual, moved_);
    }
  }

  const Trial& trial_;
  Comparison& comparison_;
  std::string moved_ = trial_.workspace.file("moved");
  std::minstd_rand random_;
  bool has_movable_inputs_ = true;
};

}  // namespace

bool uses_atomics(const Launch& launch) {
  const auto is_atomic = [](const capture::Operation& operation) { return operation.name.starts_with("atom"); };
  return launch.traits.operations && std::ranges::any_of(*launch.traits.operations, is_atomic);
}

Judgement judge(const Trial& trial) {
  Comparison comparison(trial.launch, trial.expected, trial.actual, trial.tolerance);
  const std::optional<Difference> beyond_tolerance = comparison.difference();
  if (!beyond_tolerance) return {comparison.is_exact() ? Agreement::exact : Agreement::rounding};
  if (!trial.tolerance.is_final && computes_with_reals(trial.launch)) Excuses(trial, comparison).try_all();
  // In a chaotic computation, a few numbers happen to move in no trial.
  constexpr uint64_t kExcusesPerMiss = 16;
  const std::optional<Difference>& left = comparison.difference();
  if (left && left->count * kExcusesPerMiss > comparison.large_excuses()) return {Agreement::different, left};
  if (comparison.large_excuses() != 0) return {Agreement::sensitive, left ? left : beyond_tolerance};
  return {Agreement::rounding};
}

}  // namespace claro::cli::replay
