#include "layer/order/submission.h"

#include <algorithm>

#include "layer/order/tracker.h"
#include "support/settings.h"

namespace claro::layer {
namespace {

constexpr size_t kCommandsBetweenPolls = 32;

auto find_mapping(Storage& storage, uint64_t address) {
  return std::ranges::find(storage.mappings, address, [](const OpenMapping& open) { return open.addresses.start; });
}

/// A driver that works in place touches the host's memory for a command on a buffer that lies or is mapped there.
void add_backing(Effects& effects) {
  for (const Access& access : effects.accesses) {
    const Storage& storage = *access.storage;
    if (!storage.host_memory.empty()) effects.host_uses.push_back({storage.host_memory, HostUse::Kind::backing});
    for (const OpenMapping& open : storage.mappings)
      if (open.region.hull().overlaps(access.region.hull()))
        effects.host_uses.push_back({open.addresses, HostUse::Kind::backing});
  }
}

/// Others may map a copy on the heap, even on a CPU, and that is anybody's after the unmap.
bool maps_in_place(cl_device_id device) {
  const auto platform = ask<cl_platform_id>(driver.clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  if (!platform ||
      !(ask<cl_device_type>(driver.clGetDeviceInfo, device, CL_DEVICE_TYPE).value_or(0) & CL_DEVICE_TYPE_CPU))
    return false;
  const std::string name = ask_text(driver.clGetPlatformInfo, *platform, CL_PLATFORM_NAME);
  return name.starts_with("Claro") || name.starts_with("Portable Computing Language") || name.starts_with("Intel");
}

}  // namespace

Submission::Submission(const CallInfo& call, cl_command_queue queue) noexcept : queue_(queue) {
  const Origin origin{&call, CallSite::here()};
  on_the_side([&] { command = std::make_shared<Command>(origin); });
}

void Submission::prepare_mapping(Tracker& tracker) {
  const MemoryFacts* facts = checks_memory ? storage::find(mapping.memory) : nullptr;
  if (!facts) return;
  if (!mapping.is_unmap) return tracker.closed.drop(*facts->storage);
  const auto open = find_mapping(*facts->storage, mapping.addresses.start);
  if (open == facts->storage->mappings.end()) return;
  command->effects.accesses.push_back({{open->region, open->may_write ? Mode::write : Mode::none}, facts->storage});
  command->effects.host_uses.push_back({open->addresses, HostUse::Kind::unmapped});
}

bool Submission::begin(std::span<const cl_event> wait_list) noexcept {
  bool is_followed = false;
  std::vector<CommandRef> awaited;
  track([&](Tracker& tracker, Outbox& outbox) {
    const Queue* queue = command ? tracker.graph.find_queue(queue_) : nullptr;
    if (!queue) return;
    Effects& effects = command->effects;
    if (!checks_memory) effects = {.kernel = effects.kernel};
    command->origin.queue = queue->number;
    follows_unknown_ = !tracker.graph.find_predecessors(*command, *queue, wait_list);
    if (command->is_blocking) awaited = command->before;
    if (mapping.memory) prepare_mapping(tracker);
    add_backing(effects);
    for (const Access& access : effects.accesses) ++access.storage->unfinished_accesses;
    is_followed = true;
    tracker.may_await_host |= effects.may_await_host;
    tracker.closed.make_way_for(*command, outbox);
    tracker.transfers.make_way_for(command, outbox);
  });
  if (is_followed && command->is_blocking) waiting_.emplace(command->origin, std::move(awaited));
  return is_followed;
}

/// True if a pointer is now watched.
bool Submission::change_mapping(Tracker& tracker, bool is_mapped_in_place, Outbox& outbox) const {
  if (command->effects.accesses.empty()) return false;
  const Access& access = command->effects.accesses.front();
  Storage& storage = *access.storage;
  const auto shares_addresses = [&](const Region& addresses) {
    return std::ranges::any_of(storage.mappings,
                               [&](const OpenMapping& open) { return open.addresses.overlaps(addresses); });
  };
  if (!mapping.is_unmap) {
    if (command->is_placed && !shares_addresses(mapping.addresses))
      tracker.transfers.watch_mapping(*command, mapping.addresses, outbox);
    storage.mappings.push_back({mapping.addresses, access.region, access.mode == Mode::write});
    return false;
  }
  const auto open = find_mapping(storage, mapping.addresses.start);
  if (open == storage.mappings.end()) return false;
  const OpenMapping closed = *open;
  storage.mappings.erase(open);
  // The program's own memory stays its own. Behind a user event, it may still be filling the mapping.
  if (!storage.host_memory.empty() || shares_addresses(closed.addresses) || !command->is_placed) return false;
  if (!is_mapped_in_place || storage.kind != Storage::Kind::buffer || storage.backs_image) {
    outbox.gaps.push_back(
        is_mapped_in_place ? "uses of an image's pointer after its unmap"
                           : "uses of pointers after their unmap, on a device that may map a copy; --check finds them");
    return false;
  }
  tracker.closed.add(mapping.memory, access.storage, closed, command->origin, outbox);
  return true;
}

void Submission::end(cl_int status, cl_event event, bool is_programs) noexcept {
  waiting_.reset();
  bool is_poll_due = false;
  std::shared_ptr<HeldEvent> to_settle;
  track([&](Tracker& tracker, Outbox& outbox) {
    Graph& graph = tracker.graph;
    if (status != CL_SUCCESS) {
      command->before.clear();
      Graph::finish(command, outbox);
      if (status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) graph.learn_all_ended();
      return tracker.catch_up(outbox);
    }
    if (event) command->event = std::make_shared<HeldEvent>(event, !is_programs);
    if (event && is_programs) graph.add_event(event, command);
    if (follows_unknown_) {
      outbox.gaps.push_back("races with the commands before one that waits for an event from outside OpenCL");
      graph.learn_all_ended();
      tracker.catch_up(outbox);
    }
    Queue& queue = *graph.find_queue(queue_);
    graph.add(command, queue, outbox);
    const bool watches_pointer = mapping.memory && change_mapping(tracker, queue.is_mapped_in_place, outbox);
    if (command->is_blocking) {
      graph.learn_ended(command, outbox);
      return tracker.catch_up(outbox);
    }
    if (is_checking && command->is_placed && !tracker.may_await_host &&
        (watches_pointer || PendingTransfers::has_pages_to_guard(*command)))
      to_settle = command->event;
    queue.poll_at = std::min(queue.poll_at, 2 * queue.unfinished.size() + kCommandsBetweenPolls);
    is_poll_due = queue.unfinished.size() >= queue.poll_at;
    if (is_poll_due) queue.poll_at = SIZE_MAX;
  });
  if (to_settle) settle(*to_settle);
  if (is_poll_due) poll_commands(queue_, SIZE_MAX);
}

/// Pages can be protected only once the driver is done with them, so under --check the call waits for that.
void Submission::settle(const HeldEvent& event) const {
  {
    const Waiting waiting(command->origin, {command});
    on_the_side([&] { driver.clWaitForEvents(1, &event.handle); });
  }
  track([&](Tracker& tracker, Outbox& outbox) {
    Graph::finish(command, outbox);
    tracker.transfers.guard_result(*command);
    tracker.catch_up(outbox);
  });
}

void note_queue(cl_command_queue queue, bool is_new) noexcept {
  cl_command_queue_properties flags = 0;
  bool is_mapped_in_place = false;
  on_the_side([&] {
    flags = ask<cl_command_queue_properties>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES).value_or(0);
    const auto device = ask<cl_device_id>(driver.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
    is_mapped_in_place = is_checking || settings::kAs.get() || (device && maps_in_place(*device));
  });
  track([&](Tracker& tracker, Outbox& outbox) {
    Queue* known = is_new ? &tracker.graph.add_queue(queue, outbox) : tracker.graph.find_queue(queue);
    if (!known) return;
    const bool is_out_of_order = (flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
    known->is_mapped_in_place = is_mapped_in_place;
    if (std::exchange(known->is_out_of_order, is_out_of_order) == is_out_of_order) return;
    // That change waits for all earlier commands.
    for (const CommandRef& command : known->ends()) tracker.graph.learn_ended(command, outbox);
    known->since_fence.clear();
    tracker.catch_up(outbox);
  });
}

}  // namespace claro::layer
