#include "layer/explain/kernel_faults.h"

#include <atomic>
#include <bit>

#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "layer/findings.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::layer {
namespace {

constinit std::atomic<bool> are_kernels_checked = false;
constinit thread_local uint64_t launch_site = 0;

/// Says where the buffer of an unwritten value was made.
FindingId report_origin(const abi::FaultReport& told) {
  const abi::KernelFault& fault = told.fault;
  if (fault.kind != abi::KernelFault::Kind::unwritten_global) return kNoFinding;
  const Object* buffer = fault.buffer == 0 ? nullptr : objects::find(reinterpret_cast<const void*>(fault.buffer));
  if (!buffer || !buffer->maker) return kNoFinding;
  return report({.kind = Kind::warning,
                 .call = std::string(buffer->maker->name),
                 .rule = told.rule,
                 .what = cat("kernel '", fault.kernel, "' uses unwritten contents of the buffer that is made here")},
                buffer->site);
}

void hear_fault(const char* bytes, size_t size) noexcept {
  on_the_side([&] {
    if (const auto told = decode<abi::FaultReport>({bytes, size}))
      report({.kind = Kind::kernel_fault,
              .call = told->fault.kernel,
              .rule = told->rule,
              .what = told->what,
              .fix = told->fix,
              .cause = report_origin(*told),
              .count = told->count,
              .fault = told->fault},
             std::bit_cast<CallSite>(told->launch_site));
  });
}

}  // namespace

void listen_to_faults(abi::ListenToFaultsFunction listen) {
  are_kernels_checked = settings::kCheck.get().has_value();
  listen(hear_fault, []() noexcept { return launch_site; });
}

void note_launch_site() noexcept {
  if (are_kernels_checked.load(std::memory_order_relaxed)) launch_site = std::bit_cast<uint64_t>(CallSite::here());
}

}  // namespace claro::layer
