#include "cli/report/summary.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "cli/report/unknown_calls.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

using enum Unit;

struct Totals {
  uint64_t count = 0, timed = 0, errors = 0;
  double time = 0, least = 0, most = 0, waited = 0, moved = 0, moved_in_time = 0;

  void add(const Event& event, uint64_t bytes_moved) {
    ++count;
    errors += event.error != 0;
    moved += static_cast<double>(bytes_moved);
    if (event.is_on_device() && !event.timed) return;
    const auto duration = static_cast<double>(event.duration);
    least = timed++ == 0 ? duration : std::min(least, duration);
    most = std::max(most, duration);
    time += duration;
    waited += static_cast<double>(event.start - event.queued);
    moved_in_time += static_cast<double>(bytes_moved);
  }
  [[nodiscard]] Cell if_timed(double value) const { return timed == 0 ? Cell() : value; }
  [[nodiscard]] Cell mean(double sum) const {
    return timed == 0 ? Cell() : std::round(sum / static_cast<double>(timed));
  }
};

struct Named : Totals {
  std::string_view name, device;
  bool child = false;
};

/// By name and device, the costliest first.
std::vector<Named> totals_of(const Timeline& timeline, std::initializer_list<Category> categories) {
  Texts device_names;
  std::vector<Index> devices;
  devices.reserve(timeline.devices.size());
  for (const trace::Device& device : timeline.devices)
    devices.push_back(device_names.add(cat(device.name, '\0', device.platform)));
  std::map<std::pair<Index, Index>, Named> totals;
  for (const Event& event : timeline.events) {
    if (std::ranges::find(categories, timeline.counts_as(event)) == categories.end()) continue;
    const Index device = event.is_on_device() ? timeline.device_of(event) : kNone;
    Named& named = totals[{event.name, device == kNone ? kNone : devices[device]}];
    if (named.count == 0) {
      named.name = timeline.names[event.name];
      if (device != kNone) named.device = timeline.devices[device].name;
      named.child = event.category == Category::child;
    }
    named.add(event, device == kNone ? 0 : timeline.works[event.detail].bytes);
  }
  std::vector<Named> list;
  list.reserve(totals.size());
  for (const auto& [key, named] : totals) list.push_back(named);
  std::ranges::sort(list, {}, [](const Named& each) { return std::tuple(-each.time, each.name, each.device); });
  return list;
}

double time_of(const std::vector<Named>& all) {
  double sum = 0;
  for (const Named& each : all) sum += each.time;
  return sum;
}

Cell share_of(const Named& part, double whole) { return whole > 0 ? part.time / whole : Cell(); }

Table kernels_table(const Timeline& timeline) {
  Table table{"kernels",
              "Kernels",
              {{"name", "Kernel"},
               {"device", "Device"},
               {"launched_by", ""},
               {"count", "Launches", count},
               {"total_ns", "Total", nanoseconds},
               {"share", "Share", share},
               {"mean_ns", "Mean", nanoseconds},
               {"min_ns", "Min", nanoseconds},
               {"max_ns", "Max", nanoseconds},
               {"mean_wait_ns", "In queue", nanoseconds}}};
  const std::vector<Named> all = totals_of(timeline, {Category::kernel, Category::child});
  const double whole = time_of(all);
  for (const Named& each : all)
    table.rows.push_back({each.name, each.device, each.child ? "kernel" : "host", each.count, each.if_timed(each.time),
                          share_of(each, whole), each.mean(each.time), each.if_timed(each.least),
                          each.if_timed(each.most), each.child ? Cell() : each.mean(each.waited)});
  return table;
}

Table transfers_table(const Timeline& timeline) {
  Table table{"transfers",
              "Transfers",
              {{"name", "Command"},
               {"device", "Device"},
               {"count", "Count", count},
               {"bytes", "Bytes", bytes},
               {"mean_bytes", "Mean size", bytes},
               {"total_ns", "Total", nanoseconds},
               {"bytes_per_second", "Bandwidth", bytes_per_second}}};
  for (const Named& each : totals_of(timeline, {Category::transfer})) {
    // A map or an unmap may move nothing.
    const bool has_rate = each.time > 0 && each.moved > 0 && each.name.find("Map") == std::string_view::npos &&
                          each.name.find("Unmap") == std::string_view::npos;
    const Cell moved = each.moved > 0 ? each.moved : Cell();
    table.rows.push_back({each.name, each.device, each.count, moved,
                          moved.number() ? each.moved / static_cast<double>(each.count) : Cell(),
                          each.if_timed(each.time),
                          has_rate ? std::round(each.moved_in_time / each.time * 1e9) : Cell()});
  }
  return table;
}

