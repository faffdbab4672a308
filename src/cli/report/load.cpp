#include <algorithm>
#include <map>

#include "cli/progress.h"
#include "cli/report/event_reader.h"
#include "cli/report/timeline.h"
#include "cli/report/unmaps.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

using trace::Id, trace::Json;

constexpr std::array<std::string_view, 6> kCategories{"call", "build", "kernel", "transfer", "command", "child"};
constexpr trace::JsonToken kNoArguments{Json::object, 1};

/// The file has these as plain commands, since their calls give no size.
bool is_sizeless_transfer(std::string_view command) {
  return command == "UnmapMemObject" || command == "SVMUnmap" || command.find("Migrate") != std::string_view::npos;
}

/// The argument that has the host's address of a mapping; empty if `call` neither maps nor unmaps.
std::string_view mapped_pointer_of(std::string_view call) {
  if (call == "clEnqueueMapBuffer" || call == "clEnqueueMapImage") return "result";
  if (call == "clEnqueueSVMMap" || call == "clEnqueueSVMUnmap") return "svm_ptr";
  return call == "clEnqueueUnmapMemObject" ? "mapped_ptr" : "";
}

/// The members of an event that a report uses.
struct Line {
  explicit Line(Json event) {
    event.for_each_member([this](std::string_view key, Json value) {
      if (key == "ph") phase = value.spelling();
      if (key == "cat") category = value.spelling();
      if (key == "name") name = value.spelling();
      if (key == "pid") value.read(process);
      if (key == "tid") value.read(thread);
      if (key == "ts") start = value.nanoseconds();
      if (key == "dur") duration = std::max<int64_t>(value.nanoseconds(), 0);
      if (key == "bind_id") value.read(id);
      if (key == "args") arguments = value;
    });
  }

  std::string_view phase, category, name;
  Json arguments{kNoArguments};
  int process = 0, thread = 0;
  int64_t start = 0, duration = 0;
  Id id = 0;
};

/// Returns how many there were.
uint32_t read_sizes(Json list, trace::Size3& sizes) {
  const auto given = list.as<std::vector<uint64_t>>();
  if (given.empty() || given.size() > sizes.size()) throw trace::MalformedJson();
  sizes.fill(1);
  std::ranges::copy(given, sizes.begin());
  return given.size();
}

/// Adds one file to a timeline. Whatever an event refers to exists afterwards, even if its definition was lost.
class Loader {
 public:
  Loader(Timeline& timeline, const std::string& path, bool keep_arguments)
      : timeline_(timeline),
        info_(timeline.files.emplace_back(TraceInfo{path})),
        keep_arguments_(keep_arguments),
        file_(path) {}

  void load() {
    read_header();
    constexpr size_t kEventsPerStep = 1 << 16;
    const size_t first_finding = timeline_.findings.size();
    std::optional<Progress> shown;
    for (size_t events = 0; const std::optional<Json> event = file_.next();) {
      if (events++ % kEventsPerStep == 0) shown.emplace(cat("reading event ", events, " of ", info_.path));
      try {
        const Line line(*event);
        if (line.phase == "X") add_event(line);
        if (line.phase == "M") add_metadata(line);
      } catch (const trace::MalformedJson&) {
        ++info_.damaged_lines;
      }
    }
    info_.damaged_lines += file_.damaged();
    if (info_.ending && info_.ending->finding_counts.size() == timeline_.findings.size() - first_finding)
      for (size_t finding = first_finding; const uint64_t count : info_.ending->finding_counts)
        timeline_.findings[finding++].count = count;
    link();
  }

 private:
  struct Link {
    Id id, number;  ///< a command has the number 0
    Index event;

    auto operator<=>(const Link&) const = default;
  };

  void read_header() {
    try {
      if (const std::optional<Json> event = file_.next())
        if (const Line line(*event); line.name == trace::Header::kEvent) line.arguments.read(info_.header);
    } catch (const trace::MalformedJson&) {
      info_.header.version = 0;
    }
    if (info_.header.version < 1 || info_.header.epoch_ns < 0)
      throw std::runtime_error(cat(info_.path, " is not a trace: it does not begin as the files of `claro trace` do"));
    if (info_.header.version > trace::kFormatVersion)
      throw std::runtime_error(cat(info_.path, " is a trace of format version ", info_.header.version,
                                   ", and this release reads up to ", trace::kFormatVersion));
    constexpr int64_t kFarthest = int64_t{1} << 60;
    shift_ = std::clamp(info_.header.epoch_ns - timeline_.files.front().header.epoch_ns, -kFarthest, kFarthest);
  }

