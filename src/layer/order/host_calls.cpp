#include "layer/order/host_calls.h"

#include <algorithm>
#include <cstring>

#include "layer/explain/objects.h"
#include "layer/order/effects.h"
#include "layer/order/submission.h"
#include "layer/order/tracker.h"

namespace claro::layer {
namespace {

/// Then the program can tell when an object ends, so no event of the stage's may put that off.
constinit std::atomic<bool> has_destructor_callbacks = false;

template <class Which>
Origin here() {
  return {&Which::kInfo, CallSite::here()};
}

CommandRef command_of(cl_event event) {
  CommandRef found;
  track([&](Tracker& tracker, Outbox&) { found = tracker.graph.command_of(event); });
  return found;
}

std::vector<CommandRef> ends_of(cl_command_queue handle) {
  std::vector<CommandRef> ends;
  track([&](Tracker& tracker, Outbox&) {
    if (const Queue* queue = tracker.graph.find_queue(handle)) ends = queue->ends();
  });
  return ends;
}

cl_int wait_for(const Origin& call, std::vector<CommandRef> commands, bool are_all_known, const auto& wait) {
  const Waiting waiting(call, std::move(commands));
  const cl_int status = wait();
  if (status != CL_SUCCESS && status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) return status;
  track([&](Tracker& tracker, Outbox& outbox) {
    for (const CommandRef& command : waiting.awaited()) tracker.graph.learn_ended(command, outbox);
    if (!are_all_known) tracker.graph.learn_all_ended();
    tracker.catch_up(outbox);
  });
  return status;
}

cl_int finish(cl_command_queue queue) {
  return wait_for(here<call::clFinish>(), ends_of(queue), true, [&] { return driver.clFinish(queue); });
}

cl_int wait_for_events(cl_uint count, const cl_event* events) {
  std::vector<CommandRef> commands;
  track([&](Tracker& tracker, Outbox&) {
    for (cl_event event : std::span(events, events ? count : 0))
      if (CommandRef command = tracker.graph.command_of(event)) commands.push_back(std::move(command));
  });
  const bool are_all_known = commands.size() == count;
  return wait_for(here<call::clWaitForEvents>(), std::move(commands), are_all_known,
                  [&] { return driver.clWaitForEvents(count, events); });
}

cl_int get_event_info(cl_event event, cl_event_info name, size_t room, void* out, size_t* size_out) {
  const cl_int status = driver.clGetEventInfo(event, name, room, out, size_out);
  if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !out || OwnCalls::active()) return status;
  cl_int progress = CL_QUEUED;
  std::memcpy(&progress, out, sizeof progress);
  const CommandRef command = command_of(event);
  if (!command && progress <= CL_COMPLETE) note_unknown_wait();
  if (command && progress <= CL_RUNNING) note_status(command, progress);
  if (command && progress > CL_COMPLETE) note_poll(here<call::clGetEventInfo>(), command);
  return status;
}

/// The times are only given of a command that is complete.
cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t room, void* out, size_t* size_out) {
  const cl_int status = driver.clGetEventProfilingInfo(event, name, room, out, size_out);
  if (status != CL_SUCCESS || OwnCalls::active()) return status;
  // NVIDIA's driver answers for any command, though.
  std::optional<cl_int> progress;
  on_the_side([&] { progress = ask<cl_int>(driver.clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); });
  if (const CommandRef command = progress == CL_COMPLETE ? command_of(event) : nullptr) note_status(command, *progress);
  return status;
}

cl_event create_user_event(cl_context context, cl_int* status) {
  cl_event event = driver.clCreateUserEvent(context, status);
  const Origin origin = here<call::clCreateUserEvent>();
  if (event)
    track([&](Tracker& tracker, Outbox&) {
      tracker.graph.add_event(event, std::make_shared<Command>(origin, Command::Role::user_event));
    });
  return event;
}

cl_int set_user_event_status(cl_event event, cl_int status) {
  if (status <= CL_COMPLETE)  // first, since the commands may run at once
    track([&](Tracker& tracker, Outbox& outbox) {
      if (const CommandRef command = tracker.graph.command_of(event))
        tracker.graph.set_user_event(command, status != CL_COMPLETE, outbox);
    });
  return driver.clSetUserEventStatus(event, status);
}

cl_int retain_event(cl_event event) {
  const cl_int status = driver.clRetainEvent(event);
  if (status == CL_SUCCESS) track([&](Tracker& tracker, Outbox&) { tracker.graph.retain_event(event); });
  return status;
}

cl_int release_event(cl_event event) {
  bool is_taken_over = false;
  track([&](Tracker& tracker, Outbox& outbox) { is_taken_over = tracker.graph.release_event(event, outbox); });
  return is_taken_over ? CL_SUCCESS : driver.clReleaseEvent(event);
}

/// Has the driver call `learn` with the callback's arguments before the program's own `callback`.
template <class... Arguments>
cl_int with_callback(void (*callback)(Arguments...), void* data, auto learn, const auto& set) {
  struct Chained {
    void (*callback)(Arguments...);
    void* data;
    decltype(learn) first;
  };
  constexpr size_t kData = sizeof...(Arguments) - 1;
  if (!callback) return set(callback, data);
  auto* chained = new (std::nothrow) Chained{callback, data, std::move(learn)};
  if (!chained) return CL_OUT_OF_HOST_MEMORY;
  const cl_int status = set(
      +[](Arguments... values) {
        std::tuple given(values...);
        const std::unique_ptr<Chained> own(static_cast<Chained*>(std::get<kData>(given)));
        std::get<kData>(given) = own->data;
        note_callback_thread();
        own->first(values...);
        std::apply(own->callback, given);
      },
      static_cast<void*>(chained));
  if (status != CL_SUCCESS) delete chained;
  return status;
}

