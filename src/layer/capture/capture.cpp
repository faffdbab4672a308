// All that a launch which is not selected pays for is here.

#include "layer/capture/capture.h"

#include "layer/capture/observe.h"
#include "layer/capture/programs.h"
#include "layer/capture/readiness.h"
#include "layer/capture/session.h"
#include "layer/capture/stored_pointers.h"
#include "layer/explain/by_name.h"
#include "layer/explain/vendor.h"
#include "layer/findings.h"
#include "layer/handle_map.h"
#include "layer/patterns.h"
#include "layer/report/supervisor.h"
#include "rules/undeclared.h"

namespace claro::layer::capturing {
namespace {

using Way = GivenArgument::Way;

Dispatch below;
constinit HandleMap<WatchedKernel, 10> kernels;

cl_kernel watch(cl_kernel kernel, cl_kernel original = nullptr) {
  if (WatchedKernel* watched = kernel ? kernels.find_or_add(kernel) : nullptr)
    on_the_side([&] {
      watched->arguments.clear();
      watched->is_settled = false;
      watched->name = kernel_name(kernel);
      watched->matches = filter_keeps(request->kernels, watched->name);
      const WatchedKernel* cloned = original ? kernels.find(original) : nullptr;
      watched->reaches_further = cloned && cloned->reaches_further;
      if (cloned)
        watched->arguments = cloned->arguments;
      else if (watched->matches)
        watched->arguments.resize(ask<cl_uint>(vendor.clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS).value_or(0));
    });
  return kernel;
}

cl_int create_kernels(cl_program program, cl_uint room, cl_kernel* out, cl_uint* count_out) {
  cl_uint count = 0;
  if (!count_out && out) count_out = &count;
  const cl_int status = below.clCreateKernelsInProgram(program, room, out, count_out);
  if (status == CL_SUCCESS && out)
    for (cl_kernel kernel : std::span(out, *count_out)) watch(kernel);
  return status;
}

/// Null unless the call succeeded and the kernel's arguments are kept.
GivenArgument* argument_after(cl_int status, cl_kernel kernel, cl_uint index) {
  WatchedKernel* watched = status == CL_SUCCESS ? kernels.find(kernel) : nullptr;
  return watched && index < watched->arguments.size() ? &watched->arguments[index] : nullptr;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int status = below.clSetKernelArg(kernel, index, size, value);
  if (GivenArgument* argument = argument_after(status, kernel, index)) try {
      argument->way = value ? Way::value : Way::without_value;
      argument->size = size;
      if (value) argument->value.assign(static_cast<const char*>(value), size);
    } catch (const std::bad_alloc&) {
      argument->way = Way::unset;
    }
  return status;
}

cl_int note_pointer(cl_int status, Way way, cl_kernel kernel, cl_uint index, const void* pointer) {
  if (GivenArgument* argument = argument_after(status, kernel, index)) {
    argument->way = way;
    argument->pointer = pointer;
  }
  return status;
}

/// The switches for all indirect accesses to USM do not count, since SYCL sets them for every kernel.
cl_int set_execution_info(cl_kernel kernel, cl_kernel_exec_info name, size_t bytes, const void* value) {
  const cl_int status = below.clSetKernelExecInfo(kernel, name, bytes, value);
  WatchedKernel* watched = status == CL_SUCCESS && value && bytes != 0 ? kernels.find(kernel) : nullptr;
  if (watched)
    watched->reaches_further |=
        name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
        name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT ||
        (name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM && *static_cast<const cl_bool*>(value) != CL_FALSE);
  return status;
}

/// Counts a launch. Null unless it is selected.
WatchedKernel* select(cl_kernel kernel, uint64_t& number) {
  number = increment(counts->launches);
  WatchedKernel* watched = kernels.find(kernel);
  if (!watched || !watched->matches) return nullptr;
  const uint64_t place = request->kernels.empty() ? number : increment(counts->matching);
  return (request->launch ? place == *request->launch : !watched->is_settled) ? watched : nullptr;
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) {
  uint64_t number = 0;
  if (WatchedKernel* selected = select(kernel, number))
    return observe(below, {queue, kernel, dimensions, offset, global, local, wait_count, wait_list}, event, *selected,
                   number, /*is_task=*/false);
  return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, wait_count, wait_list, event);
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                    cl_event* event) {
  constexpr size_t kOne = 1;
  uint64_t number = 0;
  if (WatchedKernel* selected = select(kernel, number))
    return observe(below, {queue, kernel, 1, nullptr, &kOne, &kOne, wait_count, wait_list}, event, *selected, number,
                   /*is_task=*/true);
  return below.clEnqueueTask(queue, kernel, wait_count, wait_list, event);
}

/// For a function that the program fetches by name.
template <class Which>
struct ByName {
  template <class... Calls>
  static constexpr bool kIs = rules::OneOf<Which, Calls...>;