  /// Adds `make()` to the list if `key` is new.
  static Index place_of(auto& places, const auto& key, auto& list, const auto& make) {
    if (const auto known = places.find(key); known != places.end()) return known->second;
    list.push_back(make());
    return places[key] = list.size() - 1;
  }

  Index process(int id) {
    return place_of(processes_, id, timeline_.processes,
                    [&] { return Process{{}, static_cast<Index>(timeline_.files.size() - 1), id}; });
  }
  Index track(const Line& line) {
    return place_of(tracks_, std::pair(line.process, line.thread), timeline_.tracks,
                    [&] { return Track{process(line.process), line.thread}; });
  }
  Index device(Id id) {
    return place_of(devices_, id, timeline_.devices, [] { return trace::Device{.name = "(unknown device)"}; });
  }
  Index queue(Id id) {
    return place_of(queues_, id, timeline_.queues, [&] { return Queue{.id = id, .device = device(0)}; });
  }
  /// A child's kernel has only a name.
  Index kernel(Id id, Index name, Index on_queue) {
    if (const auto known = kernels_.find(id); known != kernels_.end()) return known->second;
    const Id on_device = timeline_.queues[on_queue].device;
    return place_of(undefined_kernels_, std::pair(name, on_device), timeline_.kernels,
                    [&] { return Kernel{{.device = on_device, .name = timeline_.names[name]}}; });
  }

  void add_metadata(const Line& line) {
    const std::string_view name = line.name;
    const Json content = line.arguments;
    if (name == trace::Process::kEvent) {
      const Index place = process(line.process);
      content.read<trace::Process>(timeline_.processes[place]);
    } else if (name == trace::Track::kEvent) {
      const Index place = track(line);
      timeline_.tracks[place].name = content.as<trace::Track>().name;
    } else if (name == trace::Device::kEvent) {
      const auto defined = content.as<trace::Device>();
      const Index place = device(defined.id);
      timeline_.devices[place] = defined;
    } else if (name == trace::Queue::kEvent) {
      auto defined = content.as<trace::Queue>();
      defined.device = device(defined.device);
      place_of(queues_, defined.id, timeline_.queues, [&] { return defined; });
    } else if (name == trace::Kernel::kEvent) {
      auto defined = content.as<trace::Kernel>();
      defined.device = device(defined.device);
      place_of(kernels_, defined.id, timeline_.kernels, [&] { return Kernel{defined}; });
    } else if (name == trace::Resources::kEvent) {
      const auto resources = content.as<trace::Resources>();
      if (kernels_.contains(resources.kernel)) timeline_.kernels[kernels_[resources.kernel]].resources = resources;
    } else if (name == trace::Source::kEvent) {
      auto defined = content.as<trace::Source>();
      place_of(sources_, defined.id, timeline_.sources, [&] { return defined; });
    } else if (name == trace::Lines::kEvent) {
      auto lines = content.as<trace::Lines>();
      lines.source =
          place_of(sources_, lines.source, timeline_.sources, [] { return trace::Source{.name = "(unknown)"}; });
      timeline_.lines.push_back(std::move(lines));
    } else if (name == trace::Finding::kEvent) {
      timeline_.findings.push_back(content.as<trace::Finding>());
    } else if (name == trace::Ending::kEvent) {
      info_.ending = content.as<trace::Ending>();
    }
  }

  void add_event(const Line& line) {
    const auto* category = std::ranges::find(kCategories, line.category);
    if (category == kCategories.end()) return;
    Event event{.start = line.start + shift_,
                .duration = line.duration,
                .track = track(line),
                .category = static_cast<Category>(category - kCategories.begin())};
    event.name = timeline_.names.add(line.name);
    if (event.category == Category::command && is_sizeless_transfer(line.name)) event.category = Category::transfer;
    if (event.is_on_device()) {
      read_command(line, event);
    } else {
      read_call(line, event);
    }
    timeline_.events.push_back(event);
  }

  void read_call(const Line& line, Event& event) {
    if (keep_arguments_) {
      shared_.clear();
      line.arguments.write(shared_);
      event.arguments = timeline_.arguments.add(shared_.view());
    }
    if (event.category == Category::build) {
      event.error = timeline_.builds.emplace_back(line.arguments.as<trace::Build>()).error;
      event.detail = timeline_.builds.size() - 1;
    } else {
      const std::string_view pointer_key = mapped_pointer_of(line.name);
      std::string_view pointer;
      line.arguments.for_each_member([&](std::string_view key, Json value) {
        if (key == "error") value.read(event.error);
        if (key == pointer_key && !value.is_null()) pointer = value.spelling();
      });
      if (!pointer.empty())
        mappings_.push_back({next_event(), pointers_.add(cat(line.process, ' ', pointer)),
                             line.name.find("Unmap") != std::string_view::npos});
    }
    if (line.id != 0) calls_.push_back({line.id, 0, next_event()});
  }

