#pragma once

// The end of capture/protocol.h that `claro capture` and `claro run` hold.

#include <filesystem>
#include <span>

#include "capture/protocol.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace claro::cli {
class Recorder;
}

namespace claro::cli::capturing {

struct WatchOptions {
  capture::Request request;
  std::optional<std::string> file;  ///< for the capture
  bool is_checked = false;

  /// Throws UsageError if the capture would replace one of the command's other files.
  void spare(std::span<const std::string> inputs, const std::optional<std::filesystem::path>& report) const;
};

/// Declares --compare, --tolerance, --nan and --capture, after --check.
void define_watch(CLI::App& run, WatchOptions& options);

class LaunchWatch {
 public:
  /// Make it before the environment is set for the program. Throws UsageError.
  LaunchWatch(const WatchOptions& options, std::span<const std::string> command, const std::filesystem::path& folder);

  [[nodiscard]] bool is_on() const { return !request_.claro.empty(); }

  /// Once the program has ended: writes the launch that was kept, and says what was looked at. True if it wrote one.
  bool conclude(Recorder& recorder) const;

 private:
  bool write_kept(Recorder& recorder) const;

  capture::Request request_;
  std::filesystem::path folder_, file_;
};

}  // namespace claro::cli::capturing
