#include "layer/explain/inquiry.h"

namespace claro::layer {
namespace {

/// An extension may give a meaning to what these rules do not know, so they need the driver to agree.
constexpr std::string_view kOpenToExtensions[] = {"flags-unknown", "property-invalid", "queue-property-invalid",
                                                  "image-format-invalid"};

}  // namespace

bool Inquiry::check(rules::Verdict verdict, FindingId cause) {
  if (!verdict) return true;
  if (verdict->code == status || std::ranges::count(kOpenToExtensions, verdict->rule) == 0)
    note({std::move(*verdict), cause});
  return false;
}

void Inquiry::presume(rules::Failure failure, FindingId cause) { presume({std::move(failure), cause}); }

void Inquiry::presume(Explanation explanation) {
  if (explanation.failure.code == status) presumed_.push_back(std::move(explanation));
}

std::optional<Explanation> Inquiry::conclusion() const {
  for (const Explanation& explanation : proven_)
    if (explanation.failure.code == status) return explanation;
  if (!proven_.empty()) return proven_.front();
  if (!presumed_.empty()) return presumed_.front();
  return std::nullopt;
}

std::vector<cl_device_id> Inquiry::devices() const {
  if (auto* device = handle<cl_device_id>()) return {device};
  if (const auto named = handles<cl_device_id>(); !named.empty()) return {named.begin(), named.end()};
  if (auto* queue = handle<cl_command_queue>())
    return ask_list<cl_device_id>(vendor.clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (auto* program = handle<cl_program>())
    return ask_list<cl_device_id>(vendor.clGetProgramInfo, program, CL_PROGRAM_DEVICES);
  if (arguments.empty() || arguments[0].shape != Argument::Shape::handle) return {};
  cl_context context = context_of(arguments[0].as<const void*>(), arguments[0].type);
  return context ? ask_list<cl_device_id>(vendor.clGetContextInfo, context, CL_CONTEXT_DEVICES)
                 : std::vector<cl_device_id>();
}

void examine_with(std::span<const Examiner> examiners, Inquiry& call) {
  for (const Examiner& examiner : examiners)
    if (call.info.name.starts_with(examiner.prefix)) return examiner.examine(call);
}

}  // namespace claro::layer
