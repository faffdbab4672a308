#pragma once

// The checks of clSetKernelArg and of launches.

#include <cstring>

#include "rules/check/common.h"
#include "support/arithmetic.h"

namespace claro::rules {

/// `value` has the size of a handle, or is null.
template <Handle H>
H handle_at(const void* value) {
  H handle = nullptr;
  if (value) std::memcpy(static_cast<void*>(&handle), value, sizeof(H));
  return handle;
}

ArgumentFacts check_argument(AnyFacts auto& facts, cl_kernel kernel, cl_uint index) {
  check_live(facts, kernel);
  if (const size_t count = facts.argument_count(kernel); index >= count)
    require(argument_exists(facts.kernel_name(kernel), index, count));
  return facts.argument(kernel, index);
}

void check_memory_argument(AnyFacts auto& facts, cl_kernel kernel, const ArgumentFacts& argument, cl_mem value) {
  const ObjectType wanted = argument.kind == ArgumentKind::pipe    ? ObjectType::pipe
                            : argument.kind == ArgumentKind::image ? ObjectType::image
                                                                   : ObjectType::memory;
  if (!value && wanted == ObjectType::memory) return;
  const std::optional<MemoryFacts> memory = facts.find_memory(value);
  if (!memory && wanted == ObjectType::memory) throw argument_not_memory(argument, value);
  if (!memory) throw argument_of_wrong_kind(argument, wanted, {value});
  if (memory->kind != wanted) throw argument_of_wrong_kind(argument, wanted, {value, memory->kind});
  if (memory->context != facts.context_of(kernel, ObjectType::kernel)) throw argument_of_other_context(argument);
  if (wanted == ObjectType::image) require(image_access_valid(argument, memory->flags));
}

void check_sampler_argument(Facts& facts, cl_kernel kernel, const ArgumentFacts& argument, cl_sampler value);
void check_queue_argument(Facts& facts, cl_kernel kernel, const ArgumentFacts& argument, cl_command_queue value);
/// For an argument whose type or size only the driver knows.
void check_refused_argument(Facts& facts, const ArgumentFacts& argument, size_t size, const void* value);

void check_clSetKernelArg(AnyFacts auto& facts, cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const ArgumentFacts argument = check_argument(facts, kernel, index);
  require(argument_valid(argument, size, value));
  if (argument.takes_memory()) check_memory_argument(facts, kernel, argument, handle_at<cl_mem>(value));
  if (argument.kind == ArgumentKind::sampler)
    check_sampler_argument(facts, kernel, argument, handle_at<cl_sampler>(value));
  if (argument.kind == ArgumentKind::queue)
    check_queue_argument(facts, kernel, argument, handle_at<cl_command_queue>(value));
  if (facts.refusal()) check_refused_argument(facts, argument, size, value);
}

Failure kernel_not_built(Facts& facts, cl_kernel kernel, cl_device_id device);

/// The range as the application passes it.
struct LaunchSizes {
  cl_uint dimensions;
  const size_t *offset, *global, *local;

  /// At least what a group will have, unless the driver chooses.
  [[nodiscard]] uint64_t group_items() const {
    return local && dimensions <= 3 ? volume(std::span(local, dimensions)) : 1;
  }

  void put_in(LaunchFacts& launch) const {
    launch.offset = {offset, offset ? dimensions : 0};
    launch.global = {global, global ? dimensions : 0};
    launch.local = {local, local ? dimensions : 0};
  }
};

void check_launch(AnyFacts auto& facts, const QueueFacts& queue, cl_kernel kernel, const LaunchSizes& sizes) {
  check_member(facts, ObjectType::queue, queue.context, kernel);
  std::optional<LaunchFacts> launch = facts.launch_limits(kernel, queue.device, sizes.group_items());
  if (!launch) throw kernel_not_built(facts, kernel, queue.device);
  require(dimensions_valid(launch->kernel, sizes.dimensions));
  if (const auto unset = facts.first_unset_argument(kernel)) throw argument_unset(facts.argument(kernel, *unset));
  sizes.put_in(*launch);
  require(launch_valid(*launch));
  if (facts.refusal()) require(range_not_empty(*launch));  // before OpenCL 2.1
}

void check_clEnqueueNDRangeKernel(AnyFacts auto& facts, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                  const size_t* offset, const size_t* global, const size_t* local, cl_uint wait_count,
                                  const cl_event* wait_list, cl_event*) {
  check_launch(facts, check_command(facts, queue, wait_count, wait_list), kernel, {dimensions, offset, global, local});
}

}  // namespace claro::rules
