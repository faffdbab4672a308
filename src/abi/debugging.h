#pragma once

// What the compiler, the driver, `claro run --debug` and `claro trace --lines` agree on.

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string_view>

#include "abi/debug_tables.h"

namespace claro::abi {

/// Stands for the path of a source file in native code, which is cached and so cannot know where the file will be. It
/// is longer than the paths that replace it.
std::string path_placeholder(size_t file);
/// For PTX and listings, in which paths are quoted.
std::string with_paths(std::string text, std::span<const std::string> paths);
/// The same with the files' names.
std::string with_names(std::string text, std::span<const SourceFile> files);

/// What a debugger shows as `work_item`.
struct WorkItem {
  std::array<uint64_t, 3> global_id, local_id, group_id, global_size, local_size;
};

/// Code that was built with -g -cl-opt-disable calls these, and stops for the debugger where one returns true.
namespace stop {
/// bool (const WorkItem* items, uint32_t count): before a vector's first statement
constexpr std::string_view kIsWatched = "__claro_is_watched";
/// bool (): after each hook of the checks
constexpr std::string_view kHasNewFinding = "__claro_has_new_finding";
}  // namespace stop

struct WatchedItem {
  std::string kernel;  ///< empty for any
  std::array<uint64_t, 3> global_id{};

  /// From "[KERNEL:]X[,Y[,Z]]".
  static std::optional<WatchedItem> parse(std::string_view text);
};

/// The CPU device samples its kernels if the run's folder has this one. For each piece of code it puts an encoded
/// SampledCode there, and beside it a file with a 64-bit count for each row.
constexpr std::string_view kLinesFolder = "lines", kCountsSuffix = ".counts";
constexpr std::chrono::nanoseconds kSamplePeriod = std::chrono::microseconds(250);

struct SampledCode {
  std::string kernel;
  LineTable lines;

  static auto fields(auto& self) { return std::tie(self.kernel, self.lines); }
};

}  // namespace claro::abi
