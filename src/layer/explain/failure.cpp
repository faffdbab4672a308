#include "layer/explain/failure.h"

#include "layer/explain/claro_driver.h"
#include "rules/event.h"
#include "rules/platform.h"
#include "support/settings.h"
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

Explanation unexplained(const FailedCall& call, bool examined) {
  std::vector<std::string> values;
  for (size_t index = 0; index < call.arguments.size(); ++index)
    if (const std::string_view name = call.name_of(index); name != "errcode_ret")
      values.push_back(cat(name, " = ", written(call.arguments[index], name)));
  const std::string what =
      cat(rules::code_meaning(call.status),
          examined ? "; the call breaks no rule that Claro checks" : "; the call has a handle that cannot be checked",
          " (", join(values, ", "), ")");
  const bool may_be_fault = call.status == CL_OUT_OF_RESOURCES || call.status == CL_INVALID_COMMAND_QUEUE;
  return {.failure = {"driver-refused", what,
                      may_be_fault ? rules::kFindTheFault
                                   : cat("compare these values with the errors that the specification lists for ",
                                         call.info.name)},
          .kind = call.is_query ? Kind::probe : Kind::error};
}

Explanation investigate(Inquiry& inquiry, const FailedCall& call) {
  rules::Verdict told = take_claros_reason(call.info.name);
  try {
    call.examine(inquiry, call);
  } catch (rules::Failure& failure) {
    inquiry.stopped_at(std::move(failure));
  }
  inquiry.presume({rules::host_out_of_memory()});

  Explanation explanation = inquiry.conclusion().value_or(unexplained(call, !inquiry.is_in_doubt()));
  if (call.status == CL_INVALID_PLATFORM && !explanation.cause && all_platforms().empty())
    explanation = {rules::platform_not_found(settings::kDevice.get())};
  if (told && !explanation.beats_driver) {
    explanation.failure = std::move(*told);
    explanation.build_log.clear();
  }
  if (call.is_query && rules::may_be_probe(explanation.failure)) explanation.kind = Kind::probe;
  if (call.warning) explanation.cause = call.warning;
  return explanation;
}

}  // namespace

Reported explain_failure(const FailedCall& call) noexcept {
  Reported reported{call.status, kNoFinding};
  on_the_side([&] {
    Inquiry inquiry(call.status);
    Explanation explanation = investigate(inquiry, call);
    if (call.repair && options().fix && !inquiry.is_in_doubt() && call.repair(inquiry, call, explanation))
      reported.status = CL_SUCCESS;

    rules::Failure& failure = explanation.failure;
    const FindingId id =
        report({explanation.kind, std::string(call.info.name), call.status, std::string(failure.rule),
                std::move(failure.what), std::move(failure.fix), std::move(explanation.build_log), explanation.cause});
    reported.origin = explanation.cause ? explanation.cause : id;
  });
  return reported;
}

}  // namespace claro::layer