Table calls_table(const Timeline& timeline) {
  Table table{"calls",
              "Calls",
              {{"name", "Call"},
               {"count", "Count", count},
               {"total_ns", "Total", nanoseconds},
               {"share", "Share", share},
               {"mean_ns", "Mean", nanoseconds},
               {"max_ns", "Max", nanoseconds},
               {"errors", "Errors", count}}};
  const std::vector<Named> all = totals_of(timeline, {Category::call});
  const double whole = time_of(all);
  for (const Named& each : all)
    table.rows.push_back({each.name, each.count, each.time, share_of(each, whole), each.mean(each.time), each.most,
                          each.errors == 0 && is_unknown_call(timeline, each.name) ? Cell() : each.errors});
  return table;
}

Table builds_table(const Timeline& timeline, const Builds& builds) {
  Table table{"builds",
              "Builds",
              {{"name", "Step"},
               {"program", "Program"},
               {"kernel", "Kernel"},
               {"origin", "From"},
               {"count", "Count", count},
               {"total_ns", "Total", nanoseconds},
               {"errors", "Errors", count},
               {"options", "Options"}}};
  for (const BuildGroup& each : builds.groups)
    table.rows.push_back({timeline.names[each.step], each.build->content.substr(0, 8), Cell(), each.build->origin,
                          each.count, each.time, each.failures, each.build->options});
  std::map<Index, Totals> by_kernel;
  for (const LateBuild& each : builds.late) {
    Totals& totals = by_kernel[timeline.events[each.launch].name];
    ++totals.count;
    totals.time += each.time;
  }
  for (const auto& [name, each] : by_kernel)
    table.rows.push_back({"first launch", {}, timeline.names[name], {}, each.count, each.time, 0, {}});
  const auto total = std::ranges::find(table.columns, "total_ns", &Column::key) - table.columns.begin();
  std::ranges::sort(table.rows, std::greater(), [&](const std::vector<Cell>& row) { return *row[total].number(); });
  return table;
}

Table devices_table(const Timeline& timeline, const BusyTime& busy) {
  Table table{"devices",
              "Devices",
              {{"name", "Device"},
               {"platform", "Platform"},
               {"pid", "Process"},
               {"count", "Commands", count},
               {"span_ns", "In use", nanoseconds},
               {"busy_ns", "Busy", nanoseconds},
               {"idle_ns", "Idle", nanoseconds},
               {"idle_share", "Idle share", share}}};
  for (const DeviceUse& use : busy.uses()) {
    const auto if_complete = [&](double figure) { return busy.is_complete(use.process) ? figure : Cell(); };
    const trace::Device& device = timeline.devices[use.device];
    table.rows.push_back({device.name, device.platform, timeline.processes[use.process].id, use.commands, use.span,
                          use.busy, if_complete(use.span - use.busy), if_complete(use.idle_share())});
  }
  return table;
}

Table occupancy_table(const Launches& launches) {
  Table table{"occupancy",
              "Occupancy",
              {{"name", "Kernel"},
               {"device", "Device"},
               {"global", "Global"},
               {"local", "Local"},
               {"local_chosen_by", ""},
               {"count", "Launches", count},
               {"total_ns", "Total", nanoseconds},
               {"occupancy", "Occupancy", share},
               {"limit", "Limited by"},
               {"better_local", "Better local"},
               {"better_occupancy", "", share},
               {"registers", "Registers", count},
               {"scalar_registers", "SGPRs", count},
               {"local_bytes", "Local memory", bytes},
               {"vector_width", "Width", count},
               {"lane_use", "Lane use", share},
               {"busy_workers", "Busy workers", decimal},
               {"workers", "", count},
               {"unknown_because", "Unknown because", prose}}};
  for (size_t index = 0; index < launches.occupancy.size(); ++index) {
    const LaunchGroup& group = launches.groups[index];
    const trace::Occupancy& found = launches.occupancy[index];
    const trace::LaunchShape& shape = *group.shape;
    const auto known = [](auto value) { return value != 0 ? Cell(value) : Cell(); };
    const char* free_size = shape.ignores_groups ? "any" : "unknown";
    const bool has_local = shape.local[0] != 0 && !(shape.ignores_groups && shape.driver_chose_local);
    table.rows.push_back({group.kernel->name, group.device->name, format(shape.global, shape.dimensions),
                          has_local ? format(shape.local, shape.dimensions) : free_size,
                          shape.driver_chose_local ? "driver" : "program", group.count, group.time, found.share,
                          found.limit, found.better_local ? format(*found.better_local, shape.dimensions) : "",
                          found.better_local ? found.better_share : Cell(), known(found.demand.registers),
                          known(found.demand.scalar_registers), found.gpu ? found.demand.local_bytes : Cell(),
                          known(shape.vector_width), known(shape.lane_use), known(group.inputs().busy_workers),
                          known(shape.workers), found.reason});
  }
  return table;
}

