#pragma once

// Devices in processes of their own, so that a driver that crashes or hangs costs one result.

#include <chrono>
#include <filesystem>

#include "cli/replay/runner.h"
#include "cli/temporary_folder.h"
#include "support/child_process.h"

namespace claro::cli::replay {

/// The option of `claro replay` that makes it a worker.
inline constexpr const char* kWorkerFlag = "--worker";
inline constexpr std::chrono::seconds kDefaultTimeLimit{60};

/// The drivers that workers see, and a folder for snapshots.
class Workspace {
 public:
  /// The drivers are those of this process's environment, Claro's, and `more_drivers`. The folder is made in `parent`,
  /// or else in the temporary folder. Under `claro run` or `claro trace` there are no workers, so that those tools
  /// see the launches.
  explicit Workspace(const std::filesystem::path& parent = {}, const std::vector<std::string>& more_drivers = {});

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::string file(std::string_view name) const { return folder_ / name; }
  [[nodiscard]] bool has_workers() const { return has_workers_; }
  /// The best first. Throws UsageError if there is none.
  [[nodiscard]] std::vector<ListedDevice> devices(const std::string& selector) const;

  [[nodiscard]] std::unique_ptr<ChildProcess> start_worker(const Environment& settings) const;

 private:
  std::optional<TemporaryFolder> temporary_;
  std::filesystem::path folder_;
  bool has_workers_;
};

class DeviceProcess {
 public:
  enum class Mode : uint8_t { plain, checked };

  /// `settings` are variables for the driver, as NAME=VALUE.
  DeviceProcess(const Workspace& workspace, ListedDevice device, Mode mode = Mode::plain, Environment settings = {});

  [[nodiscard]] const capture::Device& device() const { return device_.device; }
  /// After a crash or a hang, the next job gets a new process.
  Outcome run(const Job& job);

  std::chrono::seconds time_limit = kDefaultTimeLimit;  ///< for each run of a kernel

 private:
  Outcome run_in_worker(const Job& job);

  const Workspace& workspace_;
  ListedDevice device_;
  Mode mode_;
  Environment settings_;
  std::unique_ptr<ChildProcess> worker_;
  std::unique_ptr<Runner> runner_;
};

/// Ends this process when the socket on its standard input closes, whatever it is doing then. `last_step` runs first,
/// on another thread.
void end_with_socket(std::function<void()> last_step = [] {});

[[noreturn]] void serve_as_worker();

}  // namespace claro::cli::replay
