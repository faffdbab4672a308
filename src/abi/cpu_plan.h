#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>

namespace claro::abi {

/// The choices that change only a CPU kernel's speed. What is empty is left to the compiler, and what a kernel or a
/// launch cannot have is brought to the nearest that it can.
struct CpuPlan {
  std::optional<uint8_t> width;  ///< work-items per vector: a power of two, and 1 for scalar code
  std::optional<uint8_t> axis;   ///< the dimension along which lanes lie
  std::optional<bool> tiles;     ///< the range is walked in boxes, and not in rows
  std::optional<bool> sized;     ///< the code is for one local size

  /// From a list such as "width=32,axis=1,tiles=0". Empty if it is none.
  static std::optional<CpuPlan> parse(std::string_view text);
  [[nodiscard]] std::string text() const;

  bool operator==(const CpuPlan&) const = default;
  static auto fields(auto& self) { return std::tie(self.width, self.axis, self.tiles, self.sized); }
};

}  // namespace claro::abi
