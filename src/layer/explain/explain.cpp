// One template wraps every call. It tells what a call does from its signature, or else from which call it is.

#include "layer/explain/explain.h"

#include <tuple>

#include "layer/explain/accepted_mistakes.h"
#include "layer/explain/by_name.h"
#include "layer/explain/claro_driver.h"
#include "layer/explain/crash.h"
#include "layer/explain/device_enqueue.h"
#include "layer/explain/failure.h"
#include "layer/explain/inferences.h"
#include "layer/explain/lifetimes.h"
#include "layer/explain/regroup.h"
#include "layer/explain/svm_allocations.h"
#include "layer/report/supervisor.h"
#include "rules/check/check.h"

namespace claro::layer {
namespace {

void* wrap_function(cl_platform_id platform, const char* name, void* function);

template <class Which, class Function = Which::Function>
class Wrapper;

template <class Which, class Result, class... Parameters>
class Wrapper<Which, Result (*)(Parameters...)> {
 public:
  using Function = Result (*)(Parameters...);

  static Result from_table(Parameters... values) { return run(vendor.*Which::kSlot, values...); }

  [[gnu::always_inline]] static Result run(Function next, Parameters... values) {
    Wrapper wrapper(values...);
    wrapper.prepare();
    if constexpr (kReleases)
      return wrapper.release(next, values...);
    else if constexpr (std::is_same_v<Result, cl_int>)
      return wrapper.forward_with_status(next);
    else if constexpr (kEndsWith<cl_int*>)
      return wrapper.forward_with_error_code(next);
    else
      return wrapper.forward_without_status(next);
  }

 private:
  using Arguments = std::tuple<Parameters...>;
  static constexpr const CallInfo& kInfo = Which::kInfo;
  static constexpr size_t kCount = sizeof...(Parameters);

  template <class... Calls>
  static constexpr bool kIs = rules::OneOf<Which, Calls...>;
  template <class... Last>
  static constexpr bool kEndsWith = []<size_t... Index>(std::index_sequence<Index...>) {
    if constexpr (kCount < sizeof...(Last))
      return false;
    else
      return (std::is_same_v<std::tuple_element_t<kCount - sizeof...(Last) + Index, Arguments>, Last> && ...);
  }(std::index_sequence_for<Last...>());

  static constexpr bool kIsQuery = kEndsWith<size_t, void*, size_t*>;
  static constexpr bool kMakesEvent = (std::is_same_v<Parameters, cl_event*> || ...);
  static constexpr bool kMakesList =
      kIs<call::clCreateKernelsInProgram, call::clCreateSubDevices, call::clCreateSubDevicesEXT>;
  static constexpr bool kLaunches = kIs<call::clEnqueueNDRangeKernel, call::clEnqueueTask>;
  static constexpr bool kRebuilds = kIs<call::clBuildProgram, call::clCompileProgram>;
  static constexpr bool kSetsPointer =
      kIs<call::clSetKernelArgSVMPointer, call::clSetKernelArgMemPointerINTEL, call::clSetKernelArgDevicePointerEXT>;
  static constexpr bool kRetains =
      kIs<call::clRetainDevice, call::clRetainDeviceEXT, call::clRetainContext, call::clRetainCommandQueue,
          call::clRetainMemObject, call::clRetainSampler, call::clRetainProgram, call::clRetainKernel,
          call::clRetainEvent, call::clRetainCommandBufferKHR>;
  static constexpr bool kReleases =
      kIs<call::clReleaseDevice, call::clReleaseDeviceEXT, call::clReleaseContext, call::clReleaseCommandQueue,
          call::clReleaseMemObject, call::clReleaseSampler, call::clReleaseProgram, call::clReleaseKernel,
          call::clReleaseEvent, call::clReleaseCommandBufferKHR>;
  static constexpr bool kAllocates =
      kIs<call::clHostMemAllocINTEL, call::clDeviceMemAllocINTEL, call::clSharedMemAllocINTEL>;
  static constexpr bool kFrees = kIs<call::clMemFreeINTEL, call::clMemBlockingFreeINTEL>;