Table processes_table(const Timeline& timeline) {
  Table table{"processes",
              "Processes",
              {{"name", "Program"},
               {"pid", "Process"},
               {"rank", "Rank"},
               {"host", "Host"},
               {"calls", "Calls", count},
               {"commands", "Commands", count},
               {"file", "Trace"}}};
  std::vector<uint64_t> calls(timeline.processes.size()), commands(calls);
  for (const Event& event : timeline.events)
    if (event.category != Category::build) ++(event.is_on_device() ? commands : calls)[timeline.process_of(event)];
  for (size_t index = 0; index < calls.size(); ++index) {
    const Process& process = timeline.processes[index];
    const TraceInfo& file = timeline.files[process.file];
    table.rows.push_back(
        {process.name, process.id, process.rank, file.header.host, calls[index], commands[index], file.path});
  }
  return table;
}

void add_notes(const TraceInfo& file, const std::string& prefix, std::vector<std::string>& notes) {
  const auto note = [&](bool applies, const std::string& sentence) {
    if (applies) notes.push_back(prefix + sentence);
  };
  const trace::Ending ending = file.ending.value_or(trace::Ending{});
  note(!file.ending, "the trace is incomplete: its writer was killed, ran out of room, or is still running");
  note(ending.signal.has_value(), cat("the program was killed by signal ", ending.signal.value_or(0)));
  note(ending.exit_status.value_or(0) != 0, cat("the program exited with status ", ending.exit_status.value_or(0)));
  note(ending.lost_records != 0, cat("records lost for want of room in the temporary folder: ", ending.lost_records));
  note(file.damaged_lines != 0, cat("damaged lines that were skipped: ", file.damaged_lines));
  note(file.unfinished_commands != 0,
       cat("commands that were enqueued and not seen to finish: ", file.unfinished_commands));
  note(!file.header.skipped_calls.empty(),
       cat("kinds of call that a filter left out: ", file.header.skipped_calls.size()));
  note(!file.header.kernel_filter.empty(),
       cat("only kernels that match ", join(file.header.kernel_filter, ", "), " were kept, so idle time is unknown"));
}

}  // namespace

Summary summarize(const Timeline& timeline, const Launches& launches) {
  Summary summary{join(timeline.files.front().header.command, " ")};
  int64_t first = INT64_MAX, last = 0;
  uint64_t untimed = 0;
  for (const Event& event : timeline.events) {
    first = std::min(first, event.start);
    last = std::max(last, event.end());
    untimed += event.is_on_device() && !event.timed && event.error == 0 && event.category != Category::command;
    if (event.category != Category::build)
      ++(event.category == Category::call    ? summary.calls
         : event.category == Category::child ? summary.children
                                             : summary.commands);
  }
  summary.duration = timeline.events.empty() ? 0 : static_cast<double>(last - first);
  for (const TraceInfo& file : timeline.files)
    add_notes(file, timeline.files.size() > 1 ? file.path + ": " : "", summary.notes);
  const std::vector<bool> is_unknown = unknown_enqueues(timeline);
  for (Index name = 0; name < is_unknown.size(); ++name)
    if (is_unknown[name])
      summary.notes.push_back(
          cat("the commands of ", timeline.names[name], " were not recorded, so idle time is unknown"));
  if (untimed != 0) summary.notes.push_back(cat("commands whose times the driver did not give: ", untimed));
  if (launches.occupancy.size() < launches.groups.size())
    summary.notes.push_back(cat("occupancy is for the ", launches.occupancy.size(), " costliest of ",
                                launches.groups.size(), " launch shapes"));

  const BusyTime busy(timeline);
  const Builds builds = find_builds(timeline, launches, busy);
  summary.tables = {kernels_table(timeline),
                    transfers_table(timeline),
                    calls_table(timeline),
                    builds_table(timeline, builds),
                    devices_table(timeline, busy),
                    occupancy_table(launches),
                    processes_table(timeline),
                    errors_table(timeline),
                    advice_table(timeline, launches, busy, builds, summary.duration),
                    lines_table(timeline)};
  return summary;
}

}  // namespace claro::cli::report
