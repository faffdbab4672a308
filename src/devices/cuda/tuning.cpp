#include "devices/cuda/tuning.h"

#include <algorithm>
#include <bit>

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

constexpr uint32_t kSomeLoads = 32, kManyLoads = 128;

uint32_t loads_in_flight(const NdRange& range, const runtime::Device& device) {
  // With so few threads on a multiprocessor, each has the registers to spare.
  constexpr uint64_t kForMany = 128, kForSome = 512;
  const uint64_t threads = volume(range.global) / device.limits().compute_units;
  return threads <= kForMany ? kManyLoads : threads <= kForSome ? kSomeLoads : 0;
}

/// A larger one is likely a seed or a key, which differs in every run.
bool is_likely_a_size(uint64_t value, const abi::ArgumentInfo& argument) {
  constexpr int64_t kLargest = int64_t{1} << 28;
  const unsigned unused_bits = 64 - 8 * argument.size;
  const int64_t extended = static_cast<int64_t>(value << unused_bits) >> unused_bits;
  return (extended >= -kLargest && extended <= kLargest) || std::has_single_bit(value);
}

}  // namespace

abi::GpuVariant variant_for(const runtime::Launch& launch, const abi::KernelInfo& kernel,
                            const runtime::Device& device) {
  const NdRange& range = launch.range;
  abi::GpuVariant variant{.is_whole = is_whole(range, kernel.observes_groups),
                          .has_separate_buffers = has_separate_aligned_buffers(launch, kernel, device),
                          .loads_in_flight = kernel.has_loops ? loads_in_flight(range, device) : 0};
  if (has_even_groups(range, kernel)) std::ranges::copy(range.local, variant.local_size.begin());
  if (variant.is_whole) std::ranges::copy(range.global, variant.global_size.begin());
  variant.max_group_size = std::max<uint64_t>(volume(range.local), kSureGroupSize);
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index)
    if (const abi::ArgumentInfo& each = kernel.arguments[index];
        each.is_integer && is_likely_a_size(value_of(each, launch), each))
      variant.constants.push_back({index, value_of(each, launch)});
  return variant;
}

std::optional<abi::GpuVariant> guess_variant(const abi::KernelInfo& kernel, const runtime::Launch& like,
                                             const abi::KernelInfo& launched, const runtime::Device& device) {
  if (!launched.has_loops || kernel.observes_groups != launched.observes_groups ||
      kernel.required_group_size != launched.required_group_size)
    return std::nullopt;
  abi::GpuVariant variant = variant_for(like, launched, device);
  variant.constants.clear();
  for (uint32_t index = 0; index < kernel.arguments.size(); ++index) {
    const abi::ArgumentInfo& each = kernel.arguments[index];
    if (!each.is_integer) continue;
    const auto same = std::ranges::find(launched.arguments, each.name, &abi::ArgumentInfo::name);
    if (same == launched.arguments.end() || !same->is_integer || same->size != each.size) return std::nullopt;
    if (is_likely_a_size(value_of(*same, like), each)) variant.constants.push_back({index, value_of(*same, like)});
  }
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
         (variant.max_group_size == 0 || volume(range.local) <= variant.max_group_size) &&
         std::ranges::all_of(variant.constants, holds) && variant.loads_in_flight <= loads_in_flight(range, device) &&
         (!variant.is_whole || is_whole(range, kernel.observes_groups)) &&
         (!variant.has_separate_buffers || has_separate_aligned_buffers(launch, kernel, device));
}

std::vector<abi::GpuVariant> other_forms(const Code& code) {
  // Fewer registers than this let no more threads in. They are handed out by eights.
  constexpr uint32_t kFewestRegisters = 32, kRegisterStep = 8;
  std::vector<abi::GpuVariant> forms;
  if (code.kernel.has_loops)
    forms.emplace_back(code.variant).loads_in_flight = code.variant.loads_in_flight ? 0 : kSomeLoads;
  if (code.groups_per_block > 1) forms.emplace_back(code.variant).joins_groups = false;
  if (code.variant.loads_in_flight == 0)
    for (const uint32_t registers : {code.registers * 7 / 8, code.registers * 5 / 8})
      if (registers >= kFewestRegisters)
        forms.emplace_back(code.variant).max_registers = registers - registers % kRegisterStep;
  return forms;
}

void weaken(abi::GpuVariant& variant, const abi::GpuVariant& other) {
  variant.max_group_size = std::max(variant.max_group_size, other.max_group_size);
  variant.loads_in_flight = std::min(variant.loads_in_flight, other.loads_in_flight);
  variant.is_whole &= other.is_whole;
  variant.has_separate_buffers &= other.has_separate_buffers;
  if (variant.local_size != other.local_size) variant.local_size = variant.global_size = {};
  if (variant.global_size != other.global_size) variant.global_size = {};
  std::erase_if(variant.constants, [&](const auto& known) { return std::ranges::count(other.constants, known) == 0; });
}

}  // namespace claro::cuda