  explicit Wrapper(Parameters... values) : arguments_(values...) {
    ReleaseCheck check(kInfo);
    (check(values), ...);
    uses_released_ = check.has_reported;
  }

  template <size_t Index>
  auto& argument() {
    return std::get<Index>(arguments_);
  }

  static rules::LaunchSizes sizes_of(const Arguments& launch) {
    static constexpr size_t kOne = 1;
    if constexpr (kIs<call::clEnqueueTask>)
      return {1, nullptr, &kOne, &kOne};
    else
      return {std::get<2>(launch), std::get<3>(launch), std::get<4>(launch), std::get<5>(launch)};
  }

  /// What has to be said or done before the driver can crash.
  void prepare() {
    if constexpr (kLaunches) {
      has_released_argument_ = report_released_arguments(kInfo, argument<1>());
      check_default_queue(kInfo, argument<0>(), argument<1>());
      warning_ = warn_of_misread_range(argument<1>(), sizes_of(arguments_));
      watch_for_crash(argument<1>());
      note_launch();
    } else if constexpr (kIs<call::clCommandNDRangeKernelKHR>) {
      has_released_argument_ = report_released_arguments(kInfo, argument<3>());
      watch_for_crash(argument<3>());
    } else if constexpr (kIs<call::clEnqueueCommandBufferKHR>) {
      note_launch();
    } else if constexpr (kFrees) {
      was_allocated_ = svm_allocations::remove(argument<1>());
    } else if constexpr (kIs<call::clSetKernelArg>) {
      warning_ = std::apply(warn_of_host_pointer, arguments_);
    } else if constexpr (kIs<call::clGetDeviceIDs, call::clCreateContextFromType>) {
      listen_to_claro();
    } else if constexpr (kRebuilds || kIs<call::clSetEventCallback>) {
      if (Object* object = objects::find(argument<0>()); object && argument<kCount - 2>())
        object->lent.store(true, std::memory_order_relaxed);
    } else if constexpr (kIs<call::clSVMFree>) {
      if (argument<1>() && !svm_allocations::remove(argument<1>())) failed(CL_SUCCESS);
    } else if constexpr (kIs<call::clEnqueueSVMFree>) {
      if (argument<2>() && !argument<3>())  // now, since the addresses may be given out again at any moment
        for (const void* pointer : std::span(argument<2>(), argument<1>())) svm_allocations::remove(pointer);
    }
  }

  /// The count falls first, since another thread may be given the address as soon as the driver frees it.
  cl_int release(Function next, auto handle) {
    Object* object = objects::find(handle, *kHandleType<decltype(handle)>);
    const bool counted = object && !object->released();
    if (counted) object->references.fetch_sub(1, std::memory_order_release);
    const cl_int status = next(handle);
    if (status == CL_SUCCESS) [[likely]]
      return status;
    if (counted) ++object->references;
    return failed(status);
  }

  cl_int forward_with_status(Function next) {
    [[maybe_unused]] cl_uint length = 0;
    if constexpr (kMakesList)
      if (auto& length_out = argument<kCount - 1>(); !length_out && argument<kCount - 2>()) length_out = &length;
    cl_int status = std::apply(next, arguments_);
    if (status != CL_SUCCESS) [[unlikely]]
      status = failed(status);
    if (status == CL_SUCCESS) succeeded();
    if constexpr (kIs<call::clEnqueueSVMFree>)  // what it was to free may be live after all
      if (status != CL_SUCCESS && argument<2>()) svm_allocations::lose_track();
    if (status != CL_SUCCESS && was_allocated_) svm_allocations::lose_track();
    return status;
  }

  Result forward_with_error_code(Function next) {
    cl_int own_status = CL_SUCCESS;
    cl_int*& status = argument<kCount - 1>();
    if (!status) status = &own_status;
    const Result result = std::apply(next, arguments_);
    if (result) made(result);
    if constexpr (kIs<call::clLinkProgram>) {  // it may return a program to hold its log
      if (*status != CL_SUCCESS) failed(*status, result);
    } else if (!result) [[unlikely]] {
      failed(*status);
    }
    return result;
  }

