#include "layer/order/races.h"

#include <algorithm>

#include "layer/order/host_findings.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

constexpr size_t kLongestHistory = 256;

bool may_conflict(Mode one, Mode other) {
  if (one == Mode::none || other == Mode::none) return false;
  return one != other || (one != Mode::read && one != Mode::atomic);
}

bool surely_writes(Mode mode) { return mode == Mode::write || mode == Mode::atomic; }

/// Whatever races with `earlier` races with `later`, which follows it.
bool replaces(const Touch& later, const Touch& earlier) {
  if (later.argument.kernel) return later == earlier;
  return later.region.covers(earlier.region) && (later.mode == Mode::write || earlier.mode == Mode::read);
}

/// What an access comes to, once a kernel's source has been read.
struct Footprint {
  Mode mode;
  Region possible, certain;
  bool is_dense;              ///< it touches most of `possible`
  bool is_selective = false;  ///< unless a condition leaves the rest to another launch
};

Mode mode_of(const ParameterUse& use, Mode allowed) {
  if (!use.reads && !use.writes && !use.is_atomic && !use.escapes) return Mode::none;
  if (use.is_const || allowed == Mode::read) return Mode::read;
  if (use.writes) return Mode::write;
  if (use.is_atomic) return Mode::atomic;
  return use.escapes ? allowed : Mode::read;
}

Footprint footprint_of(const Touch& touch, Storage::Kind kind) {
  using enum ParameterUse::Index;
  const KernelArgument& given = touch.argument;
  if (!given.kernel) return {touch.mode, touch.region, touch.region, touch.region.is_line()};
  const ParameterUse& use = given.kernel->parameter(given.index);
  Footprint footprint{mode_of(use, touch.mode), touch.region};
  const uint64_t element = kind == Storage::Kind::image ? 1 : use.element_bytes;
  const uint64_t bytes = saturating_multiply(given.items, element);
  if (bytes == 0 || use.index == part_of_elements) return footprint;
  if (use.index != any && given.is_linear) {
    const uint64_t start = std::min(given.pointer + given.first_item * element, touch.region.end());
    footprint.possible = Region::line(start, std::min(bytes, touch.region.end() - start));
    footprint.is_dense = true;
    footprint.is_selective = use.index == some_global_ids;
    // The range may have been rounded up, with a test that keeps the last work-items out.
    if (use.index == every_global_id)
      footprint.certain = Region::line(start, divide_up(footprint.possible.row_bytes, 2));
  } else {
    // About one work-item for each element.
    footprint.is_dense = !given.has_offset && given.pointer == touch.region.start && bytes >= touch.region.row_bytes &&
                         bytes / 2 < touch.region.row_bytes;
  }
  return footprint;
}

bool surely_overlap(const Footprint& one, const Footprint& other) {
  if (one.certain.overlaps(other.certain) || one.certain.covers(other.possible) || other.certain.covers(one.possible))
    return true;
  if (one.is_selective && other.is_selective) return false;
  const uint64_t common =
      std::min(one.possible.end(), other.possible.end()) - std::max(one.possible.start, other.possible.start);
  const auto is_mostly_common = [&](const Footprint& side) {
    return side.is_dense && (side.certain == side.possible || common > side.possible.row_bytes / 2);
  };
  return is_mostly_common(one) && is_mostly_common(other);
}

std::string memory_name(const Storage& storage) {
  switch (storage.kind) {
    case Storage::Kind::buffer:
      return cat("a buffer of ", counted(storage.whole.row_bytes, "byte"));
    case Storage::Kind::image:
      return cat("an image of ", counted(storage.whole.row_bytes, "pixel"));
    case Storage::Kind::shared:
      return cat("a shared allocation of ", counted(storage.whole.row_bytes, "byte"));
    default:
      return "memory of the host";
  }
}

