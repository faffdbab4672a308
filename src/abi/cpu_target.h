#pragma once

#include <string>
#include <string_view>

namespace claro::abi {

/// The place of `target` in `settings::kCpuTargets`, or that table's size if it is not there.
size_t cpu_level(std::string_view target);

/// The best instruction set that the processor has and CLARO_CPU_TARGET allows.
std::string best_cpu_target();

}  // namespace claro::abi
