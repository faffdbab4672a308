#pragma once

// The steps that many checks share.

#include "rules/check/facts.h"
#include "rules/device_enqueue.h"
#include "rules/event.h"

namespace claro::rules {

/// As `require`, for a rule that the rest of the check does not rely on.
void expect(AnyFacts auto& facts, Verdict&& verdict) {
  if (verdict && !facts.passes_over(*verdict)) [[unlikely]]
    throw std::move(*verdict);
}

template <Handle H>
void check_live(AnyFacts auto& facts, H handle) {
  if (!facts.is_live(handle, *kHandleType<H>)) [[unlikely]]
    throw invalid_handle(*kHandleType<H>, facts.identify(handle));
}

/// A live object that is to be used with an `owner` of that context.
template <Handle H>
void check_member(AnyFacts auto& facts, ObjectType owner, cl_context context, H handle) {
  check_live(facts, handle);
  if (cl_context own = facts.context_of(handle, *kHandleType<H>); own != context && own && context) [[unlikely]]
    require(same_context(owner, context, *kHandleType<H>, own));
}

QueueFacts check_host_queue(AnyFacts auto& facts, cl_command_queue handle) {
  check_live(facts, handle);
  const QueueFacts queue = facts.queue(handle);
  if (queue.flags & CL_QUEUE_ON_DEVICE) throw queue_not_on_host();
  return queue;
}

/// For a call that was refused, and may have waited for `events`.
void check_awaited(Facts& facts, std::span<const cl_event> events);

/// What every clEnqueue* call starts with.
QueueFacts check_command(AnyFacts auto& facts, cl_command_queue handle, cl_uint wait_count, const cl_event* wait_list) {
  const QueueFacts queue = check_host_queue(facts, handle);
  if (wait_count != 0 || wait_list) require(wait_list_consistent(wait_count, wait_list));
  for (cl_uint index = 0; index < wait_count; ++index) {
    cl_event event = wait_list[index];
    if (!facts.is_live(event, ObjectType::event)) throw wait_list_element_invalid(index, facts.identify(event));
    check_member(facts, ObjectType::queue, queue.context, event);
  }
  if (facts.refusal()) check_awaited(facts, {wait_list, wait_count});
  return queue;
}

/// A live memory object of that `kind`.
MemoryFacts check_memory(Facts& facts, cl_mem handle, ObjectType kind);
/// The same, for a command of `queue`.
MemoryFacts check_memory(Facts& facts, const QueueFacts& queue, cl_mem handle, ObjectType kind);

/// A live device among the `listed` ones of an `owner`.
void check_listed(Facts& facts, cl_device_id device, std::span<const cl_device_id> listed, ObjectType owner);

/// For a call that a driver refuses if none of `devices` has the feature, as `query` says; 0 if no query does.
void check_feature(Facts& facts, std::span<const cl_device_id> devices, Optional feature, cl_device_info query = 0);
/// The same for the devices of a context, which it checks too.
void check_feature(Facts& facts, cl_context context, Optional feature, cl_device_info query = 0);

/// The end of a clGet*Info call's check. `subject` is what comes before `name` in the call.
void check_answer(Facts& facts, cl_uint name, size_t room, const void* value, auto query, auto... subject) {
  if (!facts.refusal()) return;
  if (size_t needed = 0; value && query(subject..., name, 0, nullptr, &needed) == CL_SUCCESS)
    require(query_fits(name, needed, room));
  else if (facts.refusal() == CL_INVALID_VALUE)
    throw unknown_query(name);
}

struct KnownAnswer {
  cl_uint name;
  size_t least_bytes;
};
/// The same for a query that is fetched by name, and so cannot be asked again.
void check_answer_among(Facts& facts, cl_uint name, size_t room, const void* value,
                        std::initializer_list<KnownAnswer> answers);

std::vector<cl_device_id> devices_of(Facts& facts, cl_context context);
std::vector<cl_device_id> devices_of(Facts& facts, cl_program program);
std::string name_of(Facts& facts, cl_device_id device);
cl_program program_of(Facts& facts, cl_kernel kernel);

template <class T>
std::optional<T> ask_device(Facts& facts, cl_device_id device, cl_device_info name) {
  return ask<T>(facts.api().clGetDeviceInfo, device, name);
}

/// The largest answer of the context's devices.
template <class T>
std::optional<T> most(Facts& facts, cl_context context, cl_device_info name) {
  std::optional<T> largest;
  for (cl_device_id device : devices_of(facts, context))
    largest = std::max(largest, ask_device<T>(facts, device, name));
  return largest;
}

/// The names and values of a list that ends with 0.
template <class Property>
std::span<const Property> property_list(const Property* list) {
  size_t length = 0;
  while (list && list[length] != 0) length += 2;
  return {list, length};
}

}  // namespace claro::rules
