#include "rules/launch.h"

#include "rules/calls.h"
#include "rules/int_sizes.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::rules {
namespace {

using Sizes = std::span<const size_t>;

Failure refuse(RuleId rule, const LaunchFacts& launch, const std::string& what, const std::string& fix) {
  std::optional<std::string> misread = fix_for_ints("local_work_size", launch.local);
  if (!misread && launch.global.size() > 1) misread = fix_for_ints("global_work_size", launch.global);
  return {rule, cat("kernel '", launch.kernel, "': ", what), misread.value_or(fix)};
}

bool has_required_size(const LaunchFacts& launch) { return launch.required_size[0] != 0; }

std::string smaller_group(const LaunchFacts& launch, Sizes local) {
  if (has_required_size(launch)) return "lower the kernel's reqd_work_group_size";
  return cat("use a local size such as ", braced(nearest_valid(launch, local)), ", or pass NULL as local_work_size");
}

Verdict global_range_valid(const LaunchFacts& launch) {
  if (volume(launch.global) > PTRDIFF_MAX)
    return refuse("launch-too-large", launch, cat("global_work_size is ", braced(launch.global)),
                  "check the sizes for a negative or uninitialised value");
  for (size_t axis = 0; axis < std::min(launch.offset.size(), launch.global.size()); ++axis)
    if (launch.offset[axis] > SIZE_MAX - launch.global[axis])
      return refuse("launch-offset-overflow", launch,
                    cat("global_work_offset[", axis, "] (", launch.offset[axis], ") plus global_work_size[", axis,
                        "] (", launch.global[axis], ") does not fit in size_t"),
                    "check the offset for a negative or uninitialised value");
  return std::nullopt;
}

Verdict required_size_kept(const LaunchFacts& launch, Sizes local) {
  std::array<size_t, 3> padded{1, 1, 1};
  std::ranges::copy(local, padded.begin());
  if (!has_required_size(launch) || padded == launch.required_size) return std::nullopt;
  return refuse(
      "launch-required-size", launch,
      cat("the work-group is ", braced(local), ", but reqd_work_group_size is ", braced(launch.required_size)),
      "launch with the required size, in as many dimensions as it has, or remove the attribute");
}

Verdict axes_within_limits(const LaunchFacts& launch, Sizes local) {
  for (size_t axis = 0; axis < local.size(); ++axis)
    if (local[axis] > launch.item_limits[axis])
      return refuse("launch-item-limit", launch,
                    cat("local_work_size[", axis, "] is ", local[axis], ", and CL_DEVICE_MAX_WORK_ITEM_SIZES[", axis,
                        "] is ", launch.item_limits[axis]),
                    smaller_group(launch, local));
  return std::nullopt;
}

Verdict group_within_limits(const LaunchFacts& launch, Sizes local) {
  if (auto failure = axes_within_limits(launch, local)) return failure;
  const uint64_t items = volume(local);
  const auto group = [&] { return cat("a work-group of ", braced(local), " has ", items, " work-items, and "); };
  if (items > launch.device_group_limit)
    return refuse("launch-device-group-limit", launch,
                  cat(group(), "CL_DEVICE_MAX_WORK_GROUP_SIZE, which limits all dimensions together, is ",
                      launch.device_group_limit,
                      launch.item_limits[0] > launch.device_group_limit
                          ? cat("; CL_DEVICE_MAX_WORK_ITEM_SIZES says ", braced(launch.item_limits),
                                ", but no group can reach that")
                          : ""),
                  smaller_group(launch, local));
  if (items > launch.kernel_group_limit)
    return refuse("launch-kernel-group-limit", launch,
                  cat(group(), "this kernel's own limit, CL_KERNEL_WORK_GROUP_SIZE, is ", launch.kernel_group_limit,
                      " (the device's is ", launch.device_group_limit, ")"),
                  smaller_group(launch, local));
  return std::nullopt;
}

Verdict local_divides_global(const LaunchFacts& launch, Sizes local) {
  if (!launch.uniform_only) return std::nullopt;
  for (size_t axis = 0; axis < launch.global.size(); ++axis) {
    const size_t global = launch.global[axis];
    if (global % local[axis] == 0) continue;
    return refuse(
        "launch-not-divisible", launch,
        cat("global_work_size[", axis, "] is ", global, ", which is not a multiple of local_work_size[", axis, "] (",
            local[axis], ")"),
        cat(has_required_size(launch) ? "" : "pass NULL as local_work_size, or ", "launch ",
            round_up(global, local[axis]), " items and return early when get_global_id(", axis, ") >= ", global));
  }
  return std::nullopt;
}

Verdict group_valid(const LaunchFacts& launch) {
  Sizes local = launch.local;
  if (local.empty() && has_required_size(launch)) local = Sizes(launch.required_size).first(launch.global.size());
  if (local.empty()) return std::nullopt;
  if (volume(local) == 0) {
    if (auto failure = axes_within_limits(launch, local)) return failure;
    if (launch.global.empty() || volume(launch.global) == 0) return std::nullopt;  // nothing will run
    return refuse("launch-local-zero", launch, cat("local_work_size is ", braced(local)),
                  "use 1 for a dimension that is unused, or pass NULL to let the driver choose");
  }
  if (auto failure = required_size_kept(launch, local)) return failure;
  if (auto failure = group_within_limits(launch, local)) return failure;
  return local_divides_global(launch, local);
}

Verdict local_memory_fits(const LaunchFacts& launch) {
  if (launch.kernel_local_bytes <= launch.device_local_bytes) return std::nullopt;
  return refuse("launch-local-memory", launch,
                cat("its local variables and arguments need ", launch.kernel_local_bytes,
                    " bytes, and CL_DEVICE_LOCAL_MEM_SIZE is ", launch.device_local_bytes),
                cat("use ", launch.kernel_local_bytes - launch.device_local_bytes,
                    " bytes fewer, for instance with smaller tiles"));
}

}  // namespace

