#pragma once

// Plans a valid range from plain numbers. It makes no OpenCL call.

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "claro/error.hpp"

namespace claro {

using Size3 = std::array<size_t, 3>;

/// What bounds the work-groups of one kernel on one device.
struct LaunchLimits {
  std::string kernel;
  size_t device_group_size = 1;     ///< CL_DEVICE_MAX_WORK_GROUP_SIZE
  size_t kernel_group_size = 1;     ///< CL_KERNEL_WORK_GROUP_SIZE
  Size3 item_sizes{1, 1, 1};        ///< CL_DEVICE_MAX_WORK_ITEM_SIZES
  Size3 required_size{};            ///< reqd_work_group_size, or zeros
  size_t preferred_multiple = 1;    ///< CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
  cl_ulong device_local_bytes = 0;  ///< CL_DEVICE_LOCAL_MEM_SIZE
  cl_ulong fixed_local_bytes = 0;   ///< what the kernel uses whatever the size of its groups
};

/// A `local` pointer argument that holds `bytes_per_item` for each work-item of a group.
struct LocalArgument {
  cl_uint index;
  size_t bytes_per_item;
};

struct RangeRequest {
  std::vector<size_t> global;  ///< one, two or three sizes
  /// The kernel ignores work-items beyond `global`, so the range may be rounded up to whole groups.
  bool may_round_up = false;
  std::vector<LocalArgument> local_arguments{};
  size_t max_group_size = SIZE_MAX;
};

/// Unused dimensions have size 1.
struct Range {
  cl_uint dimensions = 1;
  Size3 global{1, 1, 1}, local{1, 1, 1};

