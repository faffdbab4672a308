#include "layer/explain/rig.h"

#pragma GCC visibility push(default)
#include <CL/cl_layer.h>
#pragma GCC visibility pop

#include <cstring>
#include <mutex>

#include "layer/explain/explain.h"
#include "layer/explain/objects.h"
#include "rules/listener.h"

namespace claro::test {
namespace {

layer::Dispatch driver;

template <class Which, class Result, class... Parameters>
Result stand_in(Parameters... values) {
  if (rig().refused_call != Which::kInfo.name) return (driver.*Which::kSlot)(values...);
  rig().refused_call.clear();
  if constexpr (Which::kInfo.parameters.ends_with("errcode_ret"))
    if (cl_int* status = std::get<sizeof...(values) - 1>(std::tuple(values...))) *status = rig().refusal;
  if constexpr (std::is_same_v<Result, cl_int>)
    return rig().refusal;
  else
    return Result();
}

cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void* out, size_t* size) {
  const auto answer = rig().device_answers.find(name);
  if (answer == rig().device_answers.end()) return driver.clGetDeviceInfo(device, name, room, out, size);
  if (out) std::memcpy(out, &answer->second, std::min(room, sizeof answer->second));
  if (size) *size = sizeof answer->second;
  return CL_SUCCESS;
}

cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name, size_t room, void* out,
                  size_t* size) {
  const cl_int status = driver.clGetProgramBuildInfo(program, device, name, room, out, size);
  if (rig().programs_are_busy && name == CL_PROGRAM_BUILD_STATUS && out)
    *static_cast<cl_build_status*>(out) = CL_BUILD_IN_PROGRESS;
  return status;
}

/// So that the explainer has to find each cause itself, as it does on any other driver.
void* all_but_claros_listener(cl_platform_id platform, const char* name) {
  if (std::string_view(name) == rules::kListenFunction) return nullptr;
  return driver.clGetExtensionFunctionAddressForPlatform(platform, name);
}

const cl_icd_dispatch& start(const cl_icd_dispatch& target) {
  layer::Dispatch table = driver = {target};
#define CLARO_CALL(name, parameters) table.name = stand_in<layer::call::name>;
#include "rules/api_calls.def"
#undef CLARO_CALL
  table.clGetDeviceInfo = device_info;
  table.clGetProgramBuildInfo = build_info;
  if (std::getenv("RIG_HIDES_LISTENER")) table.clGetExtensionFunctionAddressForPlatform = all_but_claros_listener;
  return layer::explain_calls(table);
}

}  // namespace

Rig& rig() {
  static Rig& only = *new Rig;
  return only;
}

void reset_rig() {
  rig() = {};
  layer::objects::platforms_taken = 0;
  for (int type = 0; type <= static_cast<int>(layer::ObjectType::event); ++type)
    layer::objects::failed_creation(static_cast<layer::ObjectType>(type)) = layer::kNoFinding;
}

void report_leaks() { layer::finish_explaining(); }

}  // namespace claro::test

namespace claro::layer {

const Options& options() { return test::rig().options; }

FindingId report(const Finding& finding, CallSite, const RelatedSite&) noexcept {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  test::rig().findings.push_back(finding);
  return test::rig().findings.size();
}

void report_unchecked(const std::string&) noexcept {}

}  // namespace claro::layer

cl_int clGetLayerInfo(cl_layer_info name, size_t, void* out, size_t*) {
  if (name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  *static_cast<cl_layer_api_version*>(out) = CL_LAYER_API_VERSION_100;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint slots, const cl_icd_dispatch* target, cl_uint* slots_out,
                   const cl_icd_dispatch** table_out) {
  *slots_out = std::min<cl_uint>(slots, sizeof(cl_icd_dispatch) / sizeof(void*));
  *table_out = &claro::test::start(*target);
  return CL_SUCCESS;
}
