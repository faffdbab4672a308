#pragma once

// Makes a complete dispatch table of what a loader offers.

#include <dlfcn.h>

#include <tuple>
#include <type_traits>

#include "layer/call.h"

namespace claro::layer {

/// Stands in for a function that an old loader lacks.
template <class Result, class... Arguments>
Result absent([[maybe_unused]] Arguments... arguments) {
  if constexpr (std::is_same_v<Result, cl_int>) {
    return CL_INVALID_OPERATION;
  } else if constexpr (!std::is_void_v<Result>) {
    const auto last = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...));
    if constexpr (std::is_same_v<decltype(last), cl_int* const>)
      if (last) *last = CL_INVALID_OPERATION;
    return nullptr;
  }
}

inline void fill_gaps(Dispatch& table) {
#define CLARO_CALL(name, parameters) \
  if (!table.name) table.name = absent;
#include "rules/api_calls.def"
#undef CLARO_CALL
}

/// `loader` is a handle for dlsym.
inline Dispatch exports_of(void* loader) {
  Dispatch table{};
#define CLARO_CALL(name, parameters) table.name = reinterpret_cast<decltype(table.name)>(dlsym(loader, #name));
#include "rules/api_calls.def"  // NOLINT(readability-duplicate-include)
#undef CLARO_CALL
  fill_gaps(table);
  return table;
}

}  // namespace claro::layer
