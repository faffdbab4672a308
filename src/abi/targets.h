#pragma once

// What the compiler makes code for.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "abi/features.h"

namespace claro::abi {

enum class DeviceKind : uint8_t { cpu, gpu };

struct TargetInfo {
  std::string_view name;
  DeviceKind kind;
  uint32_t level;  ///< a device runs the code of its own level and of lower ones; a GPU's is its compute capability
  uint32_t least_sub_group_size;
  uint32_t vector_bytes;
  std::span<const Feature> features;

  /// Those that a kernel may require.
  [[nodiscard]] std::vector<size_t> sub_group_sizes() const;
};

/// Those of each kind from the least capable to the most.
std::span<const TargetInfo> targets();

/// Throws std::runtime_error, which lists the targets, if there is none of that name.
const TargetInfo& target_named(std::string_view name);

/// The best of that kind for a device of `level`. Null if it is too old for all.
const TargetInfo* best_target(DeviceKind kind, uint32_t level);

/// The best that the processor has and CLARO_CPU_TARGET allows.
const TargetInfo& best_cpu_target();

}  // namespace claro::abi
