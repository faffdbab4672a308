#include "rules/check/common.h"

#include <functional>

namespace claro::rules {

void check_awaited(Facts& facts, std::span<const cl_event> events) {
  const auto query = facts.api().clGetEventInfo;
  for (size_t index = 0; index < events.size(); ++index) {
    const cl_int status = ask<cl_int>(query, events[index], CL_EVENT_COMMAND_EXECUTION_STATUS).value_or(CL_COMPLETE);
    const auto type = ask<cl_command_type>(query, events[index], CL_EVENT_COMMAND_TYPE);
    expect(facts, event_succeeded({status, type == cl_command_type{CL_COMMAND_USER}}, index));
  }
  if (facts.refusal() == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    require(event_succeeded({CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}, std::nullopt));
}

MemoryFacts check_memory(Facts& facts, cl_mem handle, ObjectType kind) {
  if (!facts.is_live(handle, ObjectType::memory)) throw invalid_handle(kind, facts.identify(handle));
  const MemoryFacts memory = facts.memory(handle);
  if (memory.kind != kind) throw invalid_handle(kind, {handle, memory.kind});
  return memory;
}

MemoryFacts check_memory(Facts& facts, const QueueFacts& queue, cl_mem handle, ObjectType kind) {
  const MemoryFacts memory = check_memory(facts, handle, kind);
  if (memory.context != queue.context) check_member(facts, ObjectType::queue, queue.context, handle);
  return memory;
}

void check_listed(Facts& facts, cl_device_id device, std::span<const cl_device_id> listed, ObjectType owner) {
  check_live(facts, device);
  if (!listed.empty() && std::ranges::count(listed, device) == 0)
    expect(facts, device_not_listed(name_of(facts, device), owner));
}

void check_feature(Facts& facts, std::span<const cl_device_id> devices, Optional feature, cl_device_info query) {
  if (facts.refusal() != CL_INVALID_OPERATION) return;
  const auto has_it = [&](cl_device_id device) {
    return std::ranges::any_of(ask_list<char>(facts.api().clGetDeviceInfo, device, query), std::identity());
  };
  if (query == 0 || std::ranges::none_of(devices, has_it)) throw feature_absent(feature);
}

void check_feature(Facts& facts, cl_context context, Optional feature, cl_device_info query) {
  check_live(facts, context);
  if (facts.refusal()) check_feature(facts, devices_of(facts, context), feature, query);
}

void check_answer_among(Facts& facts, cl_uint name, size_t room, const void* value,
                        std::initializer_list<KnownAnswer> answers) {
  if (facts.refusal() != CL_INVALID_VALUE) return;
  const auto* known = std::ranges::find(answers, name, &KnownAnswer::name);
  if (known == answers.end()) throw unknown_query(name);
  if (value) require(query_fits(name, known->least_bytes, room));
}

std::vector<cl_device_id> devices_of(Facts& facts, cl_context context) {
  if (!context) return {};
  return ask_list<cl_device_id>(facts.api().clGetContextInfo, context, CL_CONTEXT_DEVICES);
}

std::vector<cl_device_id> devices_of(Facts& facts, cl_program program) {
  if (!program) return {};
  return ask_list<cl_device_id>(facts.api().clGetProgramInfo, program, CL_PROGRAM_DEVICES);
}

std::string name_of(Facts& facts, cl_device_id device) {
  return ask_text(facts.api().clGetDeviceInfo, device, CL_DEVICE_NAME);
}

cl_program program_of(Facts& facts, cl_kernel kernel) {
  return ask<cl_program>(facts.api().clGetKernelInfo, kernel, CL_KERNEL_PROGRAM).value_or(nullptr);
}

}  // namespace claro::rules
