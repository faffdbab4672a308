#include "layer/order/tracker.h"

#include <algorithm>

#include "layer/explain/signals.h"
#include "layer/order/host_findings.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

/// A driver that copies from or to pages that are gone crashes before the program waits.
bool name_freed_memory(const siginfo_t& info, const void*) {
  // A JVM handles null pointers this way, and the layer's own work may hold the lock.
  if (info.si_code == SEGV_MAPERR && reinterpret_cast<uintptr_t>(info.si_addr) >= kUnmappedFromBytes &&
      !OwnCalls::active())
    track([&](Tracker& tracker, Outbox& outbox) {
      tracker.transfers.check_crash_at(reinterpret_cast<uintptr_t>(info.si_addr), outbox);
    });
  return false;
}

void for_queues(Graph& graph, cl_command_queue only, const std::function<void(Queue&)>& visit) {
  if (!only) return graph.for_each_queue(visit);
  if (Queue* queue = graph.find_queue(only)) visit(*queue);
}

struct Polled {
  CommandRef command;
  std::shared_ptr<HeldEvent> event;
  uint32_t queue_in_order;  ///< its number, or 0
  std::optional<cl_int> status;
};

bool has_ended(const Polled& polled) {
  if (polled.status) return *polled.status <= CL_COMPLETE;
  // The old barriers have no event.
  return polled.command->role == Command::Role::barrier &&
         std::ranges::all_of(polled.command->before, &Command::has_finished);
}

}  // namespace

Tracker& Tracker::instance() {
  static Tracker& only = *new Tracker;
  return only;
}

Tracker::Tracker()
    : graph([this](Command& command, Outbox& outbox) {
        if (!enter_accesses(command, graph.timeline(), outbox.suspicions))
          outbox.gaps.push_back(
              "races with all but the last 192 pending accesses to one buffer or to the host's memory");
        if (command.is_blocking) return;
        transfers.watch(command, outbox);
        if (std::ranges::any_of(command.effects.host_uses, [](const HostUse& use) {
              return use.is_of_transfer() && use.region.row_bytes >= kUnmappedFromBytes;
            }))
          listen_for(SIGSEGV, name_freed_memory);
      }) {}

void deliver(const Outbox& outbox) {
  for (const Outbox::Fault& fault : outbox.faults) report_host_fault(fault.failure, fault.origin, fault.related);
  if (!outbox.suspicions.empty()) judge(outbox.suspicions);
  for (const char* gap : outbox.gaps)
    if (checks_memory) report_host_gap(gap);
}

void poll_commands(cl_command_queue only, size_t most) noexcept {
  std::vector<Polled> polled;
  track([&](Tracker& tracker, Outbox&) {
    for_queues(tracker.graph, only, [&](Queue& queue) {
      for (size_t index = 0; index < std::min(most, queue.unfinished.size()); ++index)
        if (const CommandRef& command = queue.unfinished[index]; !command->has_finished && command->is_placed)
          polled.push_back({command, command->event, queue.is_out_of_order ? 0 : queue.number});
    });
  });
  if (polled.empty()) return;
  on_the_side([&] {
    uint32_t stuck = 0;
    for (Polled& each : polled) {
      if (!each.event || (stuck != 0 && each.queue_in_order == stuck)) continue;
      each.status = ask<cl_int>(driver.clGetEventInfo, each.event->handle, CL_EVENT_COMMAND_EXECUTION_STATUS);
      if (each.status > CL_COMPLETE) stuck = each.queue_in_order;
    }
  });
  track([&](Tracker& tracker, Outbox& outbox) {
    for (const Polled& each : polled) {
      if (each.status) each.command->status = *each.status;
      if (has_ended(each)) Graph::finish(each.command, outbox);
    }
    for_queues(tracker.graph, only, [&](Queue& queue) {
      const auto looked_at = queue.unfinished.begin() + std::min(most, queue.unfinished.size());
      queue.unfinished.erase(std::remove_if(queue.unfinished.begin(), looked_at, std::mem_fn(&Command::has_finished)),
                             looked_at);
    });
  });
}

void drop_events(cl_command_queue only) noexcept {
  track([&](Tracker& tracker, Outbox& outbox) {
    for_queues(tracker.graph, only, [&](Queue& queue) {
      for (const CommandRef& command : queue.unfinished)
        if (command->event) outbox.spent_events.push_back(std::move(command->event));
    });
  });
}

void note_status(const CommandRef& command, cl_int status) noexcept {
  track([&](Tracker& tracker, Outbox& outbox) {
    if (command->role == Command::Role::user_event) return;
    if (status <= CL_COMPLETE) tracker.graph.learn_ended(command, outbox);
    if (status == CL_RUNNING) tracker.graph.learn_started(*command);
    tracker.catch_up(outbox);
  });
}

void note_unknown_wait() noexcept {
  track([](Tracker& tracker, Outbox& outbox) {
    tracker.graph.learn_all_ended();
    tracker.catch_up(outbox);
  });
}

void note_host_code() noexcept {
  track([](Tracker& tracker, Outbox& outbox) { tracker.transfers.give_up(outbox); });
}

void note_free(const CallInfo& call, const void* start, bool is_safe) noexcept {
  const Origin origin{&call, CallSite::here()};
  track([&](Tracker& tracker, Outbox& outbox) {
    const std::shared_ptr<Storage> freed = storage::forget_allocation(start);
    if (!freed || is_safe) return;
    const auto pending = std::ranges::find_if(
        freed->history, [&](const PastAccess& past) { return !tracker.graph.timeline().is_awaited(past.stamp); });
    if (pending == freed->history.end()) return;
    outbox.faults.push_back({{"pending-memory-freed",
                              cat("the host frees a shared allocation of ", counted(freed->whole.row_bytes, "byte"),
                                  " before it has waited for ",
                                  command_name(pending->origin, pending->argument.kernel.get()), ", which uses it"),
                              "this call does not wait: first use clFinish, or free the memory with clEnqueueSVMFree"},
                             origin,
                             {"the command was enqueued", pending->origin.site}});
  });
}

}  // namespace claro::layer
