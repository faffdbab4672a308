// One template wraps every call. It tells what a call does from its signature and its name.

#include "layer/explain/explain.h"

#include <tuple>

#include "layer/explain/claro_driver.h"
#include "layer/explain/crash.h"
#include "layer/explain/device_enqueue.h"
#include "layer/explain/failure.h"
#include "layer/explain/lifetimes.h"

namespace claro::layer {
namespace {

template <auto Slot, class Function = std::remove_reference_t<decltype(vendor.*Slot)>>
class Wrapper;

template <auto Slot, class Result, class... Parameters>
class Wrapper<Slot, Result (*)(Parameters...)> {
 public:
  static Result call(Parameters... values) {
    ReleaseCheck check(kInfo);
    (check(values), ...);
    Arguments arguments{values...};
    if constexpr (is("clEnqueueNDRangeKernel") || is("clEnqueueTask")) {
      check_arguments_live(kInfo, std::get<1>(arguments));
      check_default_queue(kInfo, std::get<0>(arguments), std::get<1>(arguments));
      watch_for_crash(std::get<1>(arguments));
    }
    if constexpr (is("clGetDeviceIDs") || is("clCreateContextFromType")) listen_to_claro();
    if constexpr (is("clSetEventCallback") || is("clBuildProgram") || is("clCompileProgram"))
      lend_to_callback(arguments);

    if constexpr (kInfo.name.starts_with("clRelease"))
      return release(values...);
    else if constexpr (std::is_same_v<Result, cl_int>)
      return forward_with_status(arguments);
    else if constexpr (has("errcode_ret"))
      return forward_with_error_code(arguments);
    else
      return forward_without_status(arguments);
  }

 private:
  using Arguments = std::tuple<Parameters...>;
  static constexpr const CallInfo& kInfo = kCallInfo<Slot>;
  static constexpr size_t kCount = sizeof...(Parameters);

  static consteval bool is(std::string_view name) { return kInfo.name == name; }
  static consteval bool has(std::string_view part) { return kInfo.parameters.find(part) != std::string_view::npos; }
  static constexpr bool kIsQuery = kInfo.parameters.ends_with("param_value_size_ret");
  static constexpr bool kMakesEvent = (std::is_same_v<Parameters, cl_event*> || ...);
  static constexpr bool kMakesList =
      kInfo.name == "clCreateKernelsInProgram" || kInfo.name.starts_with("clCreateSubDevices");

  /// The count falls first, since another thread may be given the address as soon as the driver frees it.
  static cl_int release(auto handle) {
    Object* object = objects::find(handle, *kHandleType<decltype(handle)>);
    const bool counted = object && !object->released();
    if (counted) object->references.fetch_sub(1, std::memory_order_release);
    const cl_int status = (vendor.*Slot)(handle);
    if (status == CL_SUCCESS) [[likely]]
      return status;
    if (counted) ++object->references;
    return failed({handle}, status);
  }

  static cl_int forward_with_status(Arguments& arguments) {
    [[maybe_unused]] cl_uint length = 0;
    if constexpr (kMakesList)
      if (auto& length_out = std::get<kCount - 1>(arguments); !length_out && std::get<kCount - 2>(arguments))
        length_out = &length;
    cl_int status = std::apply(vendor.*Slot, arguments);
    if (status != CL_SUCCESS) [[unlikely]]
      status = failed(arguments, status);
    if (status == CL_SUCCESS) succeeded(arguments);
    return status;
  }

  static Result forward_with_error_code(Arguments& arguments) {
    cl_int own_status = CL_SUCCESS;
    cl_int*& status = std::get<kCount - 1>(arguments);
    if (!status) status = &own_status;
    const Result result = std::apply(vendor.*Slot, arguments);
    if (result) made(result, arguments);
    if constexpr (is("clLinkProgram")) {  // it may return a program to hold its log
      if (*status != CL_SUCCESS) failed(arguments, *status, result);
    } else if (!result) [[unlikely]] {
      failed(arguments, *status);
    }
    return result;
  }

  static Result forward_without_status(const Arguments& arguments) {
    if constexpr (std::is_void_v<Result>) {
      std::apply(vendor.*Slot, arguments);
    } else {
      const Result result = std::apply(vendor.*Slot, arguments);
      if constexpr (has("func_name")) {
        if (result) extension_taken(std::get<kCount - 1>(arguments));
      } else if (!result) {
        failed(arguments, CL_SUCCESS);
      }
      return result;
    }
  }

