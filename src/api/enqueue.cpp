#include "api/enqueue.h"

#include "api/shared_pointers.h"
#include "rules/event.h"

namespace claro::api {

using runtime::Event;

void NewCommand::submit(bool blocking) const {
  command_->is_handed_out = events_.result;
  locate_shared_memory(work(), queue(), Runs::now);
  queue().enqueue(*command_, {events_.wait_list, events_.wait_count}, blocking);
  if (blocking) {
    command_->wait();
    require_success(*command_, std::nullopt);
    require_no_fault(queue());
  }
  if (events_.result) *events_.result = hand_out(command_);
}

void require_no_fault(runtime::Queue& queue) {
  if (const char* cause = queue.take_fault()) throw rules::earlier_command_failed(cause);
}

void require_success(Event& event, std::optional<size_t> index) {
  if (event.status() == CL_COMPLETE) return;
  const runtime::Command* command = event.as_command();
  const char* cause = command ? command->queue().take_fault() : nullptr;
  rules::require(rules::event_succeeded({event.status(), !command, cause ? cause : ""}, index));
}

}  // namespace claro::api