  [[nodiscard]] size_t group_size() const { return local[0] * local[1] * local[2]; }
};

namespace detail {

inline std::string braced(const Size3& sizes, cl_uint dimensions) {
  std::string text = "{" + std::to_string(sizes[0]);
  for (cl_uint d = 1; d < dimensions; ++d) text += ", " + std::to_string(sizes[d]);
  return text + '}';
}

struct GroupBound {
  size_t items;
  const char* origin;
};

/// The tightest bound on a group's size, and where it comes from.
inline GroupBound group_bound(const RangeRequest& request, const LaunchLimits& limits) {
  cl_ulong room = limits.device_local_bytes - std::min(limits.fixed_local_bytes, limits.device_local_bytes);
  cl_ulong per_item = 0;
  for (const LocalArgument& argument : request.local_arguments)
    per_item += std::min<cl_ulong>(argument.bytes_per_item, room + 1);
  const bool fixed_part_fits = limits.fixed_local_bytes <= limits.device_local_bytes;
  const size_t by_memory = !fixed_part_fits ? 0 : per_item == 0 ? SIZE_MAX : room / per_item;
  return std::min<GroupBound>({{limits.device_group_size, "CL_DEVICE_MAX_WORK_GROUP_SIZE"},
                               {limits.kernel_group_size, "CL_KERNEL_WORK_GROUP_SIZE"},
                               {by_memory, "CL_DEVICE_LOCAL_MEM_SIZE"},
                               {request.max_group_size, "max_group_size"}},
                              [](const GroupBound& a, const GroupBound& b) { return a.items < b.items; });
}

/// The sides, up to `limit`, that a group may have along a dimension of `size`.
inline std::vector<size_t> possible_sides(size_t size, size_t limit, bool may_round_up) {
  std::vector<size_t> sides{1};
  for (size_t side = 2; side <= limit && side / 2 < size; ++side) {
    const bool is_power_of_two = (side & (side - 1)) == 0;
    if (size % side == 0 || (may_round_up && is_power_of_two)) sides.push_back(side);
  }
  return sides;
}

/// Prefers a whole number of warps or vectors, then many work-items, then full rows, then a square.
inline Size3 best_group(const Size3& global, size_t at_most, const LaunchLimits& limits, bool may_round_up) {
  const size_t multiple = std::max<size_t>(limits.preferred_multiple, 1);
  const auto merit = [&](const Size3& local) {
    const size_t items = local[0] * local[1] * local[2];
    return std::make_tuple(items % multiple == 0, items, std::min<size_t>({local[0], multiple, 32}),
                           SIZE_MAX - (local[0] + local[1] + local[2]), local[0]);
  };
  const auto sides = [&](size_t d, size_t room) {
    return possible_sides(global[d], std::min(room, limits.item_sizes[d]), may_round_up);
  };
  Size3 best{1, 1, 1};
  for (const size_t x : sides(0, at_most))
    for (const size_t y : sides(1, at_most / x))
      for (const size_t z : sides(2, at_most / x / y))
        if (merit({x, y, z}) > merit(best)) best = {x, y, z};
  return best;
}

inline void check_required_size(const Range& range, const RangeRequest& request, const LaunchLimits& limits) {
  const auto refuse = [&](cl_int code, const std::string& cause, const char* fix) {
    throw Error(code, "kernel '" + limits.kernel + "' requires groups of " + braced(range.local, 3) + ", but " + cause,
                fix);
  };
  const GroupBound bound = group_bound(request, limits);
  if (range.group_size() > bound.items) {
    refuse(CL_INVALID_WORK_GROUP_SIZE, bound.origin + (" allows " + std::to_string(bound.items)) + " work-items",
           "lower its reqd_work_group_size");
  }
  for (cl_uint d = 0; d < 3; ++d) {
    if (range.local[d] > limits.item_sizes[d]) {
      refuse(CL_INVALID_WORK_ITEM_SIZE, "CL_DEVICE_MAX_WORK_ITEM_SIZES is " + braced(limits.item_sizes, 3),
             "lower its reqd_work_group_size");
    }
    if (range.global[d] % range.local[d] != 0 && (!request.may_round_up || d >= range.dimensions)) {
      refuse(CL_INVALID_WORK_GROUP_SIZE, "the range is " + braced(range.global, range.dimensions),
             "use a multiple of that size, or set may_round_up if the kernel ignores extra work-items");
    }
  }
}

}  // namespace detail

/// A range that covers `request.global` and keeps every limit. Throws Error, naming the limit, if there is none.
inline Range plan_range(const RangeRequest& request, const LaunchLimits& limits) {
  const std::string kernel = "kernel '" + limits.kernel + "'";
  Range range{static_cast<cl_uint>(request.global.size())};
  if (range.dimensions < 1 || range.dimensions > 3)
    throw Error(CL_INVALID_WORK_DIMENSION, kernel + ": the range has " + std::to_string(range.dimensions) + " sizes",
                "give 1, 2 or 3");
  std::copy(request.global.begin(), request.global.end(), range.global.begin());
  for (const size_t size : range.global) {
    if (size == 0 || size > PTRDIFF_MAX) {
      throw Error(CL_INVALID_GLOBAL_WORK_SIZE,
                  kernel + ": the range is " + detail::braced(range.global, range.dimensions),
                  "skip the launch when there is no work, and check for a negative size");
    }
  }

  if (limits.required_size[0] != 0) {
    range.local = limits.required_size;
    detail::check_required_size(range, request, limits);
  } else {
    const detail::GroupBound bound = detail::group_bound(request, limits);
    if (bound.items == 0) {
      throw Error(CL_OUT_OF_RESOURCES, kernel + ": " + bound.origin + " leaves no room for even one work-item",
                  "use less local memory, or another device");
    }
    // Groups larger than this rarely run faster, but they beat the tiny ones that an awkward size may leave.
    constexpr size_t kUsualGroup = 256, kTinyGroup = 16, kLargestTried = 8192;
    for (const size_t at_most : {kUsualGroup, kLargestTried}) {
      if (range.group_size() >= kTinyGroup) break;
      range.local = detail::best_group(range.global, std::min(bound.items, at_most), limits, request.may_round_up);
    }
  }
  for (cl_uint d = 0; d < 3; ++d)
    range.global[d] = (range.global[d] + range.local[d] - 1) / range.local[d] * range.local[d];
  return range;
}

}  // namespace claro