  /// Only what differs between commands is read for each. The rest is read once for each way of spelling it.
  void read_command(const Line& line, Event& event) {
    Id root = line.id, number = 0, parent = 0;
    shared_.clear();
    shared_.raw("{");
    line.arguments.for_each_member([&](std::string_view key, Json value) {
      if (key == "queued") {
        event.queued = value.nanoseconds() + shift_;
        event.timed = true;
      } else if (key == "submitted") {
        event.submitted = value.nanoseconds() + shift_;
      } else if (key == "root" || key == "number" || key == "parent") {
        value.read(key == "root" ? root : key == "number" ? number : parent);
      } else {
        if (key == "unfinished") ++info_.unfinished_commands;
        value.write(shared_.separate().text(key).raw(":"));
      }
    });
    if (event.category == Category::child) {
      event.queued = event.submitted = event.start;
      event.timed = true;
    }
    event.arguments = timeline_.arguments.add(shared_.raw("}").view());
    const uint64_t key = uint64_t{event.arguments} << 32 | (event.is_launch() ? event.name : kNone);
    event.detail = place_of(works_, key, timeline_.works, [&] { return read_work(line.arguments, event); });
    event.error = timeline_.works[event.detail].error;
    commands_.push_back({root, number, next_event()});
    if (event.category == Category::child) parents_.push_back({root, parent, next_event()});
  }

  Work read_work(Json arguments, const Event& event) {
    Work work;
    trace::LaunchShape& shape = work.shape;
    Id queue_id = 0, kernel_id = 0;
    arguments.for_each_member([&](std::string_view key, Json value) {
      const auto take = [&](std::string_view name, auto& member) {
        if (key == name) value.read(member);
      };
      take("queue", queue_id), take("kernel", kernel_id), take("bytes", work.bytes), take("blocking", work.blocking);
      take("error", work.error), take("busy_workers", work.busy_workers), take("workers", shape.workers);
      take("vector_width", shape.vector_width), take("lane_use", shape.lane_use);
      take("ignores_groups", shape.ignores_groups), take("registers", shape.registers),
          take("shared_bytes", shape.shared_bytes);
      if (key == "global") shape.dimensions = read_sizes(value, shape.global);
      if (key == "local" || key == "chosen_local") read_sizes(value, shape.local);
      shape.driver_chose_local |= key == "chosen_local";
    });
    shape.driver_chose_local |= shape.local[0] == 0;
    work.queue = queue(queue_id);
    if (event.is_launch()) work.kernel = kernel(kernel_id, event.name, work.queue);
    return work;
  }

  [[nodiscard]] Index next_event() const { return timeline_.events.size(); }

  void link() {
    std::ranges::sort(commands_);
    const auto find = [&](const Link& link) {
      const auto found = std::ranges::lower_bound(commands_, Link{link.id, link.number, 0});
      return found != commands_.end() && found->id == link.id && found->number == link.number ? found->event : kNone;
    };
    for (const Link& call : calls_) {
      if (const Index command = find(call); command != kNone)
        timeline_.events[command].cause = call.event;
      else
        ++info_.unfinished_commands;
    }
    for (const Link& child : parents_) timeline_.events[child.event].cause = find(child);
    size_unmaps(timeline_, std::move(mappings_));
  }

  Timeline& timeline_;
  TraceInfo& info_;
  bool keep_arguments_;
  EventReader file_;
  int64_t shift_ = 0;
  std::map<int, Index> processes_;
  std::map<std::pair<int, int>, Index> tracks_;
  std::map<std::pair<Index, Id>, Index> undefined_kernels_;
  std::unordered_map<Id, Index> devices_, queues_, kernels_, works_, sources_;
  std::vector<Link> calls_, commands_, parents_;
  std::vector<MappingCall> mappings_;
  Texts pointers_;
  trace::JsonWriter shared_;
};

}  // namespace

Index Texts::add(std::string_view text) {
  if (const auto known = places_.find(text); known != places_.end()) return known->second;
  const auto index = static_cast<Index>(texts_.size());
  places_.emplace(texts_.emplace_back(text), index);
  return index;
}

Timeline load(const std::vector<std::string>& paths, bool keep_arguments) {
  Timeline timeline;
  for (const std::string& path : paths) Loader(timeline, path, keep_arguments).load();
  // Time starts with the earliest trace.
  int64_t earliest = 0;
  for (const Event& event : timeline.events) earliest = std::min(earliest, event.start);
  if (earliest == 0) return timeline;
  for (Event& event : timeline.events)
    for (int64_t* time : {&event.start, &event.queued, &event.submitted}) *time -= earliest;
  return timeline;
}

}  // namespace claro::cli::report
