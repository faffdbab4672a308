#pragma once

// One function for each call, check_clFinish and so on, which takes the facts and then the call's own arguments, and
// throws the Failure of a rule that they break. Claro's driver and the layer both go through `check`.

#include "rules/check/launches.h"

namespace claro::rules {

template <class Function>
struct CheckOf;
template <class Result, class... Parameters>
struct CheckOf<Result (*)(Parameters...)> {
  using Type = void(Facts&, Parameters...);
};

#define CLARO_CALL(name, parameters)                \
  CheckOf<call::name::Function>::Type check_##name; \
  inline void check(call::name, AnyFacts auto& facts, auto... values) { check_##name(facts, values...); }
#include "rules/api_calls.def"
#include "rules/extension_calls.def"
#undef CLARO_CALL

}  // namespace claro::rules