/// "kernel 'blur' on queue 2 writes it as argument 'out'".
std::string action(const PastAccess& access, Mode mode, std::string_view object) {
  const KernelArgument& given = access.argument;
  const char* verb = mode == Mode::read ? " reads " : surely_writes(mode) ? " writes " : " uses ";
  std::string text = cat(command_name(access.origin, given.kernel.get()), verb, object);
  if (!given.kernel) return text;
  const std::string& name = given.kernel->parameter(given.index).name;
  return cat(text, " as argument ", name.empty() ? cat(given.index) : cat('\'', name, '\''));
}

void report_race(const Suspicion& race, Mode earlier, Mode later) {
  const bool is_one_queue = race.earlier.origin.queue == race.later.origin.queue;
  report_host_fault(
      {"command-race",
       cat(action(race.later, later, memory_name(*race.storage)), ", ", action(race.earlier, earlier, "it"),
           ", and nothing orders the two", is_one_queue ? ": the queue is out of order" : ""),
       cat("put the first command's event in the wait list of the second, or ",
           is_one_queue ? "enqueue a barrier between them" : "finish the first one's queue before the second")},
      race.later.origin, {"the other command was enqueued", race.earlier.origin.site});
}

std::string short_name(const PastAccess& access) {
  const auto& kernel = access.argument.kernel;
  return kernel ? cat("kernel '", kernel->name(), '\'') : std::string(access.origin.call->name);
}

}  // namespace

std::string command_name(const Origin& origin, const KernelFacts* kernel) {
  return cat(kernel ? cat("kernel '", kernel->name(), '\'') : origin.call->name, " on queue ", origin.queue);
}

bool enter_accesses(const Command& command, const Timeline& timeline, std::vector<Suspicion>& suspicions) {
  const auto precedes = [&](Stamp stamp) { return timeline.precedes(stamp, command.clock); };
  bool is_complete = true;
  for (const Access& access : command.effects.accesses) {
    Storage& storage = *access.storage;
    if (access.mode == Mode::none || access.region.empty() || storage.allows_races) continue;
    is_complete &= std::ranges::all_of(storage.forgotten.stamps(), precedes);
    std::erase_if(storage.history, [&](const PastAccess& past) {
      if (timeline.is_awaited(past.stamp)) return true;
      if (!access.region.overlaps(past.region)) return false;
      if (command.clock.includes(past.stamp)) return replaces(access, past);
      if (may_conflict(access.mode, past.mode))
        suspicions.push_back({access.storage, past, {access, command.origin, command.stamp}});
      return false;
    });
    if (storage.history.size() == kLongestHistory) {
      const auto kept = storage.history.begin() + kLongestHistory / 4;
      std::for_each(storage.history.begin(), kept,
                    [&](const PastAccess& past) { storage.forgotten.include(past.stamp); });
      storage.history.erase(storage.history.begin(), kept);
    }
    storage.history.push_back({access, command.origin, command.stamp});
  }
  return is_complete;
}

void judge(const std::vector<Suspicion>& suspicions) {
  // One race is enough for a command, and that with the latest of the others is the likeliest to be meant.
  const PastAccess* reported = nullptr;
  for (size_t index = suspicions.size(); index-- > 0;) {
    const Suspicion& each = suspicions[index];
    if (reported && reported->stamp == each.later.stamp) continue;
    const Footprint earlier = footprint_of(each.earlier, each.storage->kind);
    const Footprint later = footprint_of(each.later, each.storage->kind);
    if (!may_conflict(earlier.mode, later.mode) || !earlier.possible.overlaps(later.possible)) continue;
    const bool surely_conflict = earlier.mode == Mode::write || later.mode == Mode::write ||
                                 (earlier.mode != Mode::read_or_write && later.mode != Mode::read_or_write);
    if (surely_conflict && surely_overlap(earlier, later)) {
      report_race(each, earlier.mode, later.mode);
      reported = &each.later;
    } else {
      const std::string one = short_name(each.earlier), other = short_name(each.later);
      report_host_gap(cat("whether ", std::min(one, other), " and ", std::max(one, other),
                          " race: they share memory and have no order, but ",
                          surely_conflict ? "may keep to different parts of it"
                                          : "may only read it; declare what a kernel only reads `const`"));
    }
  }
}

}  // namespace claro::layer
