#include "layer/explain/claro_driver.h"

#include <bit>
#include <memory>
#include <utility>

#include "abi/launch_site.h"
#include "layer/explain/crash.h"
#include "layer/explain/device_enqueue.h"
#include "layer/explain/objects.h"
#include "layer/explain/vendor.h"
#include "rules/listener.h"

namespace claro::layer {
namespace {

struct Reason {
  std::string call;
  rules::Failure failure;
};

// It has no destructor, since exit handlers make calls after a thread's objects are gone.
thread_local Reason* claros_reason = nullptr;

rules::Caller hear(const char* call, const char* rule, const char* what, const char* fix) noexcept {
  if (OwnCalls::active()) return rules::Caller::tool;
  on_the_side([&] {
    if (std::string_view(call) == rules::kUncheckedCall) return report_unchecked(what);
    delete std::exchange(claros_reason, nullptr);
    const auto* known = std::ranges::find(rules::kCatalogue, rule, &rules::Rule::id);
    if (known == rules::kCatalogue.end()) return;
    if (std::string_view(call) == rules::kKernelSideCall)
      report_kernel_side({*known, what, fix});
    else
      claros_reason = std::make_unique<Reason>(Reason{call, {*known, what, fix}}).release();
  });
  return rules::Caller::application;
}

constinit thread_local CallSite site_of_fault;
constexpr abi::LaunchSiteHooks kLaunchSiteHooks{
    []() noexcept { return std::bit_cast<const void*>(site_of_launch); },
    [](const void* site) noexcept { site_of_fault = std::bit_cast<CallSite>(site); }};

void hear_fault(const char* bytes, size_t size) noexcept {
  on_the_side([&] {
    const auto told = decode<abi::FaultReport>({bytes, size});
    if (!told) return;
    const auto* made = told->fault.kind == abi::KernelFault::Kind::unwritten_global && told->fault.buffer != 0
                           ? objects::find(reinterpret_cast<const void*>(told->fault.buffer))
                           : nullptr;
    report(finding_of(*told), site_of_fault, made ? RelatedSite{"the buffer was made", made->site} : RelatedSite{});
  });
}

bool is_claros(cl_platform_id platform) { return platform_name(platform) == "Claro"; }

template <class Function>
Function extension(cl_platform_id platform, const char* name) {
  return reinterpret_cast<Function>(vendor.clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace

void listen_to_claro() {
  static constinit std::atomic<bool> done = false;
  if (done.load(std::memory_order_relaxed) || !vendor.clGetExtensionFunctionAddressForPlatform) return;
  on_the_side([] {
    for (cl_platform_id platform : all_platforms()) {
      if (!is_claros(platform)) continue;
      if (const auto listen = extension<rules::ListenFunction>(platform, rules::kListenFunction)) listen(hear);
      if (const auto listen = extension<abi::ListenToFaultsFunction>(platform, abi::kListenToFaultsFunction))
        listen(hear_fault);
      if (const auto keep = extension<abi::LaunchSitesFunction>(platform, abi::kLaunchSitesFunction))
        keep(&kLaunchSiteHooks);
      ask_about_crashes(extension<abi::RunningKernelFunction>(platform, abi::kRunningKernelFunction));
    }
  });
  done = true;
}

bool is_claros(cl_kernel kernel) {
  const auto devices = devices_of(program_of(kernel));
  cl_platform_id platform = devices.empty() ? nullptr : platform_of(devices[0]);
  return platform && is_claros(platform);
}

rules::Verdict take_claros_reason(std::string_view call) {
  const std::unique_ptr<Reason> reason(std::exchange(claros_reason, nullptr));
  if (!reason || reason->call != call) return std::nullopt;
  return std::move(reason->failure);
}

}  // namespace claro::layer