  Result forward_without_status(Function next) {
    if constexpr (kIs<call::clSVMFree>) {
      std::apply(next, arguments_);
      take_claros_reason(kInfo.name);  // it has been told
    } else if constexpr (kIs<call::clSVMAlloc>) {
      void* start = std::apply(next, arguments_);
      if (start)
        svm_allocations::add(argument<0>(), start, argument<2>());
      else
        failed(CL_SUCCESS);
      return start;
    } else {
      static_assert(kIs<call::clGetExtensionFunctionAddress, call::clGetExtensionFunctionAddressForPlatform>);
      return wrap_function(platform_among(arguments_), argument<kCount - 1>(), std::apply(next, arguments_));
    }
  }

  template <class Made>
  void made(Made result) {
    if constexpr (std::is_same_v<Made, cl_context>) note_context();
    if constexpr (kIs<call::clCloneKernel>)
      kernel_made(result, kInfo, argument<0>());
    else if constexpr (std::is_same_v<Made, cl_kernel>)
      kernel_made(result, kInfo, nullptr);
    else if constexpr (kIs<call::clCreateCommandBufferKHR>)
      command_buffer_made(result, kInfo, *argument<1>());
    else if constexpr (kAllocates)
      svm_allocations::add(argument<0>(), result, argument<kCount - 3>());
    else if constexpr (Handle<Made>)
      objects::add(result, *kHandleType<Made>, kInfo);
    else
      succeeded();  // a mapping
  }

  void succeeded() {
    if constexpr (kMakesEvent) {
      if (cl_event* event = std::get<cl_event*>(arguments_)) made(*event);
    } else if constexpr (kMakesList) {
      if (const auto* list = argument<kCount - 2>())
        for (const auto handle : std::span(list, *argument<kCount - 1>())) made(handle);
    } else if constexpr (kRetains) {
      if (Object* object = objects::find(argument<0>(), *kHandleType<std::tuple_element_t<0, Arguments>>);
          object && !(object->released() && objects::incomplete))
        object->references.fetch_add(1, std::memory_order_relaxed);
    } else if constexpr (kIs<call::clSetKernelArg>) {
      std::apply(argument_set, arguments_);
    } else if constexpr (kSetsPointer) {
      pointer_set(argument<0>(), argument<1>(), Argument::of(argument<2>()).bits);
    } else if constexpr (kIs<call::clFinalizeCommandBufferKHR>) {
      if (Object* buffer = objects::find(argument<0>())) buffer->command_buffer.is_finalized = true;
    } else if constexpr (kRebuilds) {
      if (Object* program = objects::find(argument<0>())) program->failed_build = kNoFinding;
    } else if constexpr (kIs<call::clGetPlatformIDs>) {
      listen_to_claro();
      if (argument<1>()) objects::platforms_taken = std::max(objects::platforms_taken.load(), argument<0>());
    } else if constexpr (kIsQuery && kCount == 5) {
      const auto& [object, name, size, answer, size_out] = arguments_;
      if (answer) answer_given(name, size_out ? std::min(size, *size_out) : size, answer);
    }
  }

  static Arguments typed(const Call& erased) {
    [[maybe_unused]] size_t index = 0;
    return {erased.arguments[index++].as<Parameters>()...};
  }

  static void examine(Inquiry& inquiry, const FailedCall& failed) {
    const Arguments given = typed(failed);
    std::apply([&](auto... values) { rules::check(Which{}, inquiry, values...); }, given);
    using rules::BuildStep, std::get;
    if constexpr (kIs<call::clGetPlatformIDs>) infer_no_platform(inquiry);
    if constexpr (kIs<call::clGetDeviceIDs, call::clCreateContextFromType>)
      infer_no_device(inquiry, get<0>(given), get<1>(given));
    if constexpr (kRebuilds)
      infer_failed_build(inquiry, kIs<call::clBuildProgram> ? BuildStep::build : BuildStep::compile, get<0>(given),
                         nullptr, get<3>(given));
    if constexpr (kIs<call::clLinkProgram>)
      infer_failed_build(inquiry, BuildStep::link, failed.linked, get<0>(given), get<3>(given));
    if constexpr (kLaunches) infer_refused_launch(inquiry, get<0>(given), get<1>(given), sizes_of(given));
  }

