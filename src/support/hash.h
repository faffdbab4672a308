#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <tuple>

namespace claro {

/// A 128-bit content hash (XXH3). It tells contents apart; it does not resist an attacker.
struct Digest {
  uint64_t low = 0, high = 0;

  [[nodiscard]] std::string hex() const;
  auto operator<=>(const Digest&) const = default;
  static auto fields(auto& self) { return std::tie(self.low, self.high); }
};

Digest digest_of(std::string_view bytes);

}  // namespace claro
