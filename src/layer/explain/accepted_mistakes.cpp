#include "layer/explain/accepted_mistakes.h"

#include <sys/mman.h>

#include "layer/explain/claro_driver.h"
#include "layer/explain/inquiry.h"
#include "support/pages.h"

namespace claro::layer {
namespace {

bool is_mapped(const void* address) {
  const uintptr_t page = reinterpret_cast<uintptr_t>(address) / kPageBytes * kPageBytes;
  return msync(reinterpret_cast<void*>(page), 1, MS_ASYNC) == 0;
}

}  // namespace

FindingId examine_unknown_value(cl_kernel kernel, cl_uint index, const void* value, SetArgument& argument) noexcept {
  FindingId warning = kNoFinding;
  on_the_side([&] {
    // An argument's type may take a build to learn, so a value that is no address settles it. Claro's driver refuses.
    argument.takes_any_value = true;
    if (objects::incomplete || objects::find(kernel)->released() || !is_mapped(value) || is_claros(kernel)) return;
    Inquiry inquiry(CL_SUCCESS);
    const rules::ArgumentFacts declared = inquiry.argument(kernel, index);
    if (!declared.takes_memory()) return;
    argument.takes_any_value = false;
    warning = warn(call::clSetKernelArg::kInfo.name, rules::argument_not_memory(declared, value));
  });
  return warning;
}

void examine_wide_range(cl_kernel kernel, const rules::LaunchSizes& sizes) noexcept {
  on_the_side([&] {
    const std::string name = kernel_name(kernel);
    rules::LaunchFacts launch{name};
    sizes.put_in(launch);
    if (const rules::Verdict empty = rules::range_not_empty(launch))
      warn(call::clEnqueueNDRangeKernel::kInfo.name, *empty);
  });
}

}  // namespace claro::layer
