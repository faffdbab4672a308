#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "differential/runner/isolated_device.h"

namespace claro::differential {

struct CheckOptions {
  std::vector<std::string> cpu_targets;  // each seed picks one
  std::optional<abi::CpuPlan> plan;
  int percent_keeping_calls = 40;
  std::chrono::seconds time_limit{60};
  bool all_variants = false, reduce = false;
};

/// Checks one seed after another, and keeps its processes for the next.
class Checker {
 public:
  Checker(const DeviceFacts& facts, const CheckOptions& options) : facts_(facts), options_(options) {}

  /// What went wrong, in whole lines. Empty if nothing did.
  std::string check(uint64_t seed);

 private:
  struct Failure {
    Cause cause;
    std::string detail;
    std::vector<Variant> variants;  // the one or two that show it
  };

  std::optional<Failure> find_failure(const TestCase& test, IsolatedDevice& device,
                                      const std::vector<Variant>& variants) const;

  const DeviceFacts& facts_;
  const CheckOptions& options_;
  std::map<std::string, IsolatedDevice> devices_;  // by CPU target, which a process reads only once
};

}  // namespace claro::differential
