#include "abi/cpu_target.h"

#include <algorithm>

#include "support/settings.h"

namespace claro::abi {
namespace {

size_t supported_level() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 3;
  if (__builtin_cpu_supports("x86-64-v3")) return 2;
  return __builtin_cpu_supports("x86-64-v2") ? 1 : 0;
}

}  // namespace

size_t cpu_level(std::string_view target) {
  return std::ranges::find(settings::kCpuTargets, target) - settings::kCpuTargets.begin();
}

std::string best_cpu_target() {
  const size_t allowed = cpu_level(settings::kCpuTarget.get().value_or(""));
  return std::string(settings::kCpuTargets[std::min(supported_level(), allowed)]);
}

}  // namespace claro::abi
