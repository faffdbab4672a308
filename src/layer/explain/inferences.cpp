#include "layer/explain/inferences.h"

#include <claro/selector.hpp>

#include "layer/explain/device_enqueue.h"
#include "layer/explain/private_context.h"
#include "rules/build_advice.h"
#include "rules/platform.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::layer {

void infer_no_platform(Inquiry& inquiry) { inquiry.presume({rules::platform_not_found(settings::kDevice.get())}); }

/// Asking a platform for a type that it lacks is how programs search. It is an error where the search cannot succeed,
/// because the device is on a platform that the program has not asked for.
void infer_no_device(Inquiry& inquiry, cl_platform_id platform, cl_device_type wanted) {
  if (inquiry.status != CL_DEVICE_NOT_FOUND) return;
  const std::vector<cl_platform_id> platforms = all_platforms();
  if (!platform && !platforms.empty()) platform = platforms[0];
  const std::vector<DeviceFacts> all = survey_devices(vendor);
  cl_device_type available = 0;
  for (const DeviceFacts& facts : all)
    if (facts.platform == platform) available |= facts.type;
  if (const auto selector = settings::kDevice.get())
    return inquiry.presume(
        {.failure = rules::device_hidden(wanted, available, *selector), .kind = Kind::probe, .beats_driver = true});
  const auto other = std::ranges::find_if(
      all, [&](const DeviceFacts& facts) { return facts.platform != platform && (facts.type & wanted); });
  if (other == all.end())
    return inquiry.presume({.failure = rules::device_not_found(wanted, available), .kind = Kind::probe});

  const std::string asked =
      cat(std::ranges::find(platforms, platform) - platforms.begin(), " (", platform_name(platform), ")");
  const std::string holder = cat(other->platform_index, " (", other->platform_name, "): '", other->name, "'");
  inquiry.presume(
      {.failure = rules::device_elsewhere(wanted, available, asked, holder,
                                          other->type & CL_DEVICE_TYPE_CUSTOM ? other->position() : other->type_name()),
       .kind = other->platform_index < objects::platforms_taken ? Kind::probe : Kind::error,
       .beats_driver = true});
}

void infer_no_device(Inquiry& inquiry, const cl_context_properties* properties, cl_device_type wanted) {
  const auto named = rules::find_property<cl_context_properties>(rules::property_list(properties), CL_CONTEXT_PLATFORM);
  infer_no_device(inquiry, reinterpret_cast<cl_platform_id>(named.value_or(0)), wanted);
}

void infer_failed_build(Inquiry& inquiry, rules::BuildStep step, cl_program program, cl_context context,
                        const char* options) {
  std::vector<cl_device_id> devices = program ? devices_of(inquiry, program) : devices_of(inquiry, context);
  if (devices.empty()) return;
  if (program)
    std::ranges::stable_partition(devices,
                                  [&](cl_device_id device) { return build_status(program, device) == CL_BUILD_ERROR; });
  const std::string log =
      program ? ask_text(vendor.clGetProgramBuildInfo, program, devices[0], CL_PROGRAM_BUILD_LOG) : "";
  // A driver without a feature may blame either the option that names the language or the source.
  const std::string_view builtin = program ? unsupported_enqueue_builtin(program, devices[0]) : "";
  const auto with_cause = [&](const rules::Failure& symptom) {
    return builtin.empty() ? symptom : rules::device_enqueue_absent(symptom, builtin, device_name(devices[0]));
  };
  rules::Failure failed = rules::build_failed(step, device_name(devices[0]), "");  // the log is shown apart
  failed.fix = rules::build_advice(log, options ? options : "");
  // Drivers take the three steps' codes for one another.
  for (const auto coded : {step, rules::BuildStep::build, rules::BuildStep::compile, rules::BuildStep::link}) {
    const auto with_code_of = [&](const rules::Failure& model, rules::Failure failure) {
      failure.code = model.code;
      return with_cause(failure);
    };
    inquiry.presume({.failure = with_code_of(rules::options_refused(coded, ""),
                                             rules::options_refused(step, options ? options : "")),
                     .build_log = log});
    inquiry.presume({.failure = with_code_of(rules::build_failed(coded, "", ""), failed),
                     .build_log = log.empty() ? "(the driver gives no log)" : log,
                     .beats_driver = !log.empty()});
  }
}

void infer_refused_launch(Inquiry& inquiry, cl_command_queue queue, cl_kernel kernel, const rules::LaunchSizes& sizes) {
  KernelState* state = objects::kernel_state(kernel);
  if (!state || (inquiry.status != CL_INVALID_WORK_GROUP_SIZE && inquiry.status != CL_INVALID_WORK_ITEM_SIZE)) return;
  cl_device_id device = inquiry.queue(queue).device;
  std::optional<rules::LaunchFacts> facts = inquiry.launch_limits(kernel, device, UINT64_MAX);
  if (!facts) return;
  sizes.put_in(*facts);
  if (facts->local.empty()) {
    if (facts->required_size[0] != 0) inquiry.stopped_at(rules::required_size_not_passed(*facts));
    return;
  }
  facts->uniform_only = true;  // a program may be so for reasons that no query shows
  if (rules::Verdict broken = rules::launch_valid(*facts)) return inquiry.stopped_at(std::move(*broken));
  const auto& true_limit = state->true_group_limit.get(
      [&] { return try_group_sizes(device, std::min(facts->device_group_limit, facts->item_limits[0])); });
  inquiry.stopped_at(rules::limit_false(*facts, true_limit));
}

}  // namespace claro::layer
