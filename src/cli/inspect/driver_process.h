#pragma once

#include <chrono>
#include <memory>

#include "cli/inspect/protocol.h"
#include "support/child_process.h"

namespace claro::cli::inspect {

inline constexpr const char *kCxxRuntime = "libstdc++.so.6", *kLoaderName = "libOpenCL.so.1";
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

/// Empty if it is not set.
std::string variable(const char* name);

/// Readings of a property's bytes.
inline std::string text_of(const Bytes& bytes) { return bytes.substr(0, bytes.find('\0')); }
std::optional<uint64_t> number_of(const Bytes& bytes);
std::vector<uint64_t> numbers_of(const Bytes& bytes, size_t width);
std::vector<cl_name_version> name_versions_of(const Bytes& bytes);
std::string name_of(const cl_name_version& entry);

/// Whether `word` is one of the space-separated words of `list`.
bool has_word(const std::string& list, std::string_view word);

/// A driver's text as one line without control characters.
std::string printable(std::string_view text);

}  // namespace claro::cli::inspect
