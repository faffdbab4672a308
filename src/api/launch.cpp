#include "api/launch.h"

#include <atomic>
#include <cstring>

#include "api/argument_limits.h"
#include "api/checking.h"
#include "api/enqueue.h"
#include "api/entry.h"
#include "api/kernel.h"
#include "api/nesting.h"
#include "api/shared_pointers.h"
#include "runtime/arguments.h"
#include "support/arithmetic.h"
#include "support/imposed_limits.h"

namespace claro::api {
namespace {

constinit std::atomic<abi::LaunchObserver> launch_observer = nullptr;

using Sizes = rules::LaunchSizes;

runtime::NdRange range_of(const BuiltKernel& target, const Sizes& sizes) {
  runtime::NdRange range{.dimensions = sizes.dimensions,
                         .local = sizes.local ? runtime::Size3{1, 1, 1} : target.required_size()};
  for (cl_uint axis = 0; axis < sizes.dimensions; ++axis) {
    if (sizes.offset) range.offset[axis] = sizes.offset[axis];
    range.global[axis] = sizes.global[axis];
    if (sizes.local) range.local[axis] = sizes.local[axis];
  }
  return range;
}

void require_arguments_in_reach(const BuiltKernel& target, const runtime::Launch& launch) {
  const runtime::Context& context = target.kernel.context();
  if (context.memories().size() == 1 || !context.shared_memory.has_distant_memory()) return;
  const std::vector<abi::ArgumentInfo>& arguments = target.kernel.info().arguments;
  for (cl_uint index = 0; index < arguments.size(); ++index)
    if (arguments[index].takes_buffer())
      require_reach(context, &target.device, reinterpret_cast<const void*>(value_of(arguments[index], launch)),
                    [&] { return describe(facts_of_argument(target.kernel, index)); });
}

/// Makes a launch `result`, ready to run. An empty range leaves that as it is.
void prepare_launch(runtime::Queue& queue, const runtime::Kernel& kernel, const Sizes& sizes,
                    abi::LaunchObserver observer, runtime::Work& result) {
  if (!sizes.global || volume(std::span(sizes.global, sizes.dimensions)) == 0) return;
  const BuiltKernel target{kernel, queue.device(), *kernel.on(queue.device())};
  auto& work = result.emplace<runtime::Launch>();
  work.range = range_of(target, sizes);
  if (target.built.info->uses_device_enqueue) work.nesting = make_nesting(queue, target.built.info->name);
  if (const auto released = kernel.capture(target.device, work))
    throw rules::argument_released(facts_of_argument(kernel, *released));
  require_arguments_in_reach(target, work);
  if (imposed_limits()) require_imposed_limits(kernel, target.device);
  if (abi::checks_in_force() != abi::Checks::none) work.checking = make_checking(queue, kernel);
  if (observer) work.observed = observer();
  work.has_given_local_size = work.range.local[0] != 0;
  work.kernel = &kernel.best_form(target.device);
  work.kernel->prepare(work);
  if (work.observed) std::ranges::copy(work.range.local, work.observed->facts.local_size);
}

void launch(const NewCommand& command, cl_kernel kernel, const Sizes& sizes) {
  prepare_launch(command.queue(), unwrap<runtime::Kernel>(kernel), sizes,
                 launch_observer.load(std::memory_order_relaxed), command.work());
  command.submit();
}

void enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                   const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
                   cl_event* event) {
  launch({queue, CL_COMMAND_NDRANGE_KERNEL, {wait_count, wait_list, event}}, kernel,
         {dimensions, offset, global, local});
}

void enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                  cl_event* event) {
  const size_t one = 1;
  launch({queue, CL_COMMAND_TASK, {wait_count, wait_list, event}}, kernel, {1, nullptr, &one, &one});
}

void enqueue_native(cl_command_queue queue, void (*function)(void*), void* arguments, size_t bytes, cl_uint count,
                    const cl_mem* buffers, const void** places, cl_uint wait_count, const cl_event* wait_list,
                    cl_event* event) {
  const NewCommand command(queue, CL_COMMAND_NATIVE_KERNEL, {wait_count, wait_list, event});
  const runtime::Device& device = command.queue().device();

  auto& work = command.work().emplace<runtime::HostCall>();
  const auto* start = static_cast<const std::byte*>(arguments);
  std::vector<std::byte> copy(start, start + bytes);
  for (cl_uint index = 0; index < count; ++index) {
    uint64_t address = 0;
    if (buffers[index]) {
      auto& buffer = unwrap<runtime::Buffer>(buffers[index]);
      work.buffers.emplace_back(buffer);
      address = buffer.address_on(device);
    }
    std::memcpy(&copy[static_cast<const std::byte*>(places[index]) - start], &address, sizeof address);
  }
  work.function = [function, copy = std::move(copy)]() mutable { function(copy.data()); };
  command.submit();
}

void suggest_local_size(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                        const size_t* global, size_t* local) {
  // A launch that is prepared and never submitted gives the very size that the real one will have.
  const NewCommand trial(queue, CL_COMMAND_NDRANGE_KERNEL, {});
  const auto& subject = unwrap<runtime::Kernel>(kernel);
  prepare_launch(trial.queue(), subject, {dimensions, offset, global, nullptr}, nullptr, trial.work());
  std::copy_n(std::get<runtime::Launch>(trial.work()).range.local.begin(), dimensions, local);
  // A device may round up the range of a kernel that cannot tell, but the application may not.
  for (cl_uint d = 0; d < dimensions && subject.info().uniform_groups_only; ++d)
    local[d] = largest_divisor(global[d], local[d]);
}

}  // namespace

runtime::Work launch_work(runtime::Queue& queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                          const size_t* global, const size_t* local) {
  runtime::Work work;
  prepare_launch(queue, unwrap<runtime::Kernel>(kernel), {dimensions, offset, global, local}, nullptr, work);
  return work;
}

void observe_launches(abi::LaunchObserver observer) noexcept { launch_observer = observer; }

clGetKernelSuggestedLocalWorkSizeKHR_fn suggested_size_extension() {
  return Entry<call::clGetKernelSuggestedLocalWorkSizeKHR, suggest_local_size>::run;
}

void add_launch_calls(rules::Dispatch& table) {
  serve<call::clEnqueueNDRangeKernel, enqueue_range>(table);
  serve<call::clEnqueueTask, enqueue_task>(table);
  serve<call::clEnqueueNativeKernel, enqueue_native>(table);
  serve<call::clGetKernelSuggestedLocalWorkSize, suggest_local_size>(table);
}

}  // namespace claro::api
