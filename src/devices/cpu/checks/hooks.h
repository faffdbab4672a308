#pragma once

#include <cstdint>
#include <string_view>

namespace claro::cpu {

/// The address of one of the hooks of abi/check_layout.h, or 0 if `name` is none.
uintptr_t find_hook(std::string_view name);

}  // namespace claro::cpu
