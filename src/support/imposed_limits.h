#pragma once

// The limits of another device, to which `claro run --limits` holds the CPU device.

#include <array>
#include <cstdint>
#include <optional>
#include <tuple>

namespace claro {

struct ImposedLimits {
  static constexpr uint64_t kNone = UINT64_MAX;

  uint64_t local_bytes = kNone, group_size = kNone;
  std::array<uint64_t, 3> item_sizes{kNone, kNone, kNone};
  uint64_t global_bytes = kNone, allocation_bytes = kNone;
  uint64_t constant_bytes = kNone, constant_arguments = kNone, parameter_bytes = kNone, printf_bytes = kNone;

  // What the specification promises of every device of a profile. It promises no useful size of a group or a buffer.
  static ImposedLimits full_profile();
  static ImposedLimits embedded_profile();

  static auto fields(auto& self) {
    return std::tie(self.local_bytes, self.group_size, self.item_sizes[0], self.item_sizes[1], self.item_sizes[2],
                    self.global_bytes, self.allocation_bytes, self.constant_bytes, self.constant_arguments,
                    self.parameter_bytes, self.printf_bytes);
  }
};

/// For the processes that this one starts, and for itself unless it has asked already.
void impose_limits(const ImposedLimits& limits);
/// As the environment was when this was first called.
const std::optional<ImposedLimits>& imposed_limits();

/// `own`, or the imposed limit if that is lower.
inline uint64_t within_imposed(uint64_t own, uint64_t ImposedLimits::* limit) {
  return imposed_limits() && *imposed_limits().*limit < own ? *imposed_limits().*limit : own;
}

}  // namespace claro
