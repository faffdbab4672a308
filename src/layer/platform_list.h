#pragma once

#include <algorithm>
#include <claro/selector.hpp>
#include <vector>

#include "layer/call.h"

namespace claro::layer {

/// Answers clGetPlatformIDs with the list of `below` after `edit` has changed it. `below` answers a bad call itself,
/// and says what an empty list means.
cl_int list_edited_platforms(const Dispatch& below, cl_uint room, cl_platform_id* out, cl_uint* count,
                             std::invocable<std::vector<cl_platform_id>&> auto edit) {
  if (out ? room == 0 : !count) return below.clGetPlatformIDs(room, out, count);
  std::vector<cl_platform_id> all = claro::detail::list_handles<cl_platform_id>(below.clGetPlatformIDs);
  edit(all);
  if (all.empty()) return below.clGetPlatformIDs(room, out, count);
  if (count) *count = all.size();
  if (out) std::copy_n(all.begin(), std::min<size_t>(room, all.size()), out);
  return CL_SUCCESS;
}

}  // namespace claro::layer
