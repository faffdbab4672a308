#pragma once

// How the layer works with `claro capture` and `claro run`, through files in the run's folder, and with the examiner:
// a process that the layer starts, so that compilers and second drivers stay out of the program.

#include <variant>

#include "capture/launch.h"

namespace claro::capture {

/// An encoded Request. Without it the layer watches no launch.
inline constexpr const char* kRequestFile = "launches-wanted";
/// Holds the Counts.
inline constexpr const char* kCountsFile = "launch-counts";
/// The first process to make this folder puts in it the launch that is to be written, as these three files.
inline constexpr const char* kKeptFolder = "kept";
inline constexpr const char *kKeptLaunch = "kept/launch", *kKeptBefore = "kept/before", *kKeptAfter = "kept/after";

/// The option of `claro replay` that makes it an examiner. Its value is the run's folder.
inline constexpr const char* kExaminerFlag = "--examiner";

struct Request {
  std::string claro;                 ///< the command's path
  std::vector<std::string> drivers;  ///< their libraries, as they were before the program's were narrowed
  std::vector<std::string> kernels;  ///< patterns; none for all
  std::optional<uint64_t> launch;    ///< keep that one of those that match, and examine none
  std::optional<std::string> compare, tolerance;
  bool finds_non_finite = false;
  bool keeps_finding = false;  ///< keep the first launch that has one

  [[nodiscard]] bool examines() const { return compare || finds_non_finite; }
  static auto fields(auto& self) {
    return std::tie(self.claro, self.drivers, self.kernels, self.launch, self.compare, self.tolerance,
                    self.finds_non_finite, self.keeps_finding);
  }
};

/// Of all the processes of a run.
struct Counts {
  uint64_t launches;
  uint64_t matching;           ///< counted only if there are patterns
  uint64_t compared, rounded;  ///< the second counts those that differ by rounding alone
  uint64_t scanned;            ///< for values that are not finite
};

/// A program as the application made it.
struct Recipe {
  struct Header {
    std::string name, text;

    static auto fields(auto& self) { return std::tie(self.name, self.text); }
  };
  /// What the compiler of one unit could include.
  struct Surroundings {
    std::string folder;
    std::vector<Header> headers;

    static auto fields(auto& self) { return std::tie(self.folder, self.headers); }
  };

  Program program;
  std::vector<Surroundings> surroundings;  ///< for each unit

  static auto fields(auto& self) { return std::tie(self.program, self.surroundings); }
};

inline constexpr const char* kVariablesGap = "the values of the program's variables";

struct KernelFacts {
  std::string name;
  std::vector<Argument> parameters;  ///< only names and types, with the kind `memory` for a pointer to global memory
  Traits traits;
  bool may_follow_pointers = true;  ///< that it finds in memory
  std::vector<std::string> gaps;

  static auto fields(auto& self) {
    return std::tie(self.name, self.parameters, self.traits, self.may_follow_pointers, self.gaps);
  }
};

/// The answer to a Recipe.
struct ProgramFacts {
  Program program;                   ///< with its headers in place
  std::vector<KernelFacts> kernels;  ///< those that Claro's compiler could read
  std::vector<std::string> gaps;

  static auto fields(auto& self) { return std::tie(self.program, self.kernels, self.gaps); }
};

struct EndedLaunch {
  Launch launch;
  std::string before, after;  ///< snapshots
  double seconds = 0;

  static auto fields(auto& self) { return std::tie(self.launch, self.before, self.after, self.seconds); }
};

/// The answer to an EndedLaunch.
struct Verdict {
  struct Finding {
    std::string rule, what, fix;
    std::string details;  ///< JSON

    static auto fields(auto& self) { return std::tie(self.rule, self.what, self.fix, self.details); }
  };

  std::vector<Finding> findings;
  std::vector<std::string> notices, unchecked;
  bool is_compared = false, is_rounded = false, is_scanned = false;
  bool wants_more = true;  ///< of this kernel's launches

  static auto fields(auto& self) {
    return std::tie(self.findings, self.notices, self.unchecked, self.is_compared, self.is_rounded, self.is_scanned,
                    self.wants_more);
  }
};

using Question = std::variant<Recipe, EndedLaunch>;

}  // namespace claro::capture
