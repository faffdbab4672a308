#pragma once

// The event graph. One lock guards all its edges and every queue's list; no callback or device runs under it.

#include <array>
#include <atomic>
#include <forward_list>
#include <optional>
#include <span>

#include "runtime/small_writes.h"
#include "runtime/work.h"
#include "support/intrusive_list.h"
#include "support/threads.h"
#include "support/waiting.h"

namespace claro::runtime {

class Queue;

SpinLock& graph_lock();

/// The clock of profiling and of the host and device timers.
cl_ulong timestamp();

class Event : public Object<_cl_event, Kind::event> {
 public:
  struct Callback {
    cl_int status;  ///< it is due when the event reaches or passes this
    void(CL_CALLBACK* function)(cl_event, cl_int, void*);
    void* user_data;
  };

  [[nodiscard]] Context& context() const { return context_; }
  [[nodiscard]] cl_command_type type() const { return type_; }
  [[nodiscard]] cl_int status() const { return status_.load(std::memory_order_acquire); }
  /// Complete or failed.
  [[nodiscard]] bool finished() const { return status() <= CL_COMPLETE; }
  /// Null for a user event.
  [[nodiscard]] const Command* as_command() const;

  /// Calls it at once if it is already due.
  void add_callback(const Callback& callback);
  [[nodiscard]] bool has_callbacks() const { return has_callbacks_.load(std::memory_order_relaxed); }

  /// Returns once the event has finished.
  virtual void wait() { sleep(); }

 protected:
  /// Says that `dependant` waits for the event on whose list this is. The dependant owns it.
  struct Edge {
    Command* dependant;
    Edge* next;
  };
  struct Released;

  Event(Context& context, cl_command_type type, cl_int status) : context_(context), type_(type), status_(status) {}

  /// Moves on to CL_SUBMITTED or CL_RUNNING.
  void advance(cl_int status) noexcept;
  /// Sets the final status, and submits or fails the commands that were waiting only for this.
  void complete(cl_int status) noexcept;
  /// False if `timeout` passed first.
  bool sleep(std::optional<Clock::duration> timeout = std::nullopt);

 private:
  friend class Command;
  friend class Queue;

  void settle(cl_int status, Released& released) noexcept;
  void run_due_callbacks() noexcept;

  Context& context_;
  cl_command_type type_;
  FutexWord status_;
  std::atomic<bool> has_callbacks_ = false;
  bool has_sleepers_ = false;
  Edge *first_dependant_ = nullptr, *last_dependant_ = nullptr;
  std::forward_list<Callback> callbacks_;
};

class UserEvent final : public Event {
 public:
  explicit UserEvent(Context& context) : Event(context, CL_COMMAND_USER, CL_SUBMITTED), owner_(context) {}

  /// False if the status was set before.
  bool set_status(cl_int status);

 private:
  Ref<Context> owner_;
  std::atomic<bool> is_set_ = false;
};

/// An event with work for a device. Its queue holds a reference until it has finished.
class Command final : public Event {
 public:
  enum class Moment { queued, submitted, started, ended, completed };

  Command(Queue& queue, cl_command_type type);
  ~Command() override;

  [[nodiscard]] Queue& queue() const { return *queue_; }
  /// Valid once the command is complete, if its queue profiles.
  [[nodiscard]] cl_ulong time(Moment moment) const { return times_[static_cast<size_t>(moment)]; }

  /// The calling thread works towards the command where the device allows it.
  void wait() override;

  /// The device calls this, and then `end` or `fail`.
  void begin() noexcept;
  /// The command's own work has ended, and the children that it enqueued have yet to run.
  void end_own_work() noexcept { record(Moment::ended); }
  /// The work and all that it started have ended.
  void end() noexcept;
  /// As `end`, for a device that learns afterwards when the work ran.
  void end(cl_ulong started, cl_ulong ended, cl_ulong completed) noexcept;
  /// The device will run the queue's later commands after this one, and end them after it. Returns the next, if that
  /// was all that it waited for; the device then marks it as submitted.
  [[nodiscard]] Command* pipeline() noexcept;
  void mark_submitted() noexcept;
  /// Whether a callback, a command or a sleeping thread waits for its end.
  [[nodiscard]] bool is_watched() const;
  /// `cause` is static text for the user.
  void fail(const char* cause) noexcept;

  Work work;
  bool is_handed_out = false;  ///< the application has asked for its event
  /// For the device's own list, from `submit` to `begin`.
  ListLink<Command> device_link;
  std::atomic<bool> listed_by_device = false;
  /// What a waiting thread needs of its own stack to run it. The device sets it when it takes the command.
  std::atomic<uint32_t> stack_bytes = UINT32_MAX;

 private:
  friend class Event;
  friend class Queue;

  void record(Moment moment);

  void submit(bool awaited) noexcept;
  /// These need the graph's lock.
  bool joins_pipeline();
  void depend_on(Event& event, Edge& edge);
  void meet_dependency(cl_int status, Released& released);

  Ref<Queue> queue_;
  ListLink<Command> queue_link_;
  uint64_t sequence_ = 0;
  const uint64_t enqueuer_ = this_thread_number();
  std::atomic<bool> enqueuer_waits_ = false;
  uint32_t unmet_dependencies_ = 0;
  bool follows_all_earlier_ = false;  ///< one of its dependencies is to become the oldest in its queue
  bool doomed_ = false;               ///< a dependency has failed
  bool pipelined_ = false;
  InlineArray<Edge, 2> edges_;
  HostTargets host_targets_;
  std::array<cl_ulong, 5> times_{};
};

/// Commands whose last dependency has finished.
struct Event::Released {
  IntrusiveList<Command, &Command::device_link> ready, doomed;
};

inline const Command* Event::as_command() const {
  return type_ == CL_COMMAND_USER ? nullptr : static_cast<const Command*>(this);
}

}  // namespace claro::runtime
