#pragma once

#include <chrono>
#include <memory>

#include "cli/drivers.h"
#include "cli/inspect/protocol.h"
#include "cli/inspect/readings.h"
#include "support/child_process.h"
#include "support/text.h"

namespace claro::cli::inspect {

inline constexpr const char* kCxxRuntime = "libstdc++.so.6";
inline constexpr int kDefaultTimeoutSeconds = 10;

/// A driver in a child process. After a crash or a hang, the next request gets a new process. Use it on one thread.
class DriverProcess {
 public:
  /// `time_limit` is for each request. A step that compiles gets several times as long.
  DriverProcess(std::optional<Load> load, std::chrono::seconds time_limit)
      : load_(std::move(load)), time_limit_(time_limit) {}

  /// Starts a process and loads the driver.
  Reply start();
  Reply ask(const Request& request);

  /// These give an empty value if the query fails.
  std::string text(const Address& address, cl_uint property);
  std::optional<uint64_t> number(const Address& address, cl_uint property);

  /// Each crash or hang of a request so far, as a sentence.
  [[nodiscard]] const std::vector<Reply>& faults() const { return faults_; }

 private:
  Reply exchange(const Request& request);

  std::optional<Load> load_;
  std::chrono::seconds time_limit_;
  std::unique_ptr<ChildProcess> process_;
  std::vector<Reply> faults_;
};

/// Empty if the loader cannot say.
std::optional<std::vector<std::string>> ask_loader(const AskLoader& question, std::chrono::seconds time_limit);

/// The file behind a library that this process has loaded. Empty if it has not.
std::string path_of_loaded(const char* soname);

/// The loader that a program would get here. Empty if there is none that loads.
std::string path_of_loader();

}  // namespace claro::cli::inspect
