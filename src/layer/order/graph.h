#pragma once

// The program's queues and events, and which commands wait for which.

#include <deque>
#include <functional>
#include <span>
#include <unordered_map>

#include "layer/order/outbox.h"

namespace claro::layer {

struct Queue {
  uint32_t number = 0;
  bool is_out_of_order = false;
  bool is_mapped_in_place = false;
  CommandRef fence;                     ///< every later command waits for it; in order, it is the last command
  std::vector<CommandRef> since_fence;  ///< out of order
  std::deque<CommandRef> unfinished;    ///< as far as is known
  size_t poll_at = SIZE_MAX;            ///< the length of `unfinished` at which to ask the driver again

  /// Those that all others precede.
  [[nodiscard]] std::vector<CommandRef> ends() const;
};

/// The tracker's lock guards it.
class Graph {
 public:
  /// `placed` runs for each command when it gets its place in the order.
  explicit Graph(std::function<void(Command&, Outbox&)> placed) : placed_(std::move(placed)) {}

  [[nodiscard]] const Timeline& timeline() const { return timeline_; }

  Queue& add_queue(cl_command_queue handle, Outbox& outbox);
  Queue* find_queue(cl_command_queue handle);
  void for_each_queue(const std::function<void(Queue&)>& visit);

  /// Null for an event that was not seen being made.
  [[nodiscard]] CommandRef command_of(cl_event event) const;
  void add_event(cl_event event, const CommandRef& command);
  void retain_event(cl_event event);
  /// True if this was the program's last reference and the stage has taken it over.
  bool release_event(cl_event event, Outbox& outbox);

  /// What a new command would wait for. False if some of the events are unknown.
  bool find_predecessors(Command& command, const Queue& queue, std::span<const cl_event> events) const;
  /// Adds a command that the driver has taken.
  void add(const CommandRef& command, Queue& queue, Outbox& outbox);
  void set_user_event(const CommandRef& event, bool has_failed, Outbox& outbox);

  // What the program has learnt.
  void learn_ended(const CommandRef& command, Outbox& outbox);
  void learn_started(const Command& command);
  void learn_all_ended() { timeline_.learn_all_ended(); }

  /// What the driver has done: this command, and so all that it waits for.
  static void finish(const CommandRef& command, Outbox& outbox);

 private:
  struct Event {
    CommandRef command;
    std::weak_ptr<HeldEvent> held;
    uint32_t references = 1;  ///< the program's
  };

  void place(const CommandRef& first, Outbox& outbox);

  std::function<void(Command&, Outbox&)> placed_;
  Timeline timeline_;
  std::unordered_map<cl_command_queue, Queue> queues_;
  std::unordered_map<cl_event, Event> events_;
  uint32_t queues_made_ = 0;
};

}  // namespace claro::layer
