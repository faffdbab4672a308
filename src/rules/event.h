#pragma once

// Rules for events and wait lists.

#include "rules/calls.h"

namespace claro::rules {

inline constexpr const char* kFindTheFault =
    "call clFinish after each launch to find a kernel that faults, and check its indices";

Verdict wait_list_consistent(cl_uint count, const void* events);
Failure wait_list_element_invalid(size_t index, const HandleFacts& handle);

struct FinishedEventFacts {
  cl_int status;
  bool is_user_event;
  std::string_view cause;  ///< of a failure, if the driver tells
};
/// For an event that a call has waited for; `index` is its place in the call's list, if it was in one.
Verdict event_succeeded(const FinishedEventFacts& event, std::optional<size_t> index);
/// For a command that failed in the device, when the application had no event to learn that from.
Failure earlier_command_failed(std::string_view cause);
/// The same from a driver that does not say why.
Failure some_command_failed();

Verdict user_status_valid(bool is_user_event, cl_int status);
Failure user_status_repeated();
Verdict callback_status_valid(cl_int status);
Verdict profiling_available(bool is_user_event, cl_command_queue_properties queue_flags, cl_int status);

}  // namespace claro::rules
