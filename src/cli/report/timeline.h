#pragma once

// One or more traces in memory, on one clock. Things refer to each other by their places in these lists.

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "trace/line_format.h"
#include "trace/occupancy.h"

namespace claro::cli::report {

using Index = uint32_t;
inline constexpr Index kNone = UINT32_MAX;

/// Keeps each text once.
class Texts {
 public:
  Texts() = default;
  Texts(Texts&&) noexcept = default;

  Index add(std::string_view text);
  const std::string& operator[](Index index) const { return texts_[index]; }
  [[nodiscard]] const std::deque<std::string>& all() const { return texts_; }

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Index> places_;
};

enum class Category : uint8_t { call, build, kernel, transfer, command, child };

struct Event {
  int64_t start = 0, duration = 0;
  int64_t queued = 0, submitted = 0;  ///< of a command that is timed
  Index name = kNone, track = kNone;
  Index arguments = kNone;  ///< JSON; calls have it only if it was asked for
  Index detail = kNone;     ///< in `builds` or `works`
  Index cause = kNone;      ///< the call that enqueued a command, or the parent of a child
  int32_t error = 0;
  Category category = Category::call;
  bool timed = false;

  [[nodiscard]] int64_t end() const { return start + duration; }
  [[nodiscard]] bool is_launch() const { return category == Category::kernel || category == Category::child; }
  [[nodiscard]] bool is_on_device() const { return category >= Category::kernel; }
};

/// What commands have in common if they differ only in their times.
struct Work {
  Index queue = kNone, kernel = kNone;
  uint64_t bytes = 0;
  bool blocking = false;
  int32_t error = 0;
  trace::LaunchShape shape;
  uint32_t busy_workers = 0;
};

struct Process : trace::Process {
  Index file;
  int id;
};

struct Track {
  Index process;
  int id;
  std::string name;
};

// In these two, `device` is a place in the timeline's list.
using Queue = trace::Queue;
struct Kernel : trace::Kernel {
  std::optional<trace::Resources> resources;
};

struct TraceInfo {
  std::string path;
  trace::Header header;
  std::optional<trace::Ending> ending;
  uint64_t damaged_lines = 0, unfinished_commands = 0;
};

struct Timeline {
  std::vector<TraceInfo> files;
  std::vector<Process> processes;
  std::vector<Track> tracks;
  std::vector<trace::Device> devices;
  std::vector<Queue> queues;
  std::vector<Kernel> kernels;
  std::vector<trace::Finding> findings;
  std::vector<trace::Build> builds;
  std::vector<trace::Source> sources;
  std::vector<trace::Lines> lines;  ///< `source` is a place in the list above
  std::deque<Work> works;
  std::deque<Event> events;  ///< those of one thread are in the order of their ends
  Texts names, arguments;

  static constexpr std::string_view kReplay = "CommandBufferKHR";
  /// The replay of a command buffer is no launch, but its time counts as a kernel's.
  [[nodiscard]] Category counts_as(const Event& event) const {
    const bool is_replay = event.category == Category::command && names[event.name] == kReplay;
    return is_replay ? Category::kernel : event.category;
  }
  [[nodiscard]] Index process_of(const Event& event) const { return tracks[event.track].process; }
  [[nodiscard]] Index device_of(const Event& command) const { return queues[works[command.detail].queue].device; }
};

/// Throws std::runtime_error for a file that is not a trace. A trace that is cut short is read as far as it goes.
Timeline load(const std::vector<std::string>& paths, bool keep_arguments);

}  // namespace claro::cli::report
