#pragma once

#include <CL/cl_ext.h>

#include <array>
#include <bit>

#include "support/hash.h"

namespace claro::runtime {

using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;

/// A hash of `name`, marked as RFC 9562's version 8.
inline Uuid uuid_from_name(std::string_view name) {
  auto uuid = std::bit_cast<Uuid>(digest_of(name));
  uuid[6] = (uuid[6] & 0x0f) | 0x80;
  uuid[8] = (uuid[8] & 0x3f) | 0x80;
  return uuid;
}

}  // namespace claro::runtime