  static void lend_to_callback(const Arguments& arguments) {
    if (Object* object = objects::find(std::get<0>(arguments)); object && std::get<kCount - 2>(arguments))
      object->lent.store(true, std::memory_order_relaxed);
  }

  template <class Made>
  static void made(Made result, [[maybe_unused]] const Arguments& arguments) {
    if constexpr (is("clCloneKernel"))
      kernel_made(result, kInfo, std::get<0>(arguments));
    else if constexpr (std::is_same_v<Made, cl_kernel>)
      kernel_made(result, kInfo, nullptr);
    else if constexpr (Handle<Made>)
      objects::add(result, *kHandleType<Made>, kInfo);
    else
      succeeded(arguments);  // a mapping
  }

  static void succeeded([[maybe_unused]] const Arguments& arguments) {
    if constexpr (kMakesEvent) {
      if (cl_event* event = std::get<cl_event*>(arguments)) made(*event, arguments);
    } else if constexpr (kMakesList) {
      if (const auto* list = std::get<kCount - 2>(arguments))
        for (const auto handle : std::span(list, *std::get<kCount - 1>(arguments))) made(handle, arguments);
    } else if constexpr (kInfo.name.starts_with("clRetain")) {
      const auto handle = std::get<0>(arguments);
      if (Object* object = objects::find(handle, *kHandleType<std::decay_t<decltype(handle)>>);
          object && !(object->released() && objects::incomplete))
        object->references.fetch_add(1, std::memory_order_relaxed);
    } else if constexpr (is("clSetKernelArg")) {
      std::apply(argument_set, arguments);
    } else if constexpr (is("clSetKernelArgSVMPointer")) {
      argument_set(std::get<0>(arguments), std::get<1>(arguments), 0, nullptr);
    } else if constexpr (is("clBuildProgram") || is("clCompileProgram")) {
      if (Object* program = objects::find(std::get<0>(arguments))) program->failed_build = kNoFinding;
    } else if constexpr (is("clGetPlatformIDs")) {
      listen_to_claro();
      if (std::get<1>(arguments))
        objects::platforms_taken = std::max(objects::platforms_taken.load(), std::get<0>(arguments));
    } else if constexpr (kIsQuery && kCount == 5) {
      const auto& [object, name, size, answer, size_out] = arguments;
      if (answer) answer_given(name, size_out ? std::min(size, *size_out) : size, answer);
    }
  }

  static constexpr std::optional<ObjectType> product() {
    if (kMakesEvent) return ObjectType::event;
    if (kInfo.name == "clGetPlatformIDs") return ObjectType::platform;
    if (kInfo.name == "clCreateKernelsInProgram") return ObjectType::kernel;
    if (kInfo.name == "clGetDeviceIDs" || kMakesList) return ObjectType::device;
    return kHandleType<Result>;
  }

  static cl_int ask_size(const Call& call, size_t* size) {
    size_t index = 0;
    Arguments arguments{call.arguments[index++].as<Parameters>()...};
    std::get<kCount - 3>(arguments) = 0;
    std::get<kCount - 2>(arguments) = nullptr;
    std::get<kCount - 1>(arguments) = size;
    return std::apply(vendor.*Slot, arguments);
  }

  [[gnu::cold, gnu::noinline]] static cl_int failed(const Arguments& arguments, cl_int status,
                                                    cl_program linked = nullptr) {
    const auto erased =
        std::apply([](auto... value) { return std::array<Argument, kCount>{Argument::of(value)...}; }, arguments);
    SizeQuery size_query = nullptr;
    if constexpr (kIsQuery) size_query = ask_size;
    return explain_failure({kInfo, erased}, {status, product(), linked}, size_query);
  }
};

}  // namespace

const cl_icd_dispatch& explain_calls(const cl_icd_dispatch& next) {
  static cl_icd_dispatch table;
  table = vendor = next;
#define CLARO_CALL(name, parameters) \
  if (next.name) table.name = Wrapper<&cl_icd_dispatch::name>::call;
#include "layer/calls.def"
#undef CLARO_CALL
  return table;
}

void finish_explaining() { on_the_side(report_leaks); }

}  // namespace claro::layer