  static bool repair(Inquiry& inquiry, const FailedCall& failed, Explanation& explanation) {
    const Arguments given = typed(failed);
    using std::get;
    return regroup(inquiry,
                   {get<0>(given), get<1>(given), sizes_of(given), get<6>(given), get<7>(given), get<8>(given)},
                   explanation);
  }

  static constexpr std::optional<ObjectType> product() {
    if (kMakesEvent) return ObjectType::event;
    if (kIs<call::clGetPlatformIDs>) return ObjectType::platform;
    if (kIs<call::clCreateKernelsInProgram>) return ObjectType::kernel;
    if (kIs<call::clGetDeviceIDs> || kMakesList) return ObjectType::device;
    return kHandleType<Result>;
  }

  /// So that the failures that follow from this one can point at `origin`.
  static void remember(const Arguments& given, cl_program program, FindingId origin) {
    if constexpr (product().has_value()) objects::failed_creation(*product()) = origin;
    if constexpr (kRebuilds) program = std::get<0>(given);
    if (Object* built = program ? objects::find(program, ObjectType::program) : nullptr) built->failed_build = origin;
    if constexpr (kSetsPointer || kIs<call::clSetKernelArg>)
      argument_refused(std::get<0>(given), std::get<1>(given), origin);
  }

  cl_int failed(cl_int status, cl_program linked = nullptr) {
    const bool is_for_released = status == CL_INVALID_KERNEL_ARGS || status == CL_INVALID_MEM_OBJECT;
    if (!uses_released_ && !(has_released_argument_ && is_for_released))
      return explain(arguments_, status, linked, warning_);
    take_claros_reason(kInfo.name);  // the cause was told before the call, which might have crashed
    return status;
  }

  /// It takes a copy, so that a call that succeeds can keep its arguments in registers.
  [[gnu::cold, gnu::noinline]] static cl_int explain(Arguments given, cl_int status, cl_program linked,
                                                     FindingId warning) {
    const auto erased =
        std::apply([](auto... value) { return std::array<Argument, kCount>{Argument::of(value)...}; }, given);
    FailedCall failed{{kInfo, erased}, status, kIsQuery, linked, warning, examine};
    if constexpr (kIs<call::clEnqueueNDRangeKernel>) failed.repair = repair;
    const Reported reported = explain_failure(failed);
    if (reported.status == status) remember(given, linked, reported.origin);
    return reported.status;
  }

  Arguments arguments_;
  bool uses_released_, has_released_argument_ = false, was_allocated_ = false;
  FindingId warning_ = kNoFinding;
};

template <class Which>
using Stage = Wrapper<Which>;

uint64_t around_unknown(UnknownFunction& function, const UnknownFunction::Words& words) noexcept {
  if (!function.was_called.test_and_set()) unknown_function_used(function.name);
  return function.run(words);
}

void* wrap_function(cl_platform_id platform, const char* name, void* function) {
  if (!function || !name) return function;
  if (void* wrapped = wrap_by_name<Stage>(platform, name, function, around_unknown)) return wrapped;
  unknown_function_used(name);
  return function;
}

}  // namespace

const Dispatch& explain_calls(const Dispatch& next) {
  static Dispatch table;
  table = vendor = next;
#define CLARO_CALL(name, parameters) \
  if (next.name) table.name = Wrapper<call::name>::from_table;
#include "rules/api_calls.def"
#undef CLARO_CALL
  return table;
}

void finish_explaining() { on_the_side(report_leaks); }

}  // namespace claro::layer
