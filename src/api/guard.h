#pragma once

// Every entry point runs its body through `guard`, so no exception reaches the application.

#include <concepts>

#include "api/handles.h"
#include "rules/listener.h"

namespace claro::api {

/// Who hears of a call's failure: the context of one of the call's handles, which is looked up only then.
class ErrorTarget {
 public:
  ErrorTarget(const runtime::Handle* subject) : subject_(subject) {}
  ErrorTarget(runtime::ErrorListener listener) : listener_(listener) {}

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
  bool is_probe = false;  ///< the call only asked whether something is there

  /// Call it while an exception is being handled.
  static Refusal from_exception(const char* call, const ErrorTarget& target) noexcept;
  /// Runs the application's callback, so call it outside the handler.
  cl_int deliver() const noexcept;
};

void listen_to_refusals(rules::RefusalListener listener) noexcept;

/// Says that `--check` cannot look at `what`.
void tell_unchecked(const std::string& what);

/// Prints a line to standard error, for CLARO_EXPLAIN.
void print_explanation(const std::string& text) noexcept;

template <std::invocable Body>
cl_int guard(const char* call, const ErrorTarget& target, Body&& body) noexcept {
  std::optional<Refusal> refusal;
  try {
    body();
    return CL_SUCCESS;
  } catch (...) {
    refusal = Refusal::from_exception(call, target);
  }
  return refusal->deliver();
}

}  // namespace claro::api
