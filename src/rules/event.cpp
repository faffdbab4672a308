#include "rules/event.h"

#include "support/text.h"

namespace claro::rules {

Verdict wait_list_consistent(cl_uint count, const void* events) {
  Verdict mismatch = list_consistent({"num_events_in_wait_list", count, "event_wait_list", events});
  if (!mismatch) return std::nullopt;
  return Failure{"wait-list-invalid", std::move(mismatch->what), std::move(mismatch->fix)};
}

Failure wait_list_element_invalid(size_t index, const HandleFacts& handle) {
  return {"wait-list-invalid", cat("event_wait_list[", index, "] ", describe(handle)),
          "list only events of calls that succeeded, and release them only afterwards"};
}

Verdict event_succeeded(const FinishedEventFacts& event, std::optional<size_t> index) {
  if (event.status >= CL_COMPLETE) return std::nullopt;
  const std::string subject = index ? cat("event_list[", *index, "]") : "the command";
  if (event.is_user_event)
    return Failure{"wait-event-failed", cat(subject, " is a user event whose status was set to ", event.status),
                   "set it to CL_COMPLETE if the commands that wait for it should run"};
  const bool inherited = event.status == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  return Failure{
      "wait-event-failed",
      cat(subject,
          inherited ? " did not run, because an event or command before it failed"
                    : cat(" failed with ", code_name(event.status)),
          event.cause.empty() ? "" : ": ", event.cause),
      "find the first event whose CL_EVENT_COMMAND_EXECUTION_STATUS is negative, and enqueue again from there"};
}

Failure earlier_command_failed(std::string_view cause) {
  return device_failed(cat("an earlier command of this queue failed: ", cause));
}

Failure some_command_failed() {
  return {"device-failed", "the device could not complete one of this queue's commands", kFindTheFault};
}

Verdict user_status_valid(bool is_user_event, cl_int status) {
  if (!is_user_event)
    return Failure{"event-not-user", "the event belongs to a command", "pass an event from clCreateUserEvent"};
  if (status <= CL_COMPLETE) return std::nullopt;
  return Failure{"event-status-invalid", cat("execution_status is ", status), "pass CL_COMPLETE or a negative number"};
}

Failure user_status_repeated() {
  return {"event-status-repeated", "the user event's status has been set before",
          "create a new user event for each use"};
}

Verdict callback_status_valid(cl_int status) {
  if (status == CL_SUBMITTED || status == CL_RUNNING || status == CL_COMPLETE) return std::nullopt;
  return Failure{"event-status-invalid", cat("command_exec_callback_type is ", status),
                 "pass CL_SUBMITTED, CL_RUNNING or CL_COMPLETE"};
}

Verdict profiling_available(bool is_user_event, cl_command_queue_properties queue_flags, cl_int status) {
  if (is_user_event) return Failure{"profiling-unavailable", "a user event has no times", "ask a command's event"};
  if (!(queue_flags & CL_QUEUE_PROFILING_ENABLE))
    return Failure{"profiling-unavailable", "the event's queue does not profile",
                   "create the queue with CL_QUEUE_PROFILING_ENABLE"};
  if (status == CL_COMPLETE) return std::nullopt;
  return Failure{"profiling-unavailable",
                 status < 0 ? cat("the command failed with ", code_name(status)) : "the command has not completed yet",
                 "call clWaitForEvents first, and check its status"};
}

}  // namespace claro::rules
