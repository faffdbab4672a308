#pragma once

// The rows of the report and how a worker measures each.

#include <chrono>
#include <functional>
#include <string_view>
#include <vector>

#include "cli/bench/protocol.h"

namespace claro::cli {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Takes one sample. Less is better.
using Probe = std::function<double()>;

struct Measure {
  enum class Group { kernel, overhead, scaling };
  enum class Unit { seconds, bytes, share, factor };
  enum class Process {
    kept,  // one process takes every sample
    once,  // a single sample, which may be zero and so has no ratio
    cold,  // a new process with empty caches for each sample
    warm,  // a new process for each sample, after one that fills the caches
  };

  std::string_view name;
  Group group;
  Unit unit;
  Process process;
  std::function<Probe(const Task&)> prepare;
};

std::vector<Measure> all_measures();

}  // namespace claro::cli
