#include "devices/cuda/tuning.h"

#include <algorithm>

#include "devices/cuda/launch_plan.h"
#include "runtime/arguments.h"

namespace claro::cuda {
namespace {

bool has_separate_aligned_buffers(const runtime::Launch& launch, const abi::KernelInfo& kernel,
                                  const runtime::Device& device) {
  const auto is_aligned = [&](const auto& buffer) { return buffer->address_on(device) % abi::kMaxAlignment == 0; };
  return has_separate_buffers(launch, kernel, device) && std::ranges::all_of(buffers_of(launch), is_aligned);
}

bool has_even_groups(const NdRange& range, const abi::KernelInfo& kernel) {
  return !kernel.observes_groups || range.has_even_groups();
}

}  // namespace

abi::GpuVariant variant_for(const runtime::Launch& launch, const abi::KernelInfo& kernel,
                            const runtime::Device& device) {
  const NdRange& range = launch.range;
  abi::GpuVariant variant{.is_whole = is_whole(range, kernel.observes_groups),
                          .has_separate_buffers = has_separate_aligned_buffers(launch, kernel, device)};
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
         (!variant.has_separate_buffers || has_separate_aligned_buffers(launch, kernel, device));
}

void weaken(abi::GpuVariant& variant, const abi::GpuVariant& other) {
  variant.is_whole &= other.is_whole;
  variant.has_separate_buffers &= other.has_separate_buffers;
  if (variant.local_size != other.local_size) variant.local_size = variant.global_size = {};
  if (variant.global_size != other.global_size) variant.global_size = {};
  std::erase_if(variant.constants, [&](const auto& known) { return std::ranges::count(other.constants, known) == 0; });
}

}  // namespace claro::cuda
