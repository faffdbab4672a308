#pragma once

#include <array>
#include <cstdint>

namespace claro::cpu {

constexpr uint32_t kNoSite = UINT32_MAX;

/// One side of a fault.
struct Party {
  uint32_t site = kNoSite;
  std::array<uint64_t, 3> id{};  ///< global, and turned as the code's range is
  bool is_id_known = true;
};

}  // namespace claro::cpu
