#pragma once

// Makes an entry point of a call's check and of the function that carries the call out.

#include <tuple>

#include "api/facts.h"
#include "api/guard.h"
#include "rules/check/check.h"

namespace claro::api {

namespace call = rules::call;

/// Runs `act` if the call breaks no rule. `subject` says who hears of a failure.
template <class Call>
cl_int checked(const ErrorTarget& subject, const std::invocable auto& act, auto... values) noexcept {
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): it views a literal.
  return guard(Call::kInfo.name.data(), subject, [&] {
    DriverFacts facts;
    rules::check(Call{}, facts, values...);
    act();
  });
}

inline ErrorTarget subject_of(rules::Handle auto first, auto...) { return first; }
inline ErrorTarget subject_of(cl_uint count, const cl_event* events) { return count > 0 && events ? *events : nullptr; }
inline ErrorTarget subject_of(cl_uint count, const cl_command_queue* queues, const cl_properties*, cl_int*) {
  return count > 0 && queues ? *queues : nullptr;
}
inline ErrorTarget subject_of(cl_uint, const cl_command_queue*, cl_command_buffer_khr buffer, auto...) {
  return buffer;
}
inline ErrorTarget subject_of(auto...) { return nullptr; }

template <class Call, auto Act, class Function = Call::Function>
struct Entry;

/// `Act` takes the call's parameters but for errcode_ret, and returns the call's result unless that is a status.
template <class Call, auto Act, class Result, class... Parameters>
struct Entry<Call, Act, Result (*)(Parameters...)> {
  static Result run(Parameters... values) noexcept {
    if constexpr (std::is_pointer_v<Result>)
      return make(std::make_index_sequence<kCount - kHasStatus>(), values...);
    else
      return static_cast<Result>(checked<Call>(subject_of(values...), [&] { Act(values...); }, values...));
  }

 private:
  static constexpr size_t kCount = sizeof...(Parameters);
  static constexpr bool kHasStatus =
      std::is_same_v<std::tuple_element_t<kCount - 1, std::tuple<Parameters...>>, cl_int*>;

  template <size_t... Index>
  static Result make(std::index_sequence<Index...>, Parameters... values) {
    const std::tuple all(values...);
    Result result = nullptr;
    const cl_int status =
        checked<Call>(subject_of(values...), [&] { result = Act(std::get<Index>(all)...); }, values...);
    if constexpr (kHasStatus)
      if (cl_int* status_out = std::get<kCount - 1>(all)) *status_out = status;
    return result;
  }
};

template <class Call, auto Act>
void serve(rules::Dispatch& table) {
  table.*Call::kSlot = Entry<Call, Act>::run;
}

/// The entry point of an extension's call if `name` is its name, and else null.
template <class Call, auto Act>
void* if_named(std::string_view name) {
  return name == Call::kInfo.name ? reinterpret_cast<void*>(Entry<Call, Act>::run) : nullptr;
}

/// The entry point of that name among some `if_named`, or null.
inline void* find_entry(std::string_view name, std::initializer_list<void* (*)(std::string_view)> entries) {
  for (const auto entry : entries)
    if (void* function = entry(name)) return function;
  return nullptr;
}

/// For a call whose check is all that there is to it.
inline constexpr auto kDoNothing = [](auto...) {};

template <class T>
void retain(typename T::ApiHandle handle) {
  unwrap<T>(handle).retain_for_api();
}

template <class T>
void release(typename T::ApiHandle handle) {
  if (!unwrap<T>(handle).release_for_api())
    throw rules::invalid_handle(type_of(T::kKind), {.address = handle, .released = true});
}

}  // namespace claro::api
