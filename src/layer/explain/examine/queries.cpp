// The clGet*Info calls, and optional features. Programs use both to find out what a device has.

#include "layer/explain/inquiry.h"
#include "rules/kernel.h"
#include "rules/platform.h"
#include "support/text.h"

namespace claro::layer {
namespace {

using rules::Optional;

struct Feature {
  std::string_view name_part;  ///< of the calls that need it
  Optional feature;
  cl_device_info query = 0;  ///< whose answer is all zeros, or refused, without it; 0 to go by the status alone
};

constexpr Feature kFeatures[] = {
    {"GL", Optional::graphics_sharing},
    {"Image", Optional::images, CL_DEVICE_IMAGE_SUPPORT},
    {"Sampler", Optional::images, CL_DEVICE_IMAGE_SUPPORT},
    {"Pipe", Optional::pipes, CL_DEVICE_PIPE_SUPPORT},
    {"SVM", Optional::shared_virtual_memory, CL_DEVICE_SVM_CAPABILITIES},
    {"KernelExecInfo", Optional::shared_virtual_memory, CL_DEVICE_SVM_CAPABILITIES},
    {"DefaultDeviceCommandQueue", Optional::device_queues, CL_DEVICE_MAX_ON_DEVICE_QUEUES},
    {"SubGroup", Optional::sub_groups, CL_DEVICE_MAX_NUM_SUB_GROUPS},
    {"WithIL", Optional::intermediate_language, CL_DEVICE_IL_VERSION},
    {"Specialization", Optional::intermediate_language, CL_DEVICE_IL_VERSION},
    {"NativeKernel", Optional::native_kernels},
    {"ProgramReleaseCallback", Optional::program_destructors},
    {"SetCommandQueueProperty", Optional::changing_queues},
};

bool has(cl_device_id device, cl_device_info query) {
  return query != 0 && std::ranges::any_of(ask_list<char>(vendor.clGetDeviceInfo, device, query), std::identity());
}

void presume_probe(Inquiry& call, rules::Failure failure) {
  call.presume({.failure = std::move(failure), .kind = Kind::probe});
}

}  // namespace

void examine_features(Inquiry& call) {
  if (call.status != CL_INVALID_OPERATION) return;
  for (const Feature& needed : kFeatures)
    if (call.info.name.find(needed.name_part) != std::string_view::npos &&
        std::ranges::none_of(call.devices(), [&](cl_device_id device) { return has(device, needed.query); }))
      return call.presume(
          {.failure = rules::feature_absent(needed.feature), .kind = call.ask_size ? Kind::probe : Kind::error});
}

void examine_query(Inquiry& call) {
  if (!call.ask_size) return;
  const auto name = call.get<cl_uint>("param_name");
  if (size_t needed = 0; call.get("param_value") && call.ask_size(call, &needed) == CL_SUCCESS) {
    call.check(rules::query_fits(cat("param_name ", hex(name)), needed, call.get("param_value_size")));
    return;
  }
  presume_probe(call, rules::unknown_query(name));
  if (name == CL_QUEUE_SIZE) presume_probe(call, rules::queue_not_on_device());
  if (call.info.name == "clGetKernelArgInfo")
    presume_probe(call, rules::argument_info_absent(kernel_name(call.handle<cl_kernel>())));
}

}  // namespace claro::layer
