#include "cli/bench/worker.h"

#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "cli/bench/measures.h"
#include "cli/bench/session.h"
#include "cli/command.h"
#include "cli/drivers.h"
#include "support/channel.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::cli {
namespace {

/// Every vendor's cache of compiled kernels moves into `folder`, so the user's are neither used nor filled.
void redirect_caches(const std::filesystem::path& folder) {
  for (const char* variable : {"XDG_CACHE_HOME", settings::kCacheDir.name, "POCL_CACHE_DIR", "CUDA_CACHE_PATH",
                               "NEO_CACHE_DIR", "AMD_COMGR_CACHE_DIR", "MESA_SHADER_CACHE_DIR"}) {
    make_folders(folder / variable);
    setenv(variable, (folder / variable).c_str(), 1);
  }
}

Reply answer(const Task& task, Probe& probe) {
  try {
    if (!probe) {
      expose_only(task.address.library, std::filesystem::path(task.folder) / "vendors");
      redirect_caches(task.folder);
      setenv(settings::kCheck.name, task.address.is_checked ? "memory" : "", 1);
      if (task.measure.empty()) return {.devices = list_devices(task.address.library)};
      const std::vector<Measure> measures = all_measures();
      const auto measure = std::ranges::find(measures, task.measure, &Measure::name);
      if (measure == measures.end()) throw std::runtime_error("no measure is named " + task.measure);
      probe = measure->prepare(task);
    }
    return {.value = probe()};
  } catch (const WrongResult& wrong) {
    return {Status::wrong_result, wrong.what()};
  } catch (const Unsupported& lack) {
    return {Status::skipped, lack.what()};
  } catch (const std::exception& error) {
    return {Status::error, error.what()};
  }
}

}  // namespace

Worker::Worker(const Task& task, std::chrono::seconds time_limit)
    : process_("/proc/self/exe", {"bench", kWorkerFlag}), time_limit_(time_limit) {
  send_message(process_.socket(), encode(task));
}

Reply Worker::ask() {
  const Deadline deadline = std::chrono::steady_clock::now() + time_limit_;
  send_message(process_.socket(), "", deadline);
  if (const auto message = receive_message(process_.socket(), deadline))
    if (auto reply = decode<Reply>(*message)) return *reply;

  const bool late = std::chrono::steady_clock::now() >= deadline;
  const int status = process_.stop().value_or(0);
  if (late) return {Status::timeout, cat("no answer within ", time_limit_.count(), " s")};
  const std::string output = process_.output();
  return {Status::crash, cat(describe_status(status), output.empty() ? "" : "\n", output)};
}

void serve_as_worker() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const std::optional<Task> task = decode<Task>(receive_message(STDIN_FILENO).value_or(""));
  if (!task) throw UsageError(cat(kWorkerFlag, " is for claro's own use"));
  Probe probe;
  while (receive_message(STDIN_FILENO)) send_message(STDIN_FILENO, encode(answer(*task, probe)));
  _exit(kFine);
}

}  // namespace claro::cli
