#pragma once

// Where a program waited for a compiler.

#include "cli/report/busy_time.h"
#include "cli/report/launches.h"

namespace claro::cli::report {

/// The builds of one program with one set of options, in one process.
struct BuildGroup {
  const trace::Build* build;
  Index step;  ///< its name
  uint64_t count = 0, failures = 0;
  double time = 0, first_time = 0;
};

/// A kernel's first launch with some shape, which the device stood waiting for as long as a compiler takes. No driver
/// says when it makes native code, but Claro's and PoCL's do it then.
struct LateBuild {
  Index launch;
  double time;
};

struct Builds {
  std::vector<BuildGroup> groups;  ///< the costliest first
  std::vector<LateBuild> late;     ///< in the order of the events
};

Builds find_builds(const Timeline& timeline, const Launches& launches, const BusyTime& busy);

}  // namespace claro::cli::report
