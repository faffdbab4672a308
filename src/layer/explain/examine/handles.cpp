// The handles of any call, and its lists of them.

#include "layer/explain/inquiry.h"
#include "rules/event.h"
#include "support/text.h"

namespace claro::layer {
namespace {

struct PassedHandle {
  const void* address;
  ObjectType type;
  std::string_view parameter;
  std::optional<size_t> index;  ///< in a list
};

std::vector<PassedHandle> handles_of(Inquiry& call) {
  std::vector<PassedHandle> passed;
  for (size_t at = 0; at < call.arguments.size(); ++at) {
    const Argument& argument = call.arguments[at];
    const std::string_view name = call.name_of(at);
    if (argument.shape == Argument::Shape::handle) passed.push_back({argument.as<const void*>(), argument.type, name});
    if (argument.shape != Argument::Shape::handle_list) continue;

    const rules::ListFacts list = call.list(call.name_of(at - 1), name);
    const bool required = name == "devices" || name == "event_list" || name == "input_programs" ||
                          call.info.name == "clEnqueueMigrateMemObjects" ||
                          call.info.name.starts_with("clCreateProgram");
    if (name == "event_wait_list")
      call.check(rules::wait_list_consistent(list.count, list.elements));
    else
      call.check(required ? rules::list_given(list) : rules::list_consistent(list));
    for (size_t index = 0; list.elements && index < list.count; ++index)
      passed.push_back({argument.as<const void* const*>()[index], argument.type, name, index});
  }
  return passed;
}

bool may_be_null(const Inquiry& call, const PassedHandle& handle) {
  if (handle.type == ObjectType::platform) return call.status != CL_INVALID_PLATFORM;
  return handle.type == ObjectType::device && call.info.name.starts_with("clGetKernel");
}

ObjectType kind_wanted(const PassedHandle& handle) {
  if (handle.parameter.ends_with("image")) return ObjectType::image;
  return handle.parameter == "pipe" ? ObjectType::pipe : handle.type;
}

rules::Failure invalid(const PassedHandle& handle, const rules::HandleFacts& facts) {
  if (handle.parameter == "event_wait_list") return rules::wait_list_element_invalid(*handle.index, facts);
  rules::Failure failure = rules::invalid_handle(kind_wanted(handle), facts);
  if (handle.index)
    failure.what = cat(handle.parameter, "[", *handle.index, "]: ", failure.what);
  else if (handle.type == ObjectType::memory)
    failure.what = cat(handle.parameter, ": ", failure.what);
  return failure;
}

/// A failed call returns NULL, or leaves an output as it was, which may be anything.
FindingId origin_of(const PassedHandle& handle, const rules::HandleFacts& facts) {
  const bool is_output =
      handle.type == ObjectType::platform || handle.type == ObjectType::device || handle.type == ObjectType::event;
  return !handle.address || (is_output && !facts.type) ? objects::failed_creation(handle.type).load() : kNoFinding;
}

bool examine(Inquiry& call, const PassedHandle& handle) {
  if (!handle.address && may_be_null(call, handle)) return true;
  const rules::HandleFacts facts = identify(handle.address);
  if (facts.type == handle.type && !facts.released) return true;

  const Object* object = objects::find(handle.address);
  const bool may_be_valid = handle.address && (facts.released ? !object->release_is_final() : !facts.type);
  Explanation explanation{invalid(handle, facts), origin_of(handle, facts)};
  if (may_be_valid) {
    call.presume(std::move(explanation));
  } else {
    if (facts.released && facts.type == handle.type) explanation.kind = Kind::use_after_release;
    call.note(std::move(explanation));
  }
  return false;
}

void examine_live(Inquiry& call, std::span<const PassedHandle> passed) {
  const PassedHandle* first = nullptr;
  cl_context first_context = nullptr;
  for (const PassedHandle& handle : passed) {
    if (handle.type == ObjectType::memory && handle.parameter != "memobj" && !handle.index) {
      const ObjectType kind = kind_of(static_cast<cl_mem>(const_cast<void*>(handle.address)));
      if (kind != kind_wanted(handle)) call.check(invalid(handle, {handle.address, kind}));
    }
    cl_context context = context_of(handle.address, handle.type);
    if (!context) continue;
    if (first) {
      call.check(rules::same_context(first->type, first_context, handle.type, context));
    } else {
      first = &handle;
      first_context = context;
    }
  }
  if (!first || call.status != CL_INVALID_DEVICE) return;

  const bool of_program = first->type == ObjectType::program;
  const auto listed =
      of_program ? ask_list<cl_device_id>(vendor.clGetProgramInfo, call.handle<cl_program>(), CL_PROGRAM_DEVICES)
                 : ask_list<cl_device_id>(vendor.clGetContextInfo, first_context, CL_CONTEXT_DEVICES);
  for (const PassedHandle& handle : passed) {
    auto* device = static_cast<cl_device_id>(const_cast<void*>(handle.address));
    if (handle.type != ObjectType::device || std::ranges::count(listed, device) > 0) continue;
    call.check(
        device ? rules::device_not_listed(device_name(device), of_program ? ObjectType::program : ObjectType::context)
               : rules::device_not_named(listed.size()));
  }
}

}  // namespace

bool examine_handles(Inquiry& call) {
  const std::vector<PassedHandle> passed = handles_of(call);
  bool live = true;
  for (const PassedHandle& handle : passed) live &= examine(call, handle);
  if (live) examine_live(call, passed);
  return live;
}

}  // namespace claro::layer
