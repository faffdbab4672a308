#include "layer/order/graph.h"

#include <algorithm>
#include <bit>

namespace claro::layer {

std::vector<CommandRef> Queue::ends() const {
  if (since_fence.empty() && fence) return {fence};
  return since_fence;
}

Queue& Graph::add_queue(cl_command_queue handle, Outbox& outbox) {
  Queue& queue = queues_[handle];
  for (const CommandRef& command : queue.unfinished) finish(command, outbox);  // of the last queue at this address
  return queue = {++queues_made_};
}

Queue* Graph::find_queue(cl_command_queue handle) {
  const auto found = queues_.find(handle);
  return found == queues_.end() ? nullptr : &found->second;
}

void Graph::for_each_queue(const std::function<void(Queue&)>& visit) {
  for (auto& [handle, queue] : queues_) visit(queue);
}

CommandRef Graph::command_of(cl_event event) const {
  const auto found = events_.find(event);
  return found == events_.end() ? nullptr : found->second.command;
}

void Graph::add_event(cl_event event, const CommandRef& command) { events_[event] = {command, command->event}; }

void Graph::retain_event(cl_event event) {
  if (const auto found = events_.find(event); found != events_.end()) ++found->second.references;
}

bool Graph::release_event(cl_event event, Outbox& outbox) {
  const auto found = events_.find(event);
  if (found == events_.end() || --found->second.references != 0) return false;
  std::shared_ptr<HeldEvent> held = found->second.held.lock();
  events_.erase(found);
  if (!held) return false;
  held->is_owned = true;
  outbox.spent_events.push_back(std::move(held));
  return true;
}

bool Graph::find_predecessors(Command& command, const Queue& queue, std::span<const cl_event> events) const {
  if (command.role != Command::Role::work && events.empty())
    command.before = queue.ends();
  else if (queue.fence)
    command.before.push_back(queue.fence);
  bool are_all_known = true;
  for (cl_event event : events) {
    if (CommandRef earlier = command_of(event))
      command.before.push_back(std::move(earlier));
    else
      are_all_known = false;
  }
  return are_all_known;
}

void Graph::add(const CommandRef& command, Queue& queue, Outbox& outbox) {
  const auto is_before = [&](const CommandRef& earlier) { return std::ranges::count(command->before, earlier) != 0; };
  // Another thread may have enqueued one since the predecessors were found.
  if (queue.fence && !is_before(queue.fence)) command->before.push_back(queue.fence);
  std::vector<CommandRef>& loose = queue.since_fence;
  if (command->role != Command::Role::work && command->before.size() >= loose.size() &&
      (std::equal(loose.begin(), loose.end(), command->before.begin()) || std::ranges::all_of(loose, is_before)))
    loose.clear();  // it stands for them all
  if (!queue.is_out_of_order || command->role == Command::Role::barrier) queue.fence = command;
  if (queue.is_out_of_order) {
    if (std::has_single_bit(loose.size()))
      std::erase_if(loose, [&](const CommandRef& each) {
        return each->has_finished && each->is_placed && timeline_.is_awaited(each->stamp);
      });
    loose.push_back(command);
  }
  while (!queue.unfinished.empty() && queue.unfinished.front()->has_finished) queue.unfinished.pop_front();
  queue.unfinished.push_back(command);

  for (const CommandRef& earlier : command->before) {
    if (earlier->is_placed) {
      timeline_.merge(command->clock, earlier->clock);
    } else {
      ++command->unplaced_before;
      earlier->held_back.push_back(command);
    }
  }
  if (command->unplaced_before == 0) place(command, outbox);
}

void Graph::set_user_event(const CommandRef& event, bool has_failed, Outbox& outbox) {
  if (event->role != Command::Role::user_event || event->is_placed) return;
  event->is_cancelled = has_failed;
  event->has_finished = true;
  place(event, outbox);
}

void Graph::place(const CommandRef& first, Outbox& outbox) {
  std::vector<CommandRef> freed;
  for (size_t next = 0; next <= freed.size(); ++next) {
    Command& command = next == 0 ? *first : *freed[next - 1];
    command.is_placed = true;
    if (command.role != Command::Role::user_event) {
      const auto [stamp, is_exact] = timeline_.append(command.clock);
      command.stamp = stamp;
      if (!is_exact) outbox.gaps.push_back("races among more than 256 pending commands that have no order");
      if (!command.is_cancelled) placed_(command, outbox);
    }
    for (CommandRef& later : std::exchange(command.held_back, {})) {
      timeline_.merge(later->clock, command.clock);
      later->is_cancelled |= command.is_cancelled;
      if (--later->unplaced_before == 0) freed.push_back(std::move(later));
    }
  }
}

void Graph::learn_ended(const CommandRef& command, Outbox& outbox) {
  if (!command->is_placed) return;  // it has failed for another of its events, and says nothing of the rest
  timeline_.learn_ended(command->clock);
  finish(command, outbox);
}

void Graph::learn_started(const Command& command) {
  if (command.is_placed) timeline_.learn_started(command.clock, command.stamp);
}

void Graph::finish(const CommandRef& command, Outbox& outbox) {
  std::vector<CommandRef> left;
  for (CommandRef next = command;; next = std::move(left.back()), left.pop_back()) {
    if (next->role != Command::Role::user_event && !std::exchange(next->has_finished, true)) {
      for (const Access& access : next->effects.accesses) --access.storage->unfinished_accesses;
      if (next->event) outbox.spent_events.push_back(std::move(next->event));
      for (CommandRef& earlier : std::exchange(next->before, {}))
        if (!earlier->has_finished) left.push_back(std::move(earlier));
    }
    if (left.empty()) return;
  }
}

}  // namespace claro::layer
