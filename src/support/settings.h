#pragma once

// Claro's settings, which are environment variables. Each is read when it is needed.

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "support/arch/processor.h"

namespace claro::settings {

struct Setting {
  const char* name;
  std::string_view summary;
};

struct Number : Setting {
  uint64_t fallback, least, most;

  /// The fallback if the variable is unset or is not a whole number in range.
  [[nodiscard]] uint64_t get() const;
};

struct Text : Setting {
  std::span<const std::string_view> choices;  ///< none for any text

  /// Empty if the variable is unset or is none of the choices.
  [[nodiscard]] std::optional<std::string> get() const;
};

inline constexpr auto kCpuTargets = [] {
  std::array<std::string_view, arch::kInstructionSets.size()> names;
  for (size_t i = 0; i < names.size(); ++i) names[i] = arch::kInstructionSets[i].name;
  return names;
}();
inline constexpr std::array<std::string_view, 2> kCheckLevels{"memory", "races"};
inline constexpr std::array<std::string_view, 1> kOtherTypes{"gpu"};

inline constexpr Text kBuildOptions{{"CLARO_BUILD_OPTIONS", "the same as `claro run --options`"}};
inline constexpr Text kAs{{"CLARO_AS", "gpu presents the CPU device as a GPU, as `claro run --as gpu` does"},
                          kOtherTypes};
inline constexpr Text kCacheDir{{"CLARO_CACHE_DIR", "folder of the kernel cache"}};
inline constexpr Number kCacheMib{{"CLARO_CACHE_MIB", "size of the kernel cache; 0 turns it off"}, 1024, 0, 1 << 30};
inline constexpr Text kCheck{{"CLARO_CHECK", "kernels are checked, as by `claro run --check`"}, kCheckLevels};
inline constexpr Number kCompileMib{{"CLARO_COMPILE_MIB", "memory for one compilation; 0 for any"}, 8192, 0, 1 << 30};
inline constexpr Number kCompileSeconds{
    {"CLARO_COMPILE_SECONDS", "time for one compilation; 0 for any"}, 600, 0, 1 << 30};
inline constexpr Text kCpuPlan{{"CLARO_CPU_PLAN", "forces choices for CPU kernels, as in width=32,axis=1,tiles=0"}};
inline constexpr Number kCpuTuning{
    {"CLARO_CPU_TUNING", "CPU kernels try other plans: 0 never, 1 once hot, 2 at once"}, 1, 0, 2};
inline constexpr Text kCpuTarget{{"CLARO_CPU_TARGET", "highest instruction set for CPU kernels"}, kCpuTargets};
inline constexpr Text kDevice{{"CLARO_DEVICE", "selector of the device for `claro run` and the host library"}};
inline constexpr Number kExplain{{"CLARO_EXPLAIN", "1 prints why each call fails to standard error"}, 0, 0, 1};
inline constexpr Number kFix{{"CLARO_FIX", "1 is the same as `claro run --fix`"}, 0, 0, 1};
inline constexpr Number kGpuTuning{
    {"CLARO_GPU_TUNING", "GPU kernels are tuned to their launches: 0 never, 1 where it pays, 2 always"}, 1, 0, 2};
inline constexpr Number kLogTuning{
    {"CLARO_LOG_TUNING", "1 prints each compilation and trial of a kernel to standard error"}, 0, 0, 1};
inline constexpr Number kMemoryMib{
    {"CLARO_MEMORY_MIB", "most global memory that a device offers; 0 for all"}, 0, 0, 1 << 30};
inline constexpr Number kPerfMap{{"CLARO_PERF_MAP", "1 names CPU kernels for profilers in /tmp/perf-PID.map"}, 0, 0, 1};
inline constexpr Number kSourceMib{{"CLARO_SOURCE_MIB", "size of a program's source"}, 64, 1, 2048};
inline constexpr Number kThreads{
    {"CLARO_THREADS", "threads that run CPU kernels; 0 for one per processor"}, 0, 0, 4096};
inline constexpr Number kVectorWidth{
    {"CLARO_VECTOR_WIDTH", "most work-items per vector; 1 is scalar code"}, 128, 1, 128};

inline constexpr std::array kNumbers{&kCacheMib,  &kCompileMib, &kCompileSeconds, &kCpuTuning, &kLogTuning,
                                     &kExplain,   &kFix,        &kGpuTuning,      &kMemoryMib, &kPerfMap,
                                     &kSourceMib, &kThreads,    &kVectorWidth};
inline constexpr std::array kTexts{&kAs, &kBuildOptions, &kCacheDir, &kCheck, &kCpuPlan, &kCpuTarget, &kDevice};

/// `claro run` sets this for the layer. It is not for users.
inline constexpr Text kRunFolder{{"CLARO_RUN_FOLDER", "where `claro run` listens"}};

/// A sentence for each variable whose value is ignored.
std::vector<std::string> problems();

/// `available` bytes, or fewer if CLARO_MEMORY_MIB says so.
inline uint64_t offered_memory(uint64_t available) {
  const uint64_t most = kMemoryMib.get() << 20;
  return most != 0 && most < available ? most : available;
}

/// CLARO_CACHE_DIR, or else `claro` in the user's cache folder. Empty if the user has none.
std::optional<std::string> cache_folder();

}  // namespace claro::settings