cl_int set_event_callback(cl_event event, cl_int when, void (*callback)(cl_event, cl_int, void*), void* data) {
  const auto learn = [command = command_of(event)](cl_event, cl_int status, void*) {
    command ? note_status(command, status) : note_unknown_wait();
  };
  return with_callback(callback, data, learn,
                       [&](auto... own) { return driver.clSetEventCallback(event, when, own...); });
}

/// An object ends after all its commands.
template <auto Slot, class Handle>
cl_int set_destructor_callback(Handle object, void (*callback)(Handle, void*), void* data) {
  has_destructor_callbacks = true;
  return with_callback(
      callback, data, [](Handle, void*) { note_unknown_wait(); },
      [&](auto... own) { return (driver.*Slot)(object, own...); });
}

/// The explainer has counted the release already.
bool is_last_release(const void* handle) {
  const Object* object = objects::find(handle);
  return !object || object->released();
}

template <auto Slot, class Handle>
cl_int release(Handle object) {
  constexpr size_t kMostPolled = 64;
  if (!is_last_release(object)) return (driver.*Slot)(object);
  if constexpr (std::is_same_v<Handle, cl_mem>) track([&](Tracker& tracker, Outbox&) { tracker.closed.drop(object); });
  poll_commands(nullptr, kMostPolled);
  if (has_destructor_callbacks) drop_events(nullptr);
  return (driver.*Slot)(object);
}

/// On some drivers it waits, but a program cannot count on that.
cl_int release_queue(cl_command_queue queue) {
  if (!is_last_release(queue)) return driver.clReleaseCommandQueue(queue);
  poll_commands(queue, SIZE_MAX);
  const Waiting waiting(here<call::clReleaseCommandQueue>(), ends_of(queue));
  drop_events(queue);
  return driver.clReleaseCommandQueue(queue);
}

cl_int set_queue_property(cl_command_queue queue, cl_command_queue_properties properties, cl_bool enable,
                          cl_command_queue_properties* old) {
  const cl_int status = driver.clSetCommandQueueProperty(queue, properties, enable, old);
  if (status == CL_SUCCESS) note_queue(queue, false);
  return status;
}

void* allocate_svm(cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
  void* start = driver.clSVMAlloc(context, flags, bytes, alignment);
  if (start) on_the_side([&] { storage::note_allocation(start, bytes, (flags & CL_MEM_SVM_ATOMICS) != 0); });
  return start;
}

void free_svm(cl_context context, void* start) {
  note_free(call::clSVMFree::kInfo, start, false);
  driver.clSVMFree(context, start);
}

cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void* value) {
  if (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM || name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)
    note_indirect_reach();
  track([](Tracker& tracker, Outbox&) { tracker.may_await_host = true; });
  return driver.clSetKernelExecInfo(kernel, name, bytes, value);
}

cl_int get_program_info(cl_program program, cl_program_info name, size_t room, void* out, size_t* size_out) {
  const cl_int status = driver.clGetProgramInfo(program, name, room, out, size_out);
  if (status == CL_SUCCESS && name == CL_PROGRAM_BINARIES && out && checks_memory && !OwnCalls::active())
    on_the_side([&] { note_binaries_taken(program, static_cast<const unsigned char* const*>(out)); });
  return status;
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* lengths,
                              const unsigned char** binaries, cl_int* statuses, cl_int* status) {
  cl_program program = driver.clCreateProgramWithBinary(context, count, devices, lengths, binaries, statuses, status);
  if (program && count != 0) on_the_side([&] { note_binary_loaded(program, binaries[0], lengths[0]); });
  return program;
}

}  // namespace

void add_host_calls(Dispatch& table) {
  table.clFinish = finish;
  table.clWaitForEvents = wait_for_events;
  table.clGetEventInfo = get_event_info;
  table.clGetEventProfilingInfo = get_profiling_info;
  table.clCreateUserEvent = create_user_event;
  table.clSetUserEventStatus = set_user_event_status;
  table.clRetainEvent = retain_event;
  table.clReleaseEvent = release_event;
  table.clSetEventCallback = set_event_callback;
  table.clSetMemObjectDestructorCallback = set_destructor_callback<&Dispatch::clSetMemObjectDestructorCallback>;
  table.clSetContextDestructorCallback = set_destructor_callback<&Dispatch::clSetContextDestructorCallback>;
  table.clSetProgramReleaseCallback = set_destructor_callback<&Dispatch::clSetProgramReleaseCallback>;
  table.clReleaseMemObject = release<&Dispatch::clReleaseMemObject>;
  table.clReleaseContext = release<&Dispatch::clReleaseContext>;
  table.clReleaseProgram = release<&Dispatch::clReleaseProgram>;
  table.clReleaseCommandQueue = release_queue;
  table.clSetCommandQueueProperty = set_queue_property;
  table.clGetProgramInfo = get_program_info;
  table.clCreateProgramWithBinary = create_with_binary;
  table.clSVMAlloc = allocate_svm;
  table.clSVMFree = free_svm;
  table.clSetKernelExecInfo = set_execution_info;
}

}  // namespace claro::layer