  static auto run(auto next, auto... values) {
    const auto result = next(values...);
    const std::tuple given(values...);
    if constexpr (kIs<call::clSetKernelArgMemPointerINTEL>)
      note_pointer(result, Way::usm_pointer, values...);
    else if constexpr (kIs<call::clSetKernelArgDevicePointerEXT>)
      note_pointer(result, Way::device_address, std::get<0>(given), std::get<1>(given), nullptr);
    else if constexpr (kIs<call::clCreateProgramWithILKHR>)
      note_il(result, std::get<1>(given), std::get<2>(given));
    else
      note_allocation(result, std::get<sizeof...(values) - 3>(given));
    return result;
  }
};

/// Null if it is none of them.
template <class... Calls>
void* wrap_any_of(std::string_view name, void* function) {
  void* wrapped = nullptr;
  ((wrapped = name == Calls::kInfo.name ? Thunks<ByName<Calls>, typename Calls::Function>::wrap(function) : wrapped),
   ...);
  return wrapped;
}

/// Its form differs between drivers, so its arguments are passed on unread.
uint64_t record_in_command_buffer(UnknownFunction& function, const UnknownFunction::Words& words) noexcept {
  if (!function.was_called.test_and_set())
    on_the_side([] { report_unchecked("launches in command buffers, which cannot be captured"); });
  return function.run(words);
}

void* wrap_function(const char* name, void* function) {
  if (!name || !function) return function;
  void* wrapped = name == call::clCommandNDRangeKernelKHR::kInfo.name
                      ? wrap_unknown(name, function, record_in_command_buffer)
                      : wrap_any_of<call::clSetKernelArgMemPointerINTEL, call::clSetKernelArgDevicePointerEXT,
                                    call::clCreateProgramWithILKHR, call::clHostMemAllocINTEL,
                                    call::clDeviceMemAllocINTEL, call::clSharedMemAllocINTEL>(name, function);
  return wrapped ? wrapped : function;
}

void follow_kernels(Dispatch& table) {
  below = table;
  table.clCreateKernel = [](auto... given) { return watch(below.clCreateKernel(given...)); };
  table.clCloneKernel = [](cl_kernel original, cl_int* status) {
    return watch(below.clCloneKernel(original, status), original);
  };
  table.clCreateKernelsInProgram = create_kernels;
  table.clSetKernelArg = set_argument;
  table.clSetKernelExecInfo = set_execution_info;
  table.clSetKernelArgSVMPointer = [](auto... given) {
    return note_pointer(below.clSetKernelArgSVMPointer(given...), Way::svm_pointer, given...);
  };
  table.clSVMAlloc = [](cl_context context, cl_svm_mem_flags flags, size_t bytes, cl_uint alignment) {
    void* start = below.clSVMAlloc(context, flags, bytes, alignment);
    note_allocation(start, bytes);
    return start;
  };
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = enqueue_task;
  table.clGetExtensionFunctionAddress = [](const char* name) {
    return wrap_function(name, below.clGetExtensionFunctionAddress(name));
  };
  table.clGetExtensionFunctionAddressForPlatform = [](cl_platform_id platform, const char* name) {
    return wrap_function(name, below.clGetExtensionFunctionAddressForPlatform(platform, name));
  };
}

}  // namespace
}  // namespace claro::layer::capturing

bool claro::layer::is_only_capturing() {
  return run_folder_has(capture::kRequestFile) && !run_folder_has(kWaitsOnlyFile);
}

const claro::layer::Dispatch& claro::layer::capture_launches(const Dispatch& next) {
  static Dispatch table = next;
  if (!capturing::join_session()) return table;
  capturing::follow_programs(table);
  capturing::follow_user_events_and_callbacks(table);
  capturing::follow_kernels(table);
  return table;
}
