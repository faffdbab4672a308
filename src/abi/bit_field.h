#pragma once

// How an Interface describes a named bit-field: its `scalar` is followed by its bits, as in "uint:5:3".

#include "abi/interface.h"
#include "support/split.h"
#include "support/text.h"

namespace claro::abi {

struct BitField {
  std::string scalar;
  uint64_t first_bit = 0;  ///< within the byte at the field's offset
  uint64_t width = 0;

  [[nodiscard]] std::string text() const { return cat(scalar, ':', first_bit, ':', width); }
};

/// Empty for any other member.
inline std::optional<BitField> bit_field_of(const Field& member) {
  const std::vector<std::string_view> parts = split_at(member.type.scalar, ':');
  if (parts.size() != 3) return std::nullopt;
  return BitField{std::string(parts[0]), parse_number(parts[1]).value_or(0), parse_number(parts[2]).value_or(0)};
}

}  // namespace claro::abi
