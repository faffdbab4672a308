#pragma once

// What every clEnqueue* call does around its own checks.

#include "api/guard.h"
#include "rules/memory.h"
#include "runtime/queue.h"

namespace claro::api {

/// Only kernels can use a device queue.
runtime::Queue& unwrap_host_queue(cl_command_queue handle);

/// The three parameters that end an enqueue call.
struct Events {
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* result;
};

/// A command that is being put together. Nothing happens unless `submit` is called.
class NewCommand {
 public:
  /// Checks the queue and the wait list.
  NewCommand(cl_command_queue queue, cl_command_type type, const Events& events);

  [[nodiscard]] runtime::Queue& queue() const { return command_->queue(); }
  [[nodiscard]] runtime::Work& work() const { return command_->work; }

  /// Unwraps an object that must belong to the queue's context.
  template <class T>
  [[nodiscard]] T& use(typename T::ApiHandle handle) const {
    T& object = unwrap<T>(handle);
    require(rules::same_context(rules::ObjectType::queue, queue().context().handle(), type_of(T::kKind),
                                object.context().handle()));
    return object;
  }

  void submit(bool blocking = false) const;

 private:
  Events events_;
  runtime::Ref<runtime::Command> command_;
};

/// Throws if the device has failed one of the queue's commands, and the application has not yet been told.
void require_no_fault(runtime::Queue& queue);
/// Throws if `event`, which has finished, has failed. `index` is as for rules::event_succeeded.
void require_success(runtime::Event& event, std::optional<size_t> index);

inline rules::BufferFacts facts_of_storage(const runtime::Buffer& memory) {
  return {memory.flags(), memory.size(), memory.handle(), memory.root().handle(), memory.origin()};
}

/// Refuses a pipe, whose bytes are not the host's to see, and an image, which has calls of its own.
inline rules::BufferFacts facts_of(const runtime::Buffer& buffer) {
  if (buffer.image) throw rules::invalid_handle(rules::ObjectType::memory, {buffer.handle(), rules::ObjectType::image});
  if (buffer.pipe) throw rules::invalid_handle(rules::ObjectType::memory, {buffer.handle(), rules::ObjectType::pipe});
  return facts_of_storage(buffer);
}

}  // namespace claro::api
