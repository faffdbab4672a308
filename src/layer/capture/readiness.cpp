#include "layer/capture/readiness.h"

#include <chrono>
#include <thread>

#include "layer/explain/vendor.h"

namespace claro::layer::capturing {
namespace {

using namespace std::chrono_literals;
using Callback = void(CL_CALLBACK*)(cl_event, cl_int, void*);

Dispatch below;
constinit std::atomic<int64_t> unset_user_events = 0;
constinit thread_local bool is_in_callback = false;

/// Shrinks each time that it runs out, so that a program which gates all its launches is not held up for long.
constinit std::atomic<std::chrono::microseconds> patience{2s};

cl_event create_user_event(cl_context context, cl_int* status) {
  cl_event event = below.clCreateUserEvent(context, status);
  if (event) ++unset_user_events;
  return event;
}

cl_int set_user_event(cl_event event, cl_int state) {
  const cl_int status = below.clSetUserEventStatus(event, state);
  if (status == CL_SUCCESS) --unset_user_events;
  return status;
}

struct ProgramsCallback {
  Callback function;
  void* user_data;
};

void CL_CALLBACK call_back(cl_event event, cl_int state, void* owned) {
  const std::unique_ptr<ProgramsCallback> callback(static_cast<ProgramsCallback*>(owned));
  const bool was_in_callback = std::exchange(is_in_callback, true);
  callback->function(event, state, callback->user_data);
  is_in_callback = was_in_callback;
}

cl_int set_callback(cl_event event, cl_int state, Callback function, void* user_data) {
  auto* owned = function ? new (std::nothrow) ProgramsCallback{function, user_data} : nullptr;
  if (!owned) return below.clSetEventCallback(event, state, function, user_data);
  const cl_int status = below.clSetEventCallback(event, state, call_back, owned);
  if (status != CL_SUCCESS) delete owned;
  return status;
}

bool is_pending(cl_event event) {
  return ask<cl_int>(vendor.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS).value_or(CL_COMPLETE) >
         CL_COMPLETE;
}

}  // namespace

void follow_user_events_and_callbacks(Dispatch& table) {
  below = table;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event;
  table.clSetEventCallback = set_callback;
}

void await_turn(const LaunchCall& call) {
  if (is_in_callback) throw std::runtime_error("it is enqueued from a callback, which must not wait");
  for (cl_event event : std::span(call.wait_list, call.wait_count))
    if (auto* queue = ask<cl_command_queue>(vendor.clGetEventInfo, event, CL_EVENT_COMMAND_QUEUE).value_or(nullptr))
      vendor.clFlush(queue);
  cl_event marker = nullptr;
  rules::require_success("clEnqueueMarkerWithWaitList",
                         vendor.clEnqueueMarkerWithWaitList(call.queue, call.wait_count, call.wait_list, &marker));
  const capture::Held<cl_event> held(marker, vendor.clReleaseEvent);
  vendor.clFlush(call.queue);
  const auto deadline = std::chrono::steady_clock::now() + patience.load();
  for (; unset_user_events > 0 && is_pending(marker); std::this_thread::sleep_for(50us)) {
    if (std::chrono::steady_clock::now() < deadline) continue;
    patience = std::max<std::chrono::microseconds>(patience.load() / 4, 5ms);
    throw std::runtime_error("it may wait for a user event that is not set yet");
  }
  rules::require_success("clWaitForEvents", vendor.clWaitForEvents(1, &marker));
}

}  // namespace claro::layer::capturing
