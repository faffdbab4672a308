#pragma once

#include <atomic>
#include <span>
#include <vector>

#include "runtime/event.h"

namespace claro::runtime {

class Queue final : public Object<_cl_command_queue, Kind::queue> {
 public:
  /// The event graph serves every device, so all support these.
  static constexpr cl_command_queue_properties kSupportedFlags =
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

  Queue(Context& context, Device& device, cl_command_queue_properties flags,
        std::vector<cl_queue_properties> properties, std::shared_ptr<DeviceQueue> on_device = nullptr);
  ~Queue() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] cl_command_queue_properties flags() const { return flags_; }
  [[nodiscard]] std::span<const cl_queue_properties> properties() const { return properties_; }
  [[nodiscard]] bool profiles() const { return flags_ & CL_QUEUE_PROFILING_ENABLE; }
  [[nodiscard]] bool in_order() const { return !(flags_ & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE); }
  /// Null for a host queue.
  [[nodiscard]] const std::shared_ptr<DeviceQueue>& on_device() const { return on_device_; }

  /// What `Device::open_queue` returned.
  [[nodiscard]] QueueState* state() const { return state_.get(); }

  /// The default device queue, if the application still holds it.
  static Ref<Queue> default_for(Context& context, const Device& device);
  /// Makes this the default, unless there is one and it is not to be replaced. Returns the default.
  Ref<Queue> become_default(bool replace);

  /// `wait_list` holds valid events. If the command is `awaited`, the caller must go on to wait for it.
  void enqueue(Command& command, std::span<const cl_event> wait_list, bool awaited);
  /// Returns once every command enqueued so far has finished.
  void finish();
  /// The same for every queue of `context`, also those that the application has released.
  static void finish_all(const Context& context);

  /// Why the device failed a command since the last call, or null. It outlasts the command's event, which the
  /// application may never have asked for.
  const char* take_fault() { return fault_.load(std::memory_order_relaxed) ? fault_.exchange(nullptr) : nullptr; }

 private:
  friend class Command;
  friend class Event;

  /// Whether a new command would follow `event` even without waiting for it. Needs the graph's lock.
  [[nodiscard]] bool orders_already(const Event& event) const;
  /// Lets a small write take its data now, unless something that it may follow could change them.
  void take_small_source(Command& command, std::span<const cl_event> wait_list, bool follows_all);
  // The host has a turn at a user event, a callback, or work that involves it. These need the graph's lock.
  void note_host_turn(const Command& command);
  [[nodiscard]] bool has_host_turn() const;
  static bool may_follow_host_turn(const Event& event);
  /// Takes a finished command off the list, under the graph's lock. Returns the command that was waiting for that.
  Command* retire(Command& command);
  /// The command that a thread waiting for `target` should work on.
  Ref<Command> next_towards(Command& target);
  Ref<Command> oldest();
  /// Whether the oldest command can run, and has not kept an enqueue waiting in vain. Needs the graph's lock.
  [[nodiscard]] bool can_shorten_backlog() const;
  /// Only sleeps, and briefly.
  void await_shorter_backlog();
  /// Needs the graph's lock.
  static Queue*& default_slot(Context& context, const Device& device);
  static Ref<Queue> held_by_application(Queue* queue);
  [[gnu::constructor]] static void watch_forks();
  static void lock_for_fork();
  static void abandon_all_after_fork();

  Ref<Context> context_;
  Device& device_;
  cl_command_queue_properties flags_;
  std::vector<cl_queue_properties> properties_;
  std::shared_ptr<DeviceQueue> on_device_;
  std::unique_ptr<QueueState> state_;
  std::atomic<const char*> fault_ = nullptr;

  // Guarded by the graph's lock.
  IntrusiveList<Command, &Command::queue_link_> unfinished_;
  size_t backlog_ = 0;
  uint64_t last_sequence_ = 0;
  uint64_t stalled_sequence_ = 0;    ///< of the oldest command, when an enqueue last gave up waiting
  uint64_t host_turn_sequence_ = 0;  ///< of the newest command before whose end the host has a turn
  Command* barrier_ = nullptr;       ///< the newest unfinished one, in an out-of-order queue
  ListLink<Queue> link_;
  static IntrusiveList<Queue, &Queue::link_> all_;
};

}  // namespace claro::runtime
