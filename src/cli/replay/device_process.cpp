#include "cli/replay/device_process.h"

#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <mutex>
#include <set>
#include <thread>

#include "cli/command.h"
#include "cli/drivers.h"
#include "cli/run/program.h"
#include "support/channel.h"
#include "support/debug_settings.h"
#include "support/text.h"

namespace claro::cli::replay {
namespace {

namespace fs = std::filesystem;
using Status = Outcome::Status;

constexpr std::chrono::seconds kLoadLimit{60}, kBuildLimit{600};
constexpr const char* kVendorsFolder = "vendors";

struct Work {
  ListedDevice device;
  bool is_checked = false;
  Job job;

  static auto fields(auto& self) { return std::tie(self.device, self.is_checked, self.job); }
};

/// A selector gets a Listing. Work gets an empty message once its program is built, and an Outcome.
using Request = std::variant<std::string, Work>;

struct Listing {
  std::vector<ListedDevice> devices;
  std::string problem;

  static auto fields(auto& self) { return std::tie(self.devices, self.problem); }
};

Listing list_here(const std::string& selector) try {
  return {devices_here(selector)};
} catch (const std::runtime_error& error) {
  return {{}, error.what()};
}

Outcome run_here(std::unique_ptr<Runner>& runner, const Work& work, const std::function<void()>& on_built) {
  try {
    if (!runner) runner = std::make_unique<Runner>(work.device);
    if (work.is_checked) runner->collect_faults();
  } catch (const std::runtime_error& error) {
    return {Status::not_built, cat("cannot be used: ", error.what())};
  }
  return runner->run(work.job, on_built);
}

/// The snapshots are as large as the launch's buffers, and Ctrl-C is the usual end of a long sweep.
void remove_on_signal(const fs::path& folder) {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE})
    if (struct sigaction now{}; sigaction(signal, nullptr, &now) == 0 && now.sa_handler != SIG_IGN)
      sigaddset(&signals, signal);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // The command fails once its files go, and must still end by the signal.
  static std::mutex ending;
  std::atexit([] { ending.lock(); });
  std::thread([folder, signals] {
    int signal = 0;
    sigwait(&signals, &signal);
    ending.lock();
    // A worker may add a file meanwhile.
    std::error_code error;
    do fs::remove_all(folder, error);
    while (error == std::errc::directory_not_empty);
    take_default_action(signal);
  }).detach();
}

std::string how_it_ended(ChildProcess& worker) {
  // The socket closes a moment before there is a status.
  std::this_thread::sleep_for(std::chrono::milliseconds(20));
  const std::optional<int> status = worker.stop();
  return status ? describe_status(*status) : "no status";
}

}  // namespace

Workspace::Workspace(const fs::path& parent, const std::vector<std::string>& more_drivers)
    : has_workers_(!parent.empty() || !settings::kRunFolder.get()) {
  const fs::path outer = parent.empty() ? fs::path(settings::kRunFolder.get().value_or("")) : parent;
  folder_ = outer.empty() ? temporary_.emplace().path() : outer / cat(getpid(), ".workspace");
  if (temporary_) remove_on_signal(folder_);
  make_folders(folder_ / kVendorsFolder);
  std::vector<std::string> libraries = more_drivers;
  for (const Driver& driver : find_drivers())
    if (std::ranges::count(libraries, driver.library) == 0) libraries.push_back(driver.library);
  for (size_t index = 0; index < libraries.size(); ++index)
    if (!replace_file(folder_ / kVendorsFolder / cat(100 + index, ".icd"), libraries[index] + '\n'))
      throw std::runtime_error("cannot write to " + folder_.native());
}

std::unique_ptr<ChildProcess> Workspace::start_worker(const Environment& settings) const {
  // Whatever brings a tool or a layer into a program, or narrows its devices.
  const std::set<std::string_view> dropped{"OCL_ICD_VENDORS",         "OCL_ICD_FILENAMES",      "OPENCL_LAYERS",
                                           settings::kRunFolder.name, settings::kCheck.name,    settings::kAs.name,
                                           settings::kDebug.name,     settings::kDebugItem.name};
  Environment variables = environment_for_children();
  std::erase_if(variables, [&](std::string_view each) { return dropped.contains(each.substr(0, each.find('='))); });
  variables.push_back(cat("OCL_ICD_VENDORS=", (folder_ / kVendorsFolder / "").native()));
  variables.insert(variables.end(), settings.begin(), settings.end());
  return std::make_unique<ChildProcess>("/proc/self/exe", std::vector<std::string>{"replay", kWorkerFlag}, variables);
}

