#include "layer/explain/accepted_mistakes.h"

#include <sys/mman.h>

#include "layer/explain/claro_driver.h"
#include "layer/explain/inquiry.h"
#include "layer/explain/private_context.h"
#include "layer/explain/source_text.h"
#include "rules/int_sizes.h"
#include "support/arithmetic.h"
#include "support/pages.h"

namespace claro::layer {
namespace {

bool is_mapped(const void* address) {
  const uintptr_t page = round_down(reinterpret_cast<uintptr_t>(address), kPageBytes);
  return msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0;
}

/// An argument's type may take a build to learn, which a number does not justify.
bool may_be_mistake(cl_kernel kernel, cl_uint index, const void* value) {
  return is_mapped(value) ||
         seems_to_take_pointer(source_of(objects::find(kernel)->program), kernel_name(kernel), index);
}

}  // namespace

FindingId examine_unknown_value(cl_kernel kernel, cl_uint index, const void* value, SetArgument& argument) noexcept {
  FindingId warning = kNoFinding;
  on_the_side([&] {
    argument.takes_any_value = true;
    if (objects::incomplete || objects::find(kernel)->released()) return;
    if (is_claros(kernel) || !may_be_mistake(kernel, index, value)) return;  // Claro's driver refuses it
    Inquiry inquiry(CL_SUCCESS);
    const rules::ArgumentFacts declared = inquiry.argument(kernel, index);
    if (!declared.takes_memory()) return;
    argument.takes_any_value = false;
    warning = warn(call::clSetKernelArg::kInfo.name, rules::argument_not_memory(declared, value));
  });
  return warning;
}

FindingId examine_wide_range(cl_kernel kernel, const rules::LaunchSizes& sizes) noexcept {
  FindingId warning = kNoFinding;
  on_the_side([&] {
    // Every driver refuses a local size of that order, and the error then names the mistake.
    if (!objects::is_live(kernel, ObjectType::kernel) || (sizes.local && sizes.local[0] > UINT32_MAX)) return;
    if (const rules::Verdict misread = rules::range_is_meant(kernel_name(kernel), {sizes.global, sizes.dimensions}))
      warning = warn(call::clEnqueueNDRangeKernel::kInfo.name, *misread);
  });
  return warning;
}

}  // namespace claro::layer
