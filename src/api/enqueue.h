#pragma once

// What every clEnqueue* call does around its own work.

#include "api/handles.h"
#include "runtime/queue.h"

namespace claro::api {

/// The three parameters that end an enqueue call.
struct Events {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* result;
};

/// A command that is being put together. Nothing happens unless `submit` is called.
class NewCommand {
 public:
  NewCommand(cl_command_queue queue, cl_command_type type, const Events& events)
      : events_(events), command_(runtime::make<runtime::Command>(unwrap<runtime::Queue>(queue), type)) {}

  [[nodiscard]] runtime::Queue& queue() const { return command_->queue(); }
  [[nodiscard]] runtime::Work& work() const { return command_->work; }

  void submit(bool blocking = false) const;

 private:
  Events events_;
  runtime::Ref<runtime::Command> command_;
};

template <cl_command_type Type, auto Describe>
struct Enqueue;

/// Carries out a clEnqueue* call that never blocks. `Describe` makes its work of the parameters after the queue.
template <cl_command_type Type, class... Own, runtime::Work (*Describe)(Own...)>
struct Enqueue<Type, Describe> {
  static void run(cl_command_queue queue, Own... values, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
    const NewCommand command(queue, Type, {wait_count, wait_list, event});
    command.work() = Describe(values...);
    command.submit();
  }
};

/// Throws if the device has failed one of the queue's commands, and the application has not yet been told.
void require_no_fault(runtime::Queue& queue);
/// Throws if `event`, which has finished, has failed. `index` is as for rules::event_succeeded.
void require_success(runtime::Event& event, std::optional<size_t> index);

}  // namespace claro::api