std::vector<ListedDevice> Workspace::devices(const std::string& selector) const {
  std::optional<Listing> listing;
  if (has_workers_) {
    const auto worker = start_worker({});
    send_message(worker->socket(), encode(Request(selector)));
    listing = decode<Listing>(receive_message(worker->socket(), Clock::now() + kLoadLimit).value_or(""));
  } else {
    listing = list_here(selector);
  }
  if (!listing) throw std::runtime_error("a driver crashed or hung while it loaded; `claro doctor` says which");
  if (listing->devices.empty()) throw UsageError(printable(listing->problem));
  return listing->devices;
}

DeviceProcess::DeviceProcess(const Workspace& workspace, ListedDevice device, Mode mode, Environment settings)
    : workspace_(workspace), device_(std::move(device)), mode_(mode), settings_(std::move(settings)) {
  if (mode == Mode::checked) settings_.push_back(cat(settings::kCheck.name, "=races"));
}

Outcome DeviceProcess::run(const Job& job) {
  const capture::Launch& launch = job.launch;
  if (std::ranges::count(launch.program.units, capture::Unit::Form::binary, &capture::Unit::form) != 0 &&
      launch.device.platform != device().platform)
    return {Status::not_built, cat("cannot build it: the program came as a binary for ", launch.device.label(),
                                   "; if the application caches its builds, empty that cache")};
  if (workspace_.has_workers() || mode_ == Mode::checked) return run_in_worker(job);
  return run_here(runner_, {device_, false, job}, [] {});
}

Outcome DeviceProcess::run_in_worker(const Job& job) {
  if (!worker_) worker_ = workspace_.start_worker(settings_);
  send_message(worker_->socket(), encode(Request(Work{device_, mode_ == Mode::checked, job})));
  Deadline deadline = Clock::now() + kBuildLimit;
  std::optional<Bytes> reply = receive_message(worker_->socket(), deadline);
  const bool is_built = reply == "";
  if (is_built) {
    constexpr uint32_t kUsualRuns = 4;
    deadline = Clock::now() + time_limit * (job.timed_runs == kEnoughRuns ? kUsualRuns : 1 + job.timed_runs);
    reply = receive_message(worker_->socket(), deadline);
  }
  if (std::optional<Outcome> outcome = decode<Outcome>(reply.value_or(""))) {
    if (outcome->status == Status::failed) worker_.reset();  // a GPU's context does not outlive a fault
    return std::move(*outcome);
  }
  const std::unique_ptr<ChildProcess> lost = std::move(worker_);
  const bool is_late = Clock::now() >= deadline;
  if (!is_built)
    return {Status::not_built, is_late ? "cannot build it: its compiler hangs"
                                       : cat("cannot build it: it crashes (", how_it_ended(*lost), ')')};
  if (is_late) return {Status::timed_out, cat("does not finish it in ", time_limit.count(), " s")};
  return {Status::crashed, cat("crashes in it (", how_it_ended(*lost), ')')};
}

void end_with_socket(std::function<void()> last_step) {
  std::thread([last_step = std::move(last_step)] {
    for (pollfd line{STDIN_FILENO, POLLRDHUP, 0}; poll(&line, 1, -1) <= 0;) {
    }
    last_step();
    _exit(kFine);
  }).detach();
}

void serve_as_worker() {
  end_with_socket();
  const rlimit none{};
  setrlimit(RLIMIT_CORE, &none);  // a crash is a result
  std::unique_ptr<Runner> runner;
  while (const auto request = decode<Request>(receive_message(STDIN_FILENO).value_or(""))) {
    if (const auto* selector = std::get_if<std::string>(&*request))
      send_message(STDIN_FILENO, encode(list_here(*selector)));
    else
      send_message(STDIN_FILENO,
                   encode(run_here(runner, std::get<Work>(*request), [] { send_message(STDIN_FILENO, ""); })));
  }
  _exit(kFine);
}

}  // namespace claro::cli::replay
