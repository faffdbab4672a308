#pragma once

// A capture, opened and changed as the options of `claro replay` ask.

#include "capture/archive/archive.h"
#include "cli/replay/judge.h"
#include "cli/replay/replay.h"
#include "trace/json_writer.h"

namespace claro::cli::replay {

inline constexpr int kJsonVersion = 1;

struct Result {
  Outcome outcome;
  std::optional<Judgement> judgement;  ///< if it ran, and there was something to compare with

  [[nodiscard]] bool is_right() const {
    return outcome.has_run() && (!judgement || judgement->agreement <= Agreement::rounding);
  }
  /// "exact", "rounding", "different", "crashed" and so on.
  [[nodiscard]] std::string_view status() const;
  /// In words, with the time.
  [[nodiscard]] std::string describe() const;
  /// As members of the object that is open.
  void write(trace::JsonWriter& json) const;
};

class Subject {
 public:
  explicit Subject(const Options& given);

  /// Those that the options choose: by default the captured one if it is here, or else the best.
  [[nodiscard]] std::vector<ListedDevice> devices() const;
  [[nodiscard]] std::unique_ptr<DeviceProcess> open(const ListedDevice& device) const;

  /// Runs `variant` of the launch into `actual`, and judges that against the launch's results.
  [[nodiscard]] Result attempt(DeviceProcess& device, const Launch& variant, const std::string& output = "") const;
  /// Makes the last attempt's results the launch's.
  void adopt_results(const capture::Device& device);

  const Options& options;
  Workspace workspace;
  capture::SnapshotPaths snapshots{workspace.file("before"), workspace.file("after")};
  std::string actual = workspace.file("actual");
  Launch launch;
};

/// "16x16". "any" is an empty list. Throws UsageError unless there is a size for each dimension.
std::vector<uint64_t> parse_sizes(std::string_view flag, std::string_view text, size_t dimensions);
std::string format_sizes(const std::vector<uint64_t>& sizes);

/// In groups of another size. Its `local` arguments grow as the group does.
Launch with_local_size(Launch launch, const std::vector<uint64_t>& local);
Launch with_macro(Launch launch, const std::string& definition);

}  // namespace claro::cli::replay