std::vector<size_t> nearest_valid(const LaunchFacts& launch, Sizes local) {
  const size_t group_limit = std::max<size_t>(std::min(launch.kernel_group_limit, launch.device_group_limit), 1);
  std::vector<size_t> sizes(local.size());
  const auto shrink = [&](size_t axis, size_t at_most) {
    size_t size = std::max<size_t>(std::min({at_most, launch.item_limits[axis], group_limit}), 1);
    while (axis < launch.global.size() && launch.global[axis] % size != 0) --size;
    sizes[axis] = size;
  };
  for (size_t axis = 0; axis < sizes.size(); ++axis) shrink(axis, local[axis]);
  while (volume(sizes) > group_limit) {
    const size_t longest = std::ranges::max_element(sizes) - sizes.begin();
    shrink(longest, sizes[longest] - 1);
  }
  return sizes;
}

Verdict dimensions_valid(std::string_view kernel, cl_uint dimensions) {
  if (dimensions >= 1 && dimensions <= 3) return std::nullopt;
  return Failure{"launch-dimensions", cat("kernel '", kernel, "': work_dim is ", dimensions),
                 "pass 1, 2 or 3: the number of elements in global_work_size"};
}

Verdict launch_valid(const LaunchFacts& launch) {
  if (auto failure = global_range_valid(launch)) return failure;
  if (auto failure = group_valid(launch)) return failure;
  return local_memory_fits(launch);
}

Failure required_size_not_passed(const LaunchFacts& launch) {
  return refuse("launch-required-size", launch,
                cat("local_work_size is NULL, but reqd_work_group_size is ", braced(launch.required_size)),
                "pass that size as local_work_size");
}

Failure limit_false(const LaunchFacts& launch, std::optional<size_t> true_limit) {
  const std::string what = cat("the driver refused a work-group of ", braced(launch.local),
                               " that its own limits allow (CL_DEVICE_MAX_WORK_GROUP_SIZE is ",
                               launch.device_group_limit, ", CL_KERNEL_WORK_GROUP_SIZE is ", launch.kernel_group_limit,
                               ", CL_DEVICE_MAX_WORK_ITEM_SIZES is ", braced(launch.item_limits), ")");
  if (!true_limit || *true_limit >= volume(launch.local))
    return refuse("launch-limit-false", launch, what,
                  "halve the local size until the launch is accepted (a refused launch changes nothing), or pass NULL "
                  "as local_work_size");
  LaunchFacts truth = launch;
  truth.kernel_group_limit = *true_limit;
  return refuse(
      "launch-limit-false", launch,
      cat(what, "; in a trial with an empty kernel, the largest group that ran had ", *true_limit, " work-items"),
      smaller_group(truth, launch.local));
}

Verdict range_not_empty(const LaunchFacts& launch) {
  if (!launch.global.empty() && volume(launch.global) != 0) return std::nullopt;
  return refuse("range-empty", launch,
                launch.global.empty() ? "global_work_size is NULL" : cat("global_work_size is ", braced(launch.global)),
                "leave the call out when the range has no work-items");
}

Verdict native_kernel_valid(const NativeKernelFacts& call) {
  if (auto failure = pointer_given("user_func", call.has_function)) return failure;
  if (auto failure = list_consistent({"cb_args", call.bytes, "args", call.arguments})) return failure;
  if (auto failure = list_consistent({"num_mem_objects", call.buffer_count, "mem_list", call.buffers})) return failure;
  if (auto failure = list_consistent({"num_mem_objects", call.buffer_count, "args_mem_loc", call.places}))
    return failure;
  for (cl_uint index = 0; index < call.buffer_count; ++index) {
    const uintptr_t offset =
        reinterpret_cast<uintptr_t>(call.places[index]) - reinterpret_cast<uintptr_t>(call.arguments);
    if (saturating_add(offset, sizeof(cl_mem)) > call.bytes)
      return Failure{
          "native-kernel-place",
          cat("args_mem_loc[", index, "] does not point at a handle within the ", call.bytes, " bytes of args"),
          "pass the address of the member of args that holds the buffer"};
  }
  return std::nullopt;
}

}  // namespace claro::rules
