#include "cli/capture/watch.h"

#include <unistd.h>

#include <cstring>

#include "capture/archive/archive.h"
#include "cli/command.h"
#include "cli/drivers.h"
#include "cli/progress.h"
#include "cli/replay/device_process.h"
#include "cli/replay/tolerance.h"
#include "cli/run/ledger.h"
#include "cli/run/output_file.h"
#include "cli/run/system_call.h"
#include "support/settings.h"

namespace claro::cli::capturing {
namespace {

namespace fs = std::filesystem;

/// A wrong path should not cost a whole run.
fs::path checked_output(const char* flag, const std::string& given, std::span<const std::string> command) {
  const fs::path path = output_file(flag, given, capture::is_archive);
  if (is_stream(path) || fs::is_directory(path)) throw UsageError(cat(flag, " takes the name of a regular file"));
  spare_inputs(path, capture::is_archive, command);
  fs::path target = fs::weakly_canonical(path);
  if (access(target.parent_path().c_str(), W_OK) != 0)
    throw UsageError(cat("cannot write ", printable(path.native()), ": ", std::strerror(errno)));
  return target;
}

}  // namespace

void WatchOptions::spare(std::span<const std::string> inputs, const std::optional<fs::path>& report) const {
  if (!file) return;
  const fs::path path = checked_output("--capture", *file, inputs);
  if (report && !is_stream(*report) && path == fs::weakly_canonical(*report))
    throw UsageError("--capture and --json name the same file");
}

LaunchWatch::LaunchWatch(const WatchOptions& options, std::span<const std::string> command, const fs::path& folder)
    : request_(options.request), folder_(folder) {
  if (!options.file && !request_.examines()) return;
  request_.keeps_finding = options.file && !request_.launch;
  if (request_.keeps_finding && !request_.examines() && !options.is_checked && !settings::kCheck.get())
    throw UsageError("--capture needs --compare, --nan or --check; `claro capture` keeps a launch that has no finding");
  if (options.file) file_ = checked_output(request_.launch ? "-o" : "--capture", *options.file, command);
  if (request_.tolerance) replay::parse_tolerance(*request_.tolerance);
  if (request_.compare) std::ignore = replay::Workspace(folder).devices(*request_.compare);
  request_.claro = real_path("/proc/self/exe");
  for (const Driver& driver : find_drivers()) request_.drivers.push_back(driver.library);
  create_shared_file(folder / capture::kCountsFile, sizeof(capture::Counts));
  checked(replace_file(folder / capture::kRequestFile, encode(request_)) ? 0 : -1, kNoTemporaryFile);
  // They would load binaries that an earlier run has cached, which no other device can take.
  setenv("PYOPENCL_NO_CACHE", "1", /*replace=*/0);
  setenv("OPENCV_OPENCL_CACHE_ENABLE", "0", /*replace=*/0);
}

bool LaunchWatch::write_kept(Recorder& recorder) const {
  const auto launch = decode<capture::Launch>(read_file(folder_ / capture::kKeptLaunch).value_or(""));
  if (!launch) return false;
  try {
    const Progress shown("writing " + file_.native());
    capture::write_archive(file_, *launch, {folder_ / capture::kKeptBefore, folder_ / capture::kKeptAfter});
  } catch (const std::system_error& problem) {
    recorder.notice(problem.what());
    return false;
  }
  recorder.notice(cat("wrote launch ", launch->number, ", of kernel '", launch->kernel, "', to ", file_.native(),
                      launch->has_results ? "" : ", without results, since it did not end well",
                      "; run it with `claro replay`"));
  for (const std::string& gap : launch->gaps) recorder.notice("not captured: " + gap);
  return true;
}

bool LaunchWatch::conclude(Recorder& recorder) const {
  if (!is_on()) return false;
  capture::Counts counts{};
  read_file(folder_ / capture::kCountsFile).value_or("").copy(reinterpret_cast<char*>(&counts), sizeof counts);
  const uint64_t matching = request_.kernels.empty() ? counts.launches : counts.matching;
  const std::string all = counted(counts.launches, "launch", "launches");
  if (request_.compare)
    recorder.notice(cat("compared ", counts.compared, " of ", all,
                        counts.rounded == 0 ? "" : cat("; rounding alone differs in ", counts.rounded)));
  if (request_.finds_non_finite)
    recorder.notice(cat("looked for NaNs and infinities in ", counts.scanned, " of ", all));
  const bool is_written = write_kept(recorder);
  if (request_.launch && matching < *request_.launch)
    recorder.notice(
        cat("nothing was captured: the program made ", all,
            request_.kernels.empty() ? "" : cat(", ", matching, " of them of ", join(request_.kernels, " or "))));
  return is_written;
}

}  // namespace claro::cli::capturing
