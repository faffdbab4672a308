#include "layer/explain/regroup.h"

#include "layer/explain/program_grouping.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::layer {
namespace {

/// A refused launch has no effect, so it is safe to go on halving.
std::optional<std::vector<size_t>> launch_smaller(const RefusedLaunch& launch, rules::LaunchFacts facts) {
  for (;;) {
    std::vector<size_t> local = rules::nearest_valid(facts, facts.local);
    const cl_int status = vendor.clEnqueueNDRangeKernel(launch.queue, launch.kernel, local.size(), launch.sizes.offset,
                                                        launch.sizes.global, local.data(), launch.wait_count,
                                                        launch.wait_list, launch.event);
    if (status == CL_SUCCESS) return local;
    const bool for_size =
        status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE || status == CL_OUT_OF_RESOURCES;
    if (!for_size || volume(local) == 1) return std::nullopt;
    facts.kernel_group_limit = volume(local) / 2;
  }
}

}  // namespace

bool regroup(Inquiry& inquiry, const RefusedLaunch& launch, Explanation& explanation) {
  rules::Failure& failure = explanation.failure;
  KernelState* state = objects::kernel_state(launch.kernel);
  if (!state || !launch.sizes.local || !launch.sizes.global ||
      !failure.is({"launch-local-zero", "launch-required-size", "launch-item-limit", "launch-device-group-limit",
                   "launch-kernel-group-limit", "launch-not-divisible", "launch-limit-false"}))
    return false;
  std::optional<rules::LaunchFacts> facts =
      inquiry.launch_limits(launch.kernel, inquiry.queue(launch.queue).device, UINT64_MAX);
  // A size of that order is no choice of grouping, and the range is as likely to be misread.
  if (!facts || launch.sizes.local[0] > UINT32_MAX) return false;
  launch.sizes.put_in(*facts);

  const auto& obstacle = state->grouping_obstacle.get([&] { return grouping_obstacle_of(program_of(launch.kernel)); });
  if (obstacle) {
    failure.what += cat("; --fix left it alone, since the program may depend on its grouping: ", *obstacle);
    return false;
  }

  const auto local = launch_smaller(launch, *facts);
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
