#pragma once

#include "layer/explain/inquiry.h"
#include "rules/check/launches.h"

namespace claro::layer {

struct RefusedLaunch {
  cl_command_queue queue;
  cl_kernel kernel;
  rules::LaunchSizes sizes;
  cl_uint wait_count;
  const cl_event* wait_list;
  cl_event* event;
};

/// --fix: if the launch was refused for its local size, and the kernel cannot tell one grouping from another, launches
/// it with a size that the driver accepts. Adds to `explanation` what it did, or why it did not.
bool regroup(Inquiry& inquiry, const RefusedLaunch& launch, Explanation& explanation);

}  // namespace claro::layer
