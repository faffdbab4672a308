#pragma once

#include <chrono>
#include <map>

#include "cli/trace/stream_reader.h"
#include "cli/trace/transcriber.h"

namespace claro::cli {

/// For the thread that collects, so that it lives mostly on the time that the program leaves.
void yield_to_program();

/// The end of layer/trace_protocol.h that `claro trace` holds.
class Collector {
 public:
  /// Writes the header, whose filters it applies. Throws std::system_error if `folder` has no room.
  Collector(const std::filesystem::path& folder, TraceFile& file, trace::Header header, bool occupancy);

  /// Moves what has been recorded to the file, and returns how soon to do so again.
  std::chrono::milliseconds collect();
  void add(const trace::Finding& finding) { file_.add_metadata(finding); }
  /// Stops the processes that still record, and completes the file.
  void finish(trace::Ending ending);
  [[nodiscard]] const std::vector<std::string>& unused_patterns() const { return transcriber_.unused_patterns(); }

 private:
  void find_streams();
  /// False if `deadline` came first.
  bool drain(Clock::time_point deadline);

  std::filesystem::path streams_folder_;
  TraceFile& file_;
  std::shared_ptr<layer::SessionPage> session_;
  Transcriber transcriber_;
  std::map<std::string, StreamReader> streams_;
  uint64_t streams_seen_ = 0;
  Clock::time_point next_sweep_;
  std::string buffer_;
};

}  // namespace claro::cli
