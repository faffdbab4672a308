#pragma once

// Wraps the functions that a program fetches by name. They are in no dispatch table, and each driver has its own.

#include <array>
#include <atomic>
#include <string>
#include <tuple>
#include <utility>

#include "layer/call.h"

namespace claro::layer {

/// A function whose parameters are unknown. It is called with more words than any OpenCL function takes.
struct UnknownFunction {
  using Words = std::array<uint64_t, 20>;
  /// A stage's wrapper, which calls `run`.
  using Around = uint64_t (*)(UnknownFunction&, const Words&) noexcept;

  [[nodiscard]] uint64_t run(const Words& words) const;

  std::string name;
  void* target;
  Around around;
  std::atomic_flag was_called;
};

/// Null if there is no room for another.
void* wrap_unknown(std::string_view name, void* function, UnknownFunction::Around around) noexcept;

/// False for what loaders and Claro's own tools ask of a driver.
bool is_for_programs(std::string_view name);

/// False for a call that the drivers of `platform` may have with other parameters. That is null if it is not known.
bool has_known_form(cl_platform_id platform, std::string_view name) noexcept;

/// Of the arguments with which a function is fetched.
inline cl_platform_id platform_among(const std::tuple<const char*>&) { return nullptr; }
inline cl_platform_id platform_among(const std::tuple<cl_platform_id, const char*>& given) {
  return std::get<0>(given);
}

/// `Stage::run` takes the function below it, and then the call's arguments.
template <class Stage, class Function>
class Thunks;

template <class Stage, class Result, class... Parameters>
class Thunks<Stage, Result (*)(Parameters...)> {
 public:
  /// Null if there is no room for another.
  static void* wrap(void* function) { return wrap(function, std::make_index_sequence<kMostDrivers>()); }

 private:
  static constexpr size_t kMostDrivers = 8;

  template <size_t... Index>
  static void* wrap(void* function, std::index_sequence<Index...>) {
    constexpr std::array kThunks{&thunk<Index>...};
    for (size_t index = 0; index < kMostDrivers; ++index)
      if (void* held = nullptr; targets[index].compare_exchange_strong(held, function) || held == function)
        return reinterpret_cast<void*>(kThunks[index]);
    return nullptr;
  }

  template <size_t Index>
  static Result thunk(Parameters... values) {
    return run(values..., Index);
  }

  [[gnu::noinline]] static Result run(Parameters... values, size_t index) {
    return Stage::run(reinterpret_cast<Result (*)(Parameters...)>(targets[index].load()), values...);
  }

  static inline std::array<std::atomic<void*>, kMostDrivers> targets{};
};

/// What to give the program for the driver's `function`. Null if it cannot be wrapped.
template <template <class> class Stage>
void* wrap_by_name(cl_platform_id platform, std::string_view wanted, void* function, UnknownFunction::Around around) {
  if (!is_for_programs(wanted)) return function;
  if (!has_known_form(platform, wanted)) return wrap_unknown(wanted, function, around);
#define CLARO_CALL(name, parameters) \
  if (wanted == #name) return Thunks<Stage<call::name>, call::name::Function>::wrap(function);
#include "rules/extension_calls.def"
#undef CLARO_CALL
  return wrap_unknown(wanted, function, around);
}

}  // namespace claro::layer
