#pragma once

#include <map>
#include <unordered_map>

#include "cli/trace/clocks.h"
#include "cli/trace/nvidia_registers.h"
#include "cli/trace/trace_file.h"
#include "trace/format.h"

namespace claro::cli {

/// Turns the layer's records into events. It keeps something for each queue and kernel, and nothing for an event.
class Transcriber {
 public:
  Transcriber(TraceFile& file, const layer::SessionPage& session, std::filesystem::path binaries,
              std::vector<std::string> kernel_filter);

  void introduce(const layer::StreamHeader& stream);
  /// Skips a record that makes no sense.
  void add(const layer::StreamHeader& stream, std::string_view record);
  /// Adds what had to wait for the program's end.
  void finish();
  /// Those of the kernel filter that no kernel has matched.
  [[nodiscard]] const std::vector<std::string>& unused_patterns() const { return unused_patterns_; }

 private:
  struct KnownKernel {
    std::string quoted_name;
    bool wanted;
  };

  /// Events on one track may not overlap, so a queue has as many as it needs.
  struct QueueTracks {
    struct Row {
      int track;
      int64_t free_from;
    };
    std::string name;
    std::vector<Row> rows;
    std::map<int, int> children;  ///< by the thread that ran them
    DeviceClock clock;
    uint64_t last_end_on_device = 0;
    bool has_unfinished = false;
  };

  void add_call(const layer::StreamHeader& stream, std::string_view bytes);
  void add_unknown_call(const layer::StreamHeader& stream, const layer::CallRecord& call, std::string_view name);
  void take_command(int process, const layer::CommandRecord& command);
  void add_command(int process, const layer::CommandRecord& command);
  void add_child(const layer::StreamHeader& stream, const layer::ChildRecord& child, std::string_view name);
  void add_build(const layer::StreamHeader& stream, const layer::BuildRecord& build, std::string_view json);
  void add_kernel(int process, const trace::Kernel& kernel);

  trace::JsonWriter& begin_span(std::string_view category, int process, int track, int64_t start, int64_t duration);
  QueueTracks& tracks_of(int process, trace::Id queue);
  int new_track(int process, const std::string& name);
  int row_for(int process, QueueTracks& queue, int64_t start, int64_t end);

  TraceFile& file_;
  const layer::SessionPage& session_;
  HostClock clock_;
  std::filesystem::path binaries_;
  std::vector<std::string> kernel_filter_, unused_patterns_;
  std::unordered_map<trace::Id, trace::Device> devices_;
  std::unordered_map<trace::Id, trace::Queue> queues_;
  std::unordered_map<trace::Id, KnownKernel> kernels_;
  std::map<std::pair<int, trace::Id>, QueueTracks> tracks_;
  /// By id, with their processes: those of whose two records only one has come.
  std::map<uint64_t, std::pair<int, layer::CommandRecord>> late_commands_;
  std::vector<NvidiaKernel> nvidia_kernels_;
  int tracks_made_ = 0;
};

}  // namespace claro::cli
