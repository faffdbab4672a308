// Events, and calls that wait for them.

#include "layer/explain/inquiry.h"
#include "rules/event.h"

namespace claro::layer {
namespace {

bool is_user_event(cl_event event) {
  return ask<cl_command_type>(vendor.clGetEventInfo, event, CL_EVENT_COMMAND_TYPE) == cl_command_type{CL_COMMAND_USER};
}

cl_int status_of(cl_event event) {
  return ask<cl_int>(vendor.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS).value_or(CL_COMPLETE);
}

void set_status(Inquiry& call) {
  auto* event = call.handle<cl_event>();
  call.check(rules::user_status_valid(is_user_event(event), call.get<cl_int>("execution_status")));
  if (status_of(event) <= CL_COMPLETE) call.presume(rules::user_status_repeated());
}

void set_callback(Inquiry& call) {
  call.require_pointer("pfn_notify");
  call.check(rules::callback_status_valid(call.get<cl_int>("command_exec_callback_type")));
}

void ask_times(Inquiry& call) {
  if (call.status != CL_PROFILING_INFO_NOT_AVAILABLE) return;
  auto* event = call.handle<cl_event>();
  auto* queue = ask<cl_command_queue>(vendor.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value_or(nullptr);
  // The event need not keep its queue alive.
  const auto flags = queue && !identify(queue).released
                         ? ask<cl_bitfield>(vendor.clGetCommandQueueInfo, queue, CL_QUEUE_PROPERTIES)
                         : std::nullopt;
  call.check(
      rules::profiling_available(is_user_event(event), flags.value_or(CL_QUEUE_PROFILING_ENABLE), status_of(event)));
}

constexpr Examiner kExaminers[] = {
    {"clSetUserEventStatus", set_status},
    {"clSetEventCallback", set_callback},
    {"clGetEventProfilingInfo", ask_times},
};

}  // namespace

void examine_event_call(Inquiry& call) {
  examine_with(kExaminers, call);
  const auto awaited = call.handles<cl_event>();
  for (size_t index = 0; index < awaited.size(); ++index)
    call.check(rules::event_succeeded({status_of(awaited[index]), is_user_event(awaited[index])}, index));
}

}  // namespace claro::layer
