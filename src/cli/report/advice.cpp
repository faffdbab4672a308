#include <algorithm>
#include <cmath>
#include <map>

#include "cli/report/summary.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cli::report {
namespace {

/// Fewer repeats than this are no habit.
constexpr uint64_t kMany = 20;
constexpr uint64_t kTinyBytes = 4 * kKiB, kTinyGroup = 8, kLargeRange = 1024;
constexpr double kMostLaunches = 0.9, kLeastShareOfRun = 0.01;

struct Advice {
  std::string_view rule;
  double saving;  ///< the most time that following it could save
  std::string what, fix, kernel;
};
using AdviceList = std::vector<Advice>;

std::string time_text(double nanoseconds) { return format(nanoseconds, Unit::nanoseconds); }

void on_builds(const std::vector<BuildGroup>& groups, AdviceList& list) {
  uint64_t programs = 0, rebuilt = 0, repeats = 0;
  double first_time = 0, repeat_time = 0;
  for (const BuildGroup& group : groups) {
    if (group.count == group.failures || group.build->origin == "binary") continue;
    ++programs;
    first_time += group.first_time;
    if (group.count - group.failures < 2) continue;
    ++rebuilt;
    repeats += group.count - 1;
    repeat_time += group.time - group.first_time;
  }
  list.push_back({"build-time", first_time,
                  cat("compiling ", counted(programs, "program"), " took ", time_text(first_time)),
                  "let the driver keep its cache between runs, or store CL_PROGRAM_BINARIES; pass values that vary as "
                  "kernel arguments, since each -D makes another program"});
  list.push_back(
      {"rebuilt-program", repeat_time,
       cat(rebuilt == 1 ? "the same program was" : cat(rebuilt, " programs were"),
           " rebuilt with the same source and options: ", counted(repeats, "repeat"), " took ", time_text(repeat_time)),
       "build each program once and keep it; for another context, load its CL_PROGRAM_BINARIES"});
}

void on_late_builds(const Timeline& timeline, const std::vector<LateBuild>& late, AdviceList& list) {
  if (late.empty()) return;
  double time = 0;
  for (const LateBuild& build : late) time += build.time;
  const LateBuild longest = std::ranges::max(late, {}, &LateBuild::time);
  const std::string& kernel = timeline.names[timeline.events[longest.launch].name];
  list.push_back(
      {"compile-in-launch", time,
       cat(late.size() == 1 ? cat("the first launch of kernel '", kernel, '\'') : cat(late.size(), " first launches"),
           " took ", time_text(time), " to start, which is when a driver compiles native code",
           late.size() == 1 ? "" : cat("; the longest, of kernel '", kernel, "', took ", time_text(longest.time))),
       "let the driver keep its cache between runs, and use few local sizes; for Claro, `claro compile` makes the "
       "code ahead of time",
       kernel});
}

void on_waiting(const Timeline& timeline, const BusyTime& busy, const std::vector<LateBuild>& late, AdviceList& list) {
  std::vector<Index> command_of(timeline.events.size(), kNone), open_launch(timeline.tracks.size(), kNone);
  for (Index index = 0; index < timeline.events.size(); ++index)
    if (const Event& event = timeline.events[index]; event.cause != kNone && event.category != Category::child)
      command_of[event.cause] = index;
  uint64_t launches = 0, awaited = 0;
  double idle = 0;
  for (Index index = 0; index < timeline.events.size(); ++index) {
    const Event& call = timeline.events[index];
    if (call.category != Category::call) continue;
    const std::string& name = timeline.names[call.name];
    const Event* command = command_of[index] == kNone ? nullptr : &timeline.events[command_of[index]];
    Index& open = open_launch[call.track];
    if (command && command->category == Category::kernel) {
      ++launches;
      open = command_of[index];
    } else if (open != kNone &&
               (command ? timeline.works[command->detail].blocking : name == "clFinish" || name == "clWaitForEvents")) {
      ++awaited;
      const Event& launch = timeline.events[open];
      if (launch.timed && !std::ranges::binary_search(late, open, {}, &LateBuild::launch))
        idle += busy.idle(launch, timeline.events[launch.cause].start, call.end());
      open = kNone;
    }
  }
  if (awaited < kMany || static_cast<double>(awaited) < kMostLaunches * static_cast<double>(launches)) return;
  list.push_back({"wait-after-every-launch", idle,
                  cat("the program waits after ", awaited, " of its ", launches,
                      " launches, and meanwhile the device is idle for ", time_text(idle)),
                  "enqueue several commands and wait once; an in-order queue keeps them in order"});
}

void on_tiny_transfers(const Timeline& timeline, const BusyTime& busy, AdviceList& list) {
  uint64_t transfers = 0, tiny = 0;
  double bytes = 0, time = 0;
  for (const Event& event : timeline.events) {
    if (event.category != Category::transfer) continue;
    ++transfers;
    const Work& work = timeline.works[event.detail];
    if (work.bytes == 0 || work.bytes >= kTinyBytes) continue;
    ++tiny;
    bytes += static_cast<double>(work.bytes);
    time += static_cast<double>(event.duration);
    if (event.cause != kNone)
      time += busy.idle(event, timeline.events[event.cause].start, timeline.events[event.cause].end());
  }
  if (tiny < kMany) return;
  list.push_back({"tiny-transfers", time,
                  cat(tiny, " of ", transfers, " transfers are tiny: they move ",
                      format(bytes / static_cast<double>(tiny), Unit::bytes), " on average, and take ", time_text(time),
                      " with their calls"),
                  "gather them into a few large transfers, or pass small values as kernel arguments"});
}

std::optional<Advice> on_local_size(const LaunchGroup& group, const trace::Occupancy& found) {
  const trace::LaunchShape& shape = *group.shape;
  const bool is_tiny = !found.share && !shape.driver_chose_local && !group.kernel->fixed_group_size &&
                       volume(shape.local) < kTinyGroup && volume(shape.global) >= kLargeRange;
  if (!found.better_local && !is_tiny) return std::nullopt;
  const std::string start =
      cat("kernel '", group.kernel->name, "' has a poor local size, ", format(shape.local, shape.dimensions), ": ");
  if (is_tiny)
    return Advice{"poor-local-size", group.time * (1 - static_cast<double>(volume(shape.local)) / kTinyGroup),
                  start + "so few work-items fill no device's vectors",
                  "try 64 work-items or more in a group, or pass NULL", group.kernel->name};
  return Advice{"poor-local-size", group.time * (1 - *found.share / found.better_share),
                cat(start, "occupancy is ", format(*found.share, Unit::share),
                    found.limit.empty() ? ", with empty lanes or idle compute units" : ", limited by " + found.limit),
                cat("try a local size of ", format(*found.better_local, shape.dimensions), ", for an occupancy of ",
                    format(found.better_share, Unit::share), ", if the kernel allows any size"),
                group.kernel->name};
}

/// A kernel gets the words of its costliest shape, and the saving of all.
void on_local_sizes(const Launches& launches, AdviceList& list) {
  std::map<std::string, size_t> places;
  for (size_t index = 0; index < launches.occupancy.size(); ++index) {
    const std::optional<Advice> advice = on_local_size(launches.groups[index], launches.occupancy[index]);
    if (!advice) continue;
    if (const auto [place, is_new] = places.try_emplace(advice->kernel, list.size()); is_new)
      list.push_back(*advice);
    else
      list[place->second].saving += advice->saving;
  }
}

}  // namespace

Table advice_table(const Timeline& timeline, const Launches& launches, const BusyTime& busy, const Builds& builds,
                   double duration) {
  AdviceList list;
  on_builds(builds.groups, list);
  on_late_builds(timeline, builds.late, list);
  on_waiting(timeline, busy, builds.late, list);
  on_tiny_transfers(timeline, busy, list);
  on_local_sizes(launches, list);
  std::erase_if(list, [&](const Advice& advice) { return !(advice.saving > kLeastShareOfRun * duration); });
  std::ranges::sort(list, std::greater(), &Advice::saving);

  Table table{"advice",
              "Advice",
              {{"rule", "Topic"},
               {"name", ""},
               {"saving_ns", "Could save", Unit::nanoseconds},
               {"share", "Of the run", Unit::share},
               {"what", "Finding", Unit::prose},
               {"fix", "Fix", Unit::prose}}};
  for (const Advice& advice : list) {
    const double saving = std::min(std::round(advice.saving), duration);  // threads and processes overlap
    table.rows.push_back({advice.rule, advice.kernel, saving, saving / duration, advice.what, advice.fix});
  }
  return table;
}

}  // namespace claro::cli::report
