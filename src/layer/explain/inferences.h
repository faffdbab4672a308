#pragma once

// What the status means for a call that has passed its check, where it takes a view of every platform, a build log or
// an experiment to say.

#include "layer/explain/inquiry.h"
#include "rules/check/launches.h"

namespace claro::layer {

void infer_no_platform(Inquiry& inquiry);
/// `platform` may be null.
void infer_no_device(Inquiry& inquiry, cl_platform_id platform, cl_device_type wanted);
void infer_no_device(Inquiry& inquiry, const cl_context_properties* properties, cl_device_type wanted);

/// `program` is null for a link that returned none.
void infer_failed_build(Inquiry& inquiry, rules::BuildStep step, cl_program program, cl_context context,
                        const char* options);

void infer_refused_launch(Inquiry& inquiry, cl_command_queue queue, cl_kernel kernel, const rules::LaunchSizes& sizes);

}  // namespace claro::layer
