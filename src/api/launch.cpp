#include "api/launch.h"

#include <atomic>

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

void launch(const NewCommand& command, cl_kernel handle, const Sizes& sizes) {
  const auto& kernel = command.use<runtime::Kernel>(handle);
  const BuiltKernel target(kernel, command.queue().device());
  require(rules::dimensions_valid(kernel.info().name, sizes.dimensions));
  if (const auto unset = kernel.first_unset_argument()) throw rules::argument_unset(facts_of_argument(kernel, *unset));
  const rules::LaunchFacts facts = facts_of_launch(target, sizes);
  require(rules::launch_valid(facts));

  if (sizes.global && volume(facts.global) > 0) {  // an empty range only keeps its place in the order
    auto& work = command.work().emplace<runtime::Launch>();
    work.range = range_of(facts);
    if (target.built.info->uses_device_enqueue) work.nesting = make_nesting(command.queue(), target.built.info->name);
    if (const auto released = kernel.capture(target.device, work))
      throw rules::argument_released(facts_of_argument(kernel, *released));
    if (const abi::LaunchObserver observer = launch_observer.load(std::memory_order_relaxed))
      work.observed = observer();
    target.built.kernel->prepare(work);
    if (work.observed) std::ranges::copy(work.range.local, work.observed->facts.local_size);
  }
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

}  // namespace

void observe_launches(abi::LaunchObserver observer) noexcept { launch_observer = observer; }

void add_launch_calls(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = enqueue_range;
  table.clEnqueueTask = enqueue_task;
}

}  // namespace claro::api
