#include "api/launch.h"

#include <atomic>
#include <cstring>

#include "api/checking.h"
#include "api/dispatch.h"
#include "api/enqueue.h"
#include "api/kernel.h"
#include "api/nesting.h"
#include "rules/launch.h"
#include "support/arithmetic.h"

namespace claro::api {
namespace {

constinit std::atomic<abi::LaunchObserver> launch_observer = nullptr;

/// The range as the application passes it.
struct Sizes {
  cl_uint dimensions;
  const size_t *offset, *global, *local;
};

rules::LaunchFacts facts_of_launch(const BuiltKernel& target, const Sizes& sizes) {
  const auto given = [&](const size_t* values) { return std::span(values, values ? sizes.dimensions : 0); };
  const runtime::DeviceLimits& limits = target.device.limits();
  return {
      .kernel = target.kernel.info().name,
      .offset = given(sizes.offset),
      .global = given(sizes.global),
      .local = given(sizes.local),
      .required_size = target.required_size(),
      .kernel_group_limit = target.built.kernel->max_group_size(),
      .kernel_local_bytes = target.local_bytes(),
      .uniform_only = target.built.info->uniform_groups_only,
      .device_group_limit = limits.group_size,
      .item_limits = limits.item_sizes,
      .device_local_bytes = limits.local_bytes,
  };
}

runtime::NdRange range_of(const rules::LaunchFacts& launch) {
  runtime::NdRange range{.dimensions = static_cast<cl_uint>(launch.global.size()),
                         .local = launch.local.empty() ? launch.required_size : runtime::Size3{1, 1, 1}};
  std::ranges::copy(launch.offset, range.offset.begin());
  std::ranges::copy(launch.global, range.global.begin());
  std::ranges::copy(launch.local, range.local.begin());
  return range;
}

/// Checks a launch and makes it `result`, ready to run. An empty range leaves that as it is.
void prepare_launch(runtime::Queue& queue, const runtime::Kernel& kernel, const Sizes& sizes,
                    abi::LaunchObserver observer, runtime::Work& result) {
  const BuiltKernel target(kernel, queue.device());
  require(rules::dimensions_valid(kernel.info().name, sizes.dimensions));
  if (const auto unset = kernel.first_unset_argument()) throw rules::argument_unset(facts_of_argument(kernel, *unset));
  const rules::LaunchFacts facts = facts_of_launch(target, sizes);
  require(rules::launch_valid(facts));
  if (!sizes.global || volume(facts.global) == 0) return;

  auto& work = result.emplace<runtime::Launch>();
  work.range = range_of(facts);
  if (target.built.info->uses_device_enqueue) work.nesting = make_nesting(queue, target.built.info->name);
  if (const auto released = kernel.capture(target.device, work))
    throw rules::argument_released(facts_of_argument(kernel, *released));
  if (abi::checks_in_force() != abi::Checks::none) work.checking = make_checking(queue, kernel);
  if (observer) work.observed = observer();
  kernel.best_form(target.device).prepare(work);
  if (work.observed) std::ranges::copy(work.range.local, work.observed->facts.local_size);
}

void launch(const NewCommand& command, cl_kernel kernel, const Sizes& sizes) {
  prepare_launch(command.queue(), command.use<runtime::Kernel>(kernel), sizes,
                 launch_observer.load(std::memory_order_relaxed), command.work());
  command.submit();
}

cl_int enqueue_range(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint wait_count, const cl_event* wait_list,
                     cl_event* event) noexcept {
  return guard("clEnqueueNDRangeKernel", queue, [&] {
    launch({queue, CL_COMMAND_NDRANGE_KERNEL, {wait_count, wait_list, event}}, kernel,
           {dimensions, offset, global, local});
  });
}

cl_int enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint wait_count, const cl_event* wait_list,
                    cl_event* event) noexcept {
  return guard("clEnqueueTask", queue, [&] {
    const size_t one = 1;
    launch({queue, CL_COMMAND_TASK, {wait_count, wait_list, event}}, kernel, {1, nullptr, &one, &one});
  });
}

cl_int enqueue_native(cl_command_queue queue, void (*function)(void*), void* arguments, size_t bytes, cl_uint count,
                      const cl_mem* buffers, const void** places, cl_uint wait_count, const cl_event* wait_list,
                      cl_event* event) noexcept {
  return guard("clEnqueueNativeKernel", queue, [&] {
    const NewCommand command(queue, CL_COMMAND_NATIVE_KERNEL, {wait_count, wait_list, event});
    const runtime::Device& device = command.queue().device();
    if (!device.uses_host_memory()) throw rules::feature_absent(rules::Optional::native_kernels);
    require(rules::native_kernel_valid({function != nullptr, arguments, bytes, count, buffers, places}));

    auto& work = command.work().emplace<runtime::HostCall>();
    const auto* start = static_cast<const std::byte*>(arguments);
    std::vector<std::byte> copy(start, start + bytes);
    for (cl_uint index = 0; index < count; ++index) {
      uint64_t address = 0;
      if (buffers[index]) {
        auto& buffer = command.use<runtime::Buffer>(buffers[index]);
        static_cast<void>(facts_of(buffer));  // refuses what is not a plain buffer
        work.buffers.emplace_back(buffer);
        address = buffer.address_on(device);
      }
      std::memcpy(&copy[static_cast<const std::byte*>(places[index]) - start], &address, sizeof address);
    }
    work.function = [function, copy = std::move(copy)]() mutable { function(copy.data()); };
    command.submit();
  });
}

}  // namespace

void observe_launches(abi::LaunchObserver observer) noexcept { launch_observer = observer; }

cl_int get_suggested_local_size(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                                const size_t* global, size_t* local) noexcept {
  return guard("clGetKernelSuggestedLocalWorkSizeKHR", queue, [&] {
    // A launch that is prepared and never submitted gives the very size that the real one will have.
    const NewCommand trial(queue, CL_COMMAND_NDRANGE_KERNEL, {});
    const auto& subject = trial.use<runtime::Kernel>(kernel);
    require(rules::pointer_given("suggested_local_work_size", local));
    prepare_launch(trial.queue(), subject, {dimensions, offset, global, nullptr}, nullptr, trial.work());
    const auto* prepared = std::get_if<runtime::Launch>(&trial.work());
    if (!prepared) throw rules::range_empty(subject.info().name);
    std::copy_n(prepared->range.local.begin(), dimensions, local);
    // A device may round up the range of a kernel that cannot tell, but the application may not.
    for (cl_uint d = 0; d < dimensions && subject.info().uniform_groups_only; ++d)
      while (global[d] % local[d] != 0) --local[d];
  });
}

void add_launch_calls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = enqueue_task;
  table.clEnqueueNativeKernel = enqueue_native;
}

}  // namespace claro::api
