#include "rules/flags.h"

#include <bit>
#include <vector>

#include "support/text.h"

namespace claro::rules {
namespace {

cl_bitfield all_of(std::span<const NamedFlag> known) {
  cl_bitfield bits = 0;
  for (const NamedFlag& flag : known) bits |= flag.bit;
  return bits;
}

}  // namespace

std::string flag_names(cl_bitfield flags, std::span<const NamedFlag> known) {
  std::vector<std::string> names;
  for (const NamedFlag& flag : known)
    if (flags & flag.bit) names.emplace_back(flag.name);
  if (const cl_bitfield rest = flags & ~all_of(known); rest || names.empty()) names.push_back(hex(rest));
  return join(names, " | ");
}

Verdict flags_known(std::string_view parameter, cl_bitfield flags, std::span<const NamedFlag> known) {
  const cl_bitfield unknown = flags & ~all_of(known);
  if (!unknown) return std::nullopt;
  return Failure{"flags-unknown",
                 cat(parameter, " is ", hex(flags), ", and its bits ", hex(unknown), " mean nothing here"),
                 cat("use only ", flag_names(all_of(known), known))};
}

Verdict flags_exclusive(cl_bitfield flags, cl_bitfield exclusive, std::span<const NamedFlag> known) {
  if (std::popcount(flags & exclusive) <= 1) return std::nullopt;
  return Failure{"flags-conflict", cat("the flags ", flag_names(flags & exclusive, known), " exclude each other"),
                 "keep one of them"};
}

}  // namespace claro::rules
