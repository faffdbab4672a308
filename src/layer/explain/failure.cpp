#include "layer/explain/failure.h"

#include "layer/explain/claro_driver.h"
#include "layer/explain/regroup.h"
#include "support/text.h"

namespace claro::layer {
namespace {

std::string written(const Argument& argument, std::string_view name) {
  using enum Argument::Shape;
  if (argument.shape == signed_number) return cat(argument.as<int64_t>());
  if (argument.shape == number)
    return name.ends_with("flags") || name.ends_with("_name") ? hex(argument.bits) : cat(argument.bits);
  if (argument.bits == 0) return "NULL";
  return argument.shape == text ? cat('"', argument.as<const char*>(), '"') : hex(argument.bits);
}

Explanation unexplained(const Inquiry& call, bool examined) {
  std::vector<std::string> values;
  for (size_t index = 0; index < call.arguments.size(); ++index)
    if (const std::string_view name = call.name_of(index); name != "errcode_ret")
      values.push_back(cat(name, " = ", written(call.arguments[index], name)));
  const std::string what =
      cat(rules::code_meaning(call.status),
          examined ? "; the call breaks no rule that Claro checks" : "; the call has a handle that cannot be checked",
          " (", join(values, ", "), ")");
  const bool may_be_fault = call.status == CL_OUT_OF_RESOURCES || call.status == CL_INVALID_COMMAND_QUEUE;
  const char* const find_fault = "call clFinish after each launch to find a kernel that faults, and check its indices";
  if (call.status == CL_OUT_OF_RESOURCES && call.info.name == "clFinish")
    return {.failure = {"device-failed", "the device could not complete one of this queue's commands", find_fault}};
  return {.failure = {"driver-refused", what,
                      may_be_fault ? find_fault
                                   : cat("compare these values with the errors that the specification lists for ",
                                         call.info.name)},
          .kind = call.ask_size ? Kind::probe : Kind::error};
}

Explanation investigate(Inquiry& call, bool& examined) {
  rules::Verdict told = take_claros_reason(call.info.name);
  examined = examine_handles(call);
  if (call.find("pfn_notify"))
    call.check(rules::callback_for_data(call.get("pfn_notify"), call.get<const void*>("user_data")));
  if (examined)
    for (const auto examine : {examine_features, examine_platform_call, examine_buffer_call, examine_image_call,
                               examine_program_call, examine_kernel_call, examine_query, examine_event_call})
      examine(call);
  call.presume(rules::host_out_of_memory());

  Explanation explanation = call.conclusion().value_or(unexplained(call, examined));
  if (told && !explanation.beats_driver) {
    explanation.failure = std::move(*told);
    explanation.build_log.clear();
  }
  return explanation;
}

/// So that the failures that follow from this one can point at `origin`.
void remember(const Inquiry& call, const Outcome& outcome, FindingId origin) {
  if (outcome.product) objects::failed_creation(*outcome.product) = origin;
  if (call.find("options"))
    if (Object* program =
            objects::find(outcome.program ? outcome.program : call.handle<cl_program>(), ObjectType::program))
      program->failed_build = origin;
  if (KernelState* kernel = objects::kernel_state(call.handle<cl_kernel>()); kernel && call.find("arg_index"))
    if (const size_t index = call.get("arg_index"); index < kernel->arguments.size())
      kernel->arguments[index].refusal = origin;
}

}  // namespace

cl_int explain_failure(const Call& failed, const Outcome& outcome, SizeQuery ask_size) noexcept {
  cl_int status = outcome.status;
  on_the_side([&] {
    Inquiry call(failed, outcome.status, ask_size);
    call.returned_program = outcome.program;
    bool examined = false;
    Explanation explanation = investigate(call, examined);
    if (explanation.kind == Kind::use_after_release) return;  // told before the call, which might have crashed
    if (examined && options().fix && regroup(call, explanation)) status = CL_SUCCESS;

    rules::Failure& failure = explanation.failure;
    const FindingId id =
        report({explanation.kind, std::string(call.info.name), outcome.status, std::string(failure.rule),
                std::move(failure.what), std::move(failure.fix), std::move(explanation.build_log), explanation.cause});
    if (status == outcome.status) remember(call, outcome, explanation.cause ? explanation.cause : id);
  });
  return status;
}

}  // namespace claro::layer
