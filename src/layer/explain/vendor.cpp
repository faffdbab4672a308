#include "layer/explain/vendor.h"

#include <claro/selector.hpp>
#include <utility>

#include "layer/explain/crash.h"
#include "layer/explain/device_enqueue.h"
#include "layer/explain/objects.h"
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

void hear_fault(const char* bytes, size_t size) noexcept {
  on_the_side([&] {
    if (const auto told = decode<abi::FaultReport>({bytes, size}))
      report({.kind = Kind::kernel_fault,
              .call = told->fault.kernel,
              .rule = told->rule,
              .what = told->what,
              .fix = told->fix,
              .count = told->count,
              .fault = told->fault},
             CallSite());
  });
}

template <class Function>
Function extension(cl_platform_id platform, const char* name) {
  return reinterpret_cast<Function>(vendor.clGetExtensionFunctionAddressForPlatform(platform, name));
}

}  // namespace

cl_icd_dispatch vendor;

OwnCalls::OwnCalls() { ++depth_; }

OwnCalls::~OwnCalls() {
  --depth_;
  errno = errno_;
}

void listen_to_claro() {
  static constinit std::atomic<bool> done = false;
  if (done.load(std::memory_order_relaxed) || !vendor.clGetExtensionFunctionAddressForPlatform) return;
  on_the_side([] {
    for (cl_platform_id platform : all_platforms()) {
      if (ask_text(vendor.clGetPlatformInfo, platform, CL_PLATFORM_NAME) != "Claro") continue;
      if (const auto listen = extension<rules::ListenFunction>(platform, rules::kListenFunction)) listen(hear);
      if (const auto listen = extension<abi::ListenToFaultsFunction>(platform, abi::kListenToFaultsFunction))
        listen(hear_fault);
      ask_about_crashes(extension<abi::RunningKernelFunction>(platform, abi::kRunningKernelFunction));
    }
  });
  done = true;
}

rules::Verdict take_claros_reason(std::string_view call) {
  const std::unique_ptr<Reason> reason(std::exchange(claros_reason, nullptr));
  if (!reason || reason->call != call) return std::nullopt;
  return std::move(reason->failure);
}

std::string device_name(cl_device_id device) { return ask_text(vendor.clGetDeviceInfo, device, CL_DEVICE_NAME); }

std::string kernel_name(cl_kernel kernel) { return ask_text(vendor.clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME); }

cl_program program_of(cl_kernel kernel) {
  return ask<cl_program>(vendor.clGetKernelInfo, kernel, CL_KERNEL_PROGRAM).value_or(nullptr);
}

std::vector<cl_platform_id> all_platforms() {
  return claro::detail::list_handles<cl_platform_id>(vendor.clGetPlatformIDs);
}

cl_context context_of(const void* handle, ObjectType type) {
  const auto from = [&]<class Subject>(cl_int (*query)(Subject, cl_uint, size_t, void*, size_t*), cl_uint name) {
    return ask<cl_context>(query, static_cast<Subject>(const_cast<void*>(handle)), name).value_or(nullptr);
  };
  switch (type) {
    case ObjectType::context:
      return static_cast<cl_context>(const_cast<void*>(handle));
    case ObjectType::queue:
      return from(vendor.clGetCommandQueueInfo, CL_QUEUE_CONTEXT);
    case ObjectType::memory:
      return from(vendor.clGetMemObjectInfo, CL_MEM_CONTEXT);
    case ObjectType::sampler:
      return from(vendor.clGetSamplerInfo, CL_SAMPLER_CONTEXT);
    case ObjectType::program:
      return from(vendor.clGetProgramInfo, CL_PROGRAM_CONTEXT);
    case ObjectType::kernel:
      return from(vendor.clGetKernelInfo, CL_KERNEL_CONTEXT);
    case ObjectType::event:
      return from(vendor.clGetEventInfo, CL_EVENT_CONTEXT);
    default:
      return nullptr;
  }
}

ObjectType kind_of(cl_mem memory) {
  const auto type = ask_memory<cl_mem_object_type>(memory, CL_MEM_TYPE);
  if (type == CL_MEM_OBJECT_PIPE) return ObjectType::pipe;
  return type > CL_MEM_OBJECT_BUFFER ? ObjectType::image : ObjectType::memory;
}

rules::HandleFacts identify(const void* handle) {
  if (!handle) return {};
  if (const Object* object = objects::find(handle)) return {handle, object->type.load(), object->released()};
  for (cl_platform_id platform : all_platforms())
    if (platform == handle) return {handle, ObjectType::platform};
  for (const DeviceFacts& facts : survey_devices(vendor))
    if (facts.device == handle) return {handle, ObjectType::device};
  return {handle};
}

}  // namespace claro::layer
