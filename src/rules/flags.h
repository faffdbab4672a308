#pragma once

#include <span>

#include "rules/failure.h"

namespace claro::rules {

struct NamedFlag {
  cl_bitfield bit;
  std::string_view name;
};
#define CLARO_NAMED_FLAG(flag) {flag, #flag}

/// "CL_MAP_READ | CL_MAP_WRITE".
std::string flag_names(cl_bitfield flags, std::span<const NamedFlag> known);

Verdict flags_known(std::string_view parameter, cl_bitfield flags, std::span<const NamedFlag> known);

/// At most one flag of `exclusive` is set.
Verdict flags_exclusive(cl_bitfield flags, cl_bitfield exclusive, std::span<const NamedFlag> known);

}  // namespace claro::rules
