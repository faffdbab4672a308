#include "rules/event.h"

#include "api/enqueue.h"
#include "api/entry.h"
#include "api/query.h"

namespace claro::api {
namespace {

using runtime::Command;
using runtime::Event;

runtime::Queue* queue_of(const Event& event) {
  const Command* command = event.as_command();
  return command ? &command->queue() : nullptr;
}

/// An application that polls is waiting, though it may never have flushed.
cl_int poll(const Event& event) {
  const cl_int status = event.status();
  if (const runtime::Queue* queue = queue_of(event); queue && status > CL_RUNNING) queue->device().flush();
  return status;
}

constexpr QueryRow<Event> kEventQueries[] = {
    CLARO_ROW(CL_EVENT_COMMAND_EXECUTION_STATUS, cl_int, poll(self)),
    CLARO_ROW(CL_EVENT_COMMAND_QUEUE, cl_command_queue, queue_of(self)),
    CLARO_ROW(CL_EVENT_CONTEXT, cl_context, self.context().handle()),
    CLARO_ROW(CL_EVENT_COMMAND_TYPE, cl_command_type, self.type()),
    CLARO_ROW(CL_EVENT_REFERENCE_COUNT, cl_uint, self.api_references()),
};

cl_ulong time_of(const Event& event, Command::Moment moment) {
  const runtime::Queue* queue = queue_of(event);
  rules::require(rules::profiling_available(!queue, queue ? queue->flags() : 0, event.status()));
  return event.as_command()->time(moment);
}

constexpr QueryRow<Event> kProfilingQueries[] = {
    CLARO_ROW(CL_PROFILING_COMMAND_QUEUED, cl_ulong, time_of(self, Command::Moment::queued)),
    CLARO_ROW(CL_PROFILING_COMMAND_SUBMIT, cl_ulong, time_of(self, Command::Moment::submitted)),
    CLARO_ROW(CL_PROFILING_COMMAND_START, cl_ulong, time_of(self, Command::Moment::started)),
    CLARO_ROW(CL_PROFILING_COMMAND_END, cl_ulong, time_of(self, Command::Moment::ended)),
    CLARO_ROW(CL_PROFILING_COMMAND_COMPLETE, cl_ulong, time_of(self, Command::Moment::completed)),
};

void wait_for_events(cl_uint count, const cl_event* list) {
  // They are held, since a callback may release one while another is waited for.
  InlineArray<runtime::Ref<Event>, 8> events;
  events.allocate(count);
  for (cl_uint index = 0; index < count; ++index) events[index] = runtime::Ref(unwrap<Event>(list[index]));
  for (const auto& event : events) event->wait();
  for (cl_uint index = 0; index < count; ++index) require_success(*events[index], index);
}

cl_event create_user_event(cl_context context) {
  return hand_out(runtime::make<runtime::UserEvent>(unwrap<runtime::Context>(context)));
}

void set_user_event_status(cl_event handle, cl_int status) {
  auto& event = static_cast<runtime::UserEvent&>(unwrap<Event>(handle));
  if (!event.set_status(status)) throw rules::user_status_repeated();
}

void set_event_callback(cl_event handle, cl_int status, void (*notify)(cl_event, cl_int, void*), void* user_data) {
  unwrap<Event>(handle).add_callback({status, notify, user_data});
}

void get_event_info(cl_event event, cl_event_info id, size_t size, void* value, size_t* size_out) {
  answer(kEventQueries, unwrap<Event>(event), id, {size, value, size_out});
}

void get_profiling_info(cl_event event, cl_profiling_info id, size_t size, void* value, size_t* size_out) {
  answer(kProfilingQueries, unwrap<Event>(event), id, {size, value, size_out});
}

}  // namespace

void add_event_calls(rules::Dispatch& table) {
  serve<call::clWaitForEvents, wait_for_events>(table);
  serve<call::clCreateUserEvent, create_user_event>(table);
  serve<call::clSetUserEventStatus, set_user_event_status>(table);
  serve<call::clSetEventCallback, set_event_callback>(table);
  serve<call::clRetainEvent, retain<Event>>(table);
  serve<call::clReleaseEvent, release<Event>>(table);
  serve<call::clGetEventInfo, get_event_info>(table);
  serve<call::clGetEventProfilingInfo, get_profiling_info>(table);
}

}  // namespace claro::api
