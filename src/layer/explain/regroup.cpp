#include "layer/explain/regroup.h"

#include "layer/explain/examine/kernels.h"
#include "layer/explain/grouping.h"
#include "layer/explain/workshop.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

constexpr std::string_view kAboutLocalSize[] = {
    "launch-local-zero",         "launch-required-size", "launch-item-limit", "launch-device-group-limit",
    "launch-kernel-group-limit", "launch-not-divisible", "launch-limit-false"};

/// A refused launch has no effect, so it is safe to go on halving.
std::optional<std::vector<size_t>> launch_smaller(const Inquiry& call, rules::LaunchFacts facts) {
  for (;;) {
    std::vector<size_t> local = rules::nearest_valid(facts, facts.local);
    const cl_int status =
        vendor.clEnqueueNDRangeKernel(call.handle<cl_command_queue>(), call.handle<cl_kernel>(), local.size(),
                                      call.get<const size_t*>("global_work_offset"), facts.global.data(), local.data(),
                                      call.get("num_events_in_wait_list"), call.get<const cl_event*>("event_wait_list"),
                                      call.get<cl_event*>("event"));
    if (status == CL_SUCCESS) return local;
    const bool for_size =
        status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE || status == CL_OUT_OF_RESOURCES;
    if (!for_size || volume(local) == 1) return std::nullopt;
    facts.kernel_group_limit = volume(local) / 2;
  }
}

}  // namespace

bool regroup(const Inquiry& call, Explanation& explanation) {
  rules::Failure& failure = explanation.failure;
  if (!call.get("local_work_size") || !call.get("global_work_size") ||
      std::ranges::count(kAboutLocalSize, failure.rule) == 0)
    return false;

  auto* kernel = call.handle<cl_kernel>();
  KernelState* state = objects::kernel_state(kernel);
  if (!state) return false;
  const auto& obstacle = state->grouping_obstacle.get([&]() -> std::optional<std::string> {
    cl_program program = program_of(kernel);
    const std::string source = source_of(program);
    if (source.empty()) return find_grouping_obstacle(source, "");
    for (cl_device_id device : ask_list<cl_device_id>(vendor.clGetProgramInfo, program, CL_PROGRAM_DEVICES))
      if (auto found = find_grouping_obstacle(
              source, ask_text(vendor.clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_OPTIONS)))
        return found;
    return find_grouping_obstacle(source, "");
  });
  if (obstacle) {
    failure.what += cat("; --fix left it alone, since the program may depend on its grouping: ", *obstacle);
    return false;
  }

  const NamedKernel named(kernel);
  const auto local = launch_smaller(call, launch_facts(call, named));
  if (!local) {
    failure.what += "; --fix tried, and the driver refused other sizes too";
    return false;
  }
  failure.what += cat("; --fix launched it with a local size of ", braced(*local),
                      ", since the kernel does not depend on its grouping");
  explanation.kind = Kind::fixed;
  return true;
}

}  // namespace claro::layer
