#include <algorithm>
#include <set>

#include "cli/report/summary.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

/// Fewer repeats than this are no habit.
constexpr uint64_t kMany = 20;
constexpr uint64_t kTinyBytes = 4 * kKiB, kTinyGroup = 8, kLargeRange = 1024;
constexpr double kMostLaunches = 0.9, kNotableIdleShare = 0.1;

std::string time_text(double nanoseconds) { return format(nanoseconds, Unit::nanoseconds); }

void on_rebuilding(const std::vector<BuildGroup>& builds, Table& table) {
  uint64_t programs = 0, repeats = 0;
  double time = 0;
  for (const BuildGroup& group : builds) {
    if (group.count - group.failures < 2 || group.build->origin == "binary") continue;
    ++programs;
    repeats += group.count - 1;
    time += group.time - group.first_time;
  }
  if (programs == 0) return;
  table.rows.push_back(
      {"rebuilt-program",
       {},
       cat(programs == 1 ? "the same program was" : cat(programs, " programs were"),
           " rebuilt with the same source and options: ", counted(repeats, "repeat"), " took ", time_text(time)),
       "build each program once and keep it; for another context, load its CL_PROGRAM_BINARIES"});
}

void on_waiting(const Timeline& timeline, const std::vector<DeviceUse>& devices, Table& table) {
  std::vector<bool> launched(timeline.events.size()), blocked(launched), open(timeline.tracks.size());
  for (const Event& event : timeline.events) {
    if (event.cause == kNone || event.category == Category::child) continue;
    launched[event.cause] = event.category == Category::kernel;
    blocked[event.cause] = timeline.works[event.detail].blocking;
  }
  uint64_t launches = 0, awaited = 0;
  for (Index index = 0; index < timeline.events.size(); ++index) {
    const Event& call = timeline.events[index];
    if (call.category != Category::call) continue;
    const std::string& name = timeline.names[call.name];
    if (launched[index]) {
      ++launches;
      open[call.track] = true;
    } else if (open[call.track] && (blocked[index] || name == "clFinish" || name == "clWaitForEvents")) {
      ++awaited;
      open[call.track] = false;
    }
  }
  DeviceUse all{};
  for (const DeviceUse& use : devices) {
    all.span += use.span;
    all.busy += use.busy;
  }
  if (awaited < kMany || static_cast<double>(awaited) < kMostLaunches * static_cast<double>(launches) ||
      all.idle_share() < kNotableIdleShare)
    return;
  table.rows.push_back(
      {"wait-after-every-launch",
       {},
       cat("the program waits after ", awaited, " of its ", launches, " launches, and the device is idle for ",
           format(all.idle_share(), Unit::share), " of the time (", time_text(all.span - all.busy), ')'),
       "enqueue several commands and wait once; an in-order queue keeps them in order"});
}

void on_tiny_transfers(const Timeline& timeline, Table& table) {
  uint64_t transfers = 0, tiny = 0;
  double bytes = 0, time = 0;
  for (const Event& event : timeline.events) {
    if (event.category != Category::transfer) continue;
    ++transfers;
    const Work& work = timeline.works[event.detail];
    if (work.bytes >= kTinyBytes) continue;
    ++tiny;
    bytes += static_cast<double>(work.bytes);
    time += static_cast<double>(event.duration);
  }
  if (tiny < kMany || 2 * tiny < transfers) return;
  table.rows.push_back({"tiny-transfers",
                        {},
                        cat(tiny, " of ", transfers, " transfers are tiny: they move ",
                            format(bytes / static_cast<double>(tiny), Unit::bytes), " on average, and take ",
                            time_text(time), " in all"),
                        "gather them into a few large transfers, or pass small values as kernel arguments"});
}

void on_local_sizes(const Launches& launches, Table& table) {
  std::set<std::string_view> advised;
  for (size_t index = 0; index < launches.occupancy.size(); ++index) {
    const LaunchGroup& group = launches.groups[index];
    const trace::Occupancy& found = launches.occupancy[index];
    const trace::LaunchShape& shape = *group.shape;
    const bool is_tiny = !found.share && !shape.driver_chose_local && !group.kernel->fixed_group_size &&
                         volume(shape.local) < kTinyGroup && volume(shape.global) >= kLargeRange;
    if ((!found.better_local && !is_tiny) || !advised.insert(group.kernel->name).second) continue;
    const std::string start =
        cat("kernel '", group.kernel->name, "' has a poor local size, ", format(shape.local, shape.dimensions), ": ");
    if (is_tiny) {
      table.rows.push_back({"poor-local-size", group.kernel->name, start + "so few work-items fill no device's vectors",
                            "try 64 work-items or more in a group, or pass NULL"});
      continue;
    }
    table.rows.push_back(
        {"poor-local-size", group.kernel->name,
         cat(start, "occupancy is ", format(*found.share, Unit::share),
             found.limit.empty() ? ", with empty lanes or idle compute units" : ", limited by " + found.limit),
         cat("try a local size of ", format(*found.better_local, shape.dimensions), ", for an occupancy of ",
             format(found.better_share, Unit::share), ", if the kernel allows any size")});
  }
}

}  // namespace

Table advise(const Timeline& timeline, const Launches& launches, const std::vector<DeviceUse>& devices,
             const std::vector<BuildGroup>& builds) {
  Table table{"advice",
              "Advice",
              {{"rule", "Topic"}, {"name", ""}, {"what", "Finding", Unit::prose}, {"fix", "Fix", Unit::prose}}};
  on_rebuilding(builds, table);
  on_waiting(timeline, devices, table);
  on_tiny_transfers(timeline, table);
  on_local_sizes(launches, table);
  return table;
}

}  // namespace claro::cli::report
