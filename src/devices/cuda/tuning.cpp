#include "devices/cuda/tuning.h"

#include <algorithm>
#include <cstring>

#include "devices/cuda/launch_plan.h"

namespace claro::cuda {
namespace {

uint64_t value_of(const abi::ArgumentInfo& argument, const runtime::Launch& launch) {
  uint64_t value = 0;
  std::memcpy(&value, launch.arguments.data() + argument.offset, argument.size);
  return value;
}

bool has_separate_buffers(const runtime::Launch& launch, const abi::KernelInfo& kernel, const runtime::Device& device) {
  const auto buffers = std::span(launch.buffers.begin(),
                                 std::ranges::find(launch.buffers, nullptr, &runtime::Ref<runtime::Buffer>::get));
  const auto points_to_memory = [&](const abi::ArgumentInfo& argument) {
    return argument.takes_buffer() && value_of(argument, launch) != 0;
  };
  if (std::ranges::count_if(kernel.arguments, points_to_memory) != std::ssize(buffers)) return false;  // some is SVM
  for (size_t i = 0; i < buffers.size(); ++i) {
    const uint64_t start = buffers[i]->address_on(device), end = start + buffers[i]->size();
    const auto overlaps = [&](const runtime::Ref<runtime::Buffer>& other) {
      return other->address_on(device) < end && start < other->address_on(device) + other->size();
    };
    if (start % abi::kMaxAlignment != 0 || std::ranges::any_of(buffers.first(i), overlaps)) return false;
  }
  return true;
}

bool has_even_groups(const NdRange& range, const abi::KernelInfo& kernel) {
  const auto divides = [](size_t global, size_t local) { return global % local == 0; };
  return !kernel.observes_groups || std::ranges::equal(range.global, range.local, divides);
}

}  // namespace

abi::GpuVariant variant_for(const runtime::Launch& launch, const abi::KernelInfo& kernel,
                            const runtime::Device& device) {
  const NdRange& range = launch.range;
  abi::GpuVariant variant{.is_whole = is_whole(range, kernel.observes_groups),
                          .has_separate_buffers = has_separate_buffers(launch, kernel, device)};
  if (has_even_groups(range, kernel)) std::ranges::copy(range.local, variant.local_size.begin());
  if (variant.is_whole) std::ranges::copy(range.global, variant.global_size.begin());
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index)
    if (kernel.arguments[index].is_integer)
      variant.constants.push_back({index, value_of(kernel.arguments[index], launch)});
  return variant;
}

bool serves(const abi::GpuVariant& variant, const runtime::Launch& launch, const abi::KernelInfo& kernel,
            const runtime::Device& device) {
  const NdRange& range = launch.range;
  const auto holds = [&](const abi::GpuVariant::Constant& known) {
    return value_of(kernel.arguments[known.argument], launch) == known.value;
  };
  return (variant.local_size[0] == 0 ||
          (std::ranges::equal(variant.local_size, range.local) && has_even_groups(range, kernel))) &&
         (variant.global_size[0] == 0 || std::ranges::equal(variant.global_size, range.global)) &&
         std::ranges::all_of(variant.constants, holds) &&
         (!variant.is_whole || is_whole(range, kernel.observes_groups)) &&
         (!variant.has_separate_buffers || has_separate_buffers(launch, kernel, device));
}

void weaken(abi::GpuVariant& variant, const abi::GpuVariant& other) {
  variant.is_whole &= other.is_whole;
  variant.has_separate_buffers &= other.has_separate_buffers;
  if (variant.local_size != other.local_size) variant.local_size = variant.global_size = {};
  if (variant.global_size != other.global_size) variant.global_size = {};
  std::erase_if(variant.constants, [&](const auto& known) { return std::ranges::count(other.constants, known) == 0; });
}

}  // namespace claro::cuda
