#pragma once

// Every entry point runs its body through `guard` or `create`, so no exception reaches the application.

#include <concepts>

#include "api/handles.h"
#include "rules/listener.h"

namespace claro::api {

/// Who hears of a call's failure: the context of one of the call's handles, which is looked up only then.
class Audience {
 public:
  Audience(const runtime::Handle* subject) : subject_(subject) {}
  Audience(runtime::ErrorListener listener) : listener_(listener) {}

  [[nodiscard]] runtime::ErrorListener listener() const { return subject_ ? listener_of(subject_) : listener_; }

 private:
  const runtime::Handle* subject_ = nullptr;
  runtime::ErrorListener listener_;
};

/// A failed call's status, and its explanation if anyone wants one.
struct Refusal {
  cl_int code;
  std::string text;
  runtime::ErrorListener listener;

  /// Call it while an exception is being handled.
  static Refusal from_exception(const char* call, const Audience& audience) noexcept;
  /// Runs the application's callback, so call it outside the handler.
  cl_int deliver() const noexcept;
};

void listen_to_refusals(rules::RefusalListener listener) noexcept;

/// Prints a line to standard error, for CLARO_EXPLAIN.
void print_explanation(const std::string& text) noexcept;

template <std::invocable Body>
cl_int guard(const char* call, const Audience& audience, Body&& body) noexcept {
  std::optional<Refusal> refusal;
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    refusal = Refusal::from_exception(call, audience);
  }
  return refusal->deliver();
}

/// For calls that return their result and put their status in `errcode_ret`.
template <std::invocable Body>
auto create(const char* call, const Audience& audience, cl_int* status_out, Body&& body) noexcept {
  std::invoke_result_t<Body> result = nullptr;
  const cl_int status = guard(call, audience, [&] { result = body(); });
  if (status_out) *status_out = status;
  return result;
}

template <class T>
cl_int retain(const char* call, typename T::ApiHandle handle) noexcept {
  return guard(call, handle, [&] { unwrap<T>(handle).retain_for_api(); });
}

template <class T>
cl_int release(const char* call, typename T::ApiHandle handle) noexcept {
  return guard(call, handle, [&] {
    if (!unwrap<T>(handle).release_for_api())
      throw rules::invalid_handle(type_of(T::kKind), {.address = handle, .released = true});
  });
}

}  // namespace claro::api
