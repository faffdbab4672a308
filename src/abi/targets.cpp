#include "abi/targets.h"

#include <algorithm>
#include <stdexcept>

#include "abi/cpu_kernel.h"
#include "abi/feature_table.h"
#include "abi/gpu_kernel.h"
#include "support/arch/processor.h"
#include "support/settings.h"
#include "support/text.h"

namespace claro::abi {
namespace {

constexpr auto kTargets = [] {
  constexpr auto kGpus = std::to_array<std::pair<std::string_view, uint32_t>>(
      {{"sm_70", 70}, {"sm_75", 75}, {"sm_80", 80}, {"sm_86", 86}, {"sm_89", 89}, {"sm_90", 90}});
  std::array<TargetInfo, arch::kInstructionSets.size() + kGpus.size()> all{};
  uint32_t count = 0;
  for (const auto& [name, vector_bytes] : arch::kInstructionSets) {
    all[count] = {name, DeviceKind::cpu, count + 1, kCpuSubGroupSize / 2, vector_bytes, kCpuFeatures};
    ++count;
  }
  for (const auto& [name, capability] : kGpus)
    all[count++] = {name, DeviceKind::gpu, capability, kWarpSize, 0, kGpuFeatures};
  return all;
}();

}  // namespace

std::vector<size_t> TargetInfo::sub_group_sizes() const {
  std::vector<size_t> sizes;
  for (size_t size = least_sub_group_size; size <= kWarpSize; size *= 2) sizes.push_back(size);
  return sizes;
}

std::span<const TargetInfo> targets() { return kTargets; }

const TargetInfo& target_named(std::string_view name) {
  std::vector<std::string_view> others;
  for (const TargetInfo& target : kTargets) {
    if (target.name == name) return target;
    others.push_back(target.name);
  }
  throw std::runtime_error(cat("there is no target '", name, "'; the targets are ", join(others, ", ")));
}

const TargetInfo* best_target(DeviceKind kind, uint32_t level) {
  const TargetInfo* best = nullptr;
  for (const TargetInfo& target : kTargets)
    if (target.kind == kind && target.level <= level) best = &target;
  return best;
}

const TargetInfo& best_cpu_target() {
  const std::optional<std::string> highest = settings::kCpuTarget.get();
  const size_t allowed = highest ? target_named(*highest).level : SIZE_MAX;
  return *best_target(DeviceKind::cpu, std::min(arch::supported_instruction_sets(), allowed));
}

}  // namespace claro::abi
