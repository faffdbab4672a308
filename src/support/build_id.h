#pragma once

#include <optional>
#include <string>

#include "support/encoding.h"

namespace claro {

/// The GNU build id of a 64-bit ELF file. Empty if the file cannot be read or has none.
std::optional<Bytes> read_build_id(const std::string& path);

}  // namespace claro
