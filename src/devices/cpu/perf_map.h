#pragma once

#include <span>
#include <string_view>

namespace claro::cpu {

/// If CLARO_PERF_MAP asks for it, names `code` in the file that Linux's profilers look for.
void add_to_perf_map(std::span<const std::byte> code, std::string_view kernel);

}  // namespace claro::cpu
