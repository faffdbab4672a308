#pragma once

// Stored bytes that show whether they are still as they were written.

#include <optional>
#include <string_view>

#include "support/encoding.h"
#include "support/hash.h"

namespace claro {

inline Bytes with_checksum(std::string_view payload) { return encode(digest_of(payload)).append(payload); }

/// The payload of what `with_checksum` made. Empty if it was cut short or altered.
inline std::optional<std::string_view> verified_payload(std::string_view stored) {
  if (stored.size() < sizeof(Digest)) return std::nullopt;
  const std::string_view payload = stored.substr(sizeof(Digest));
  if (decode<Digest>(stored.substr(0, sizeof(Digest))) != digest_of(payload)) return std::nullopt;
  return payload;
}

}  // namespace claro
