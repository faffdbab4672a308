#include "api/guard.h"

#include <array>
#include <atomic>
#include <cstdio>

#include "rules/memory.h"
#include "support/arch/static_tls.h"
#include "support/cancellation.h"
#include "support/settings.h"

namespace claro::api {
namespace {

std::atomic<rules::RefusalListener> tool;

constexpr unsigned kMostRepeats = 10;

/// Prints a text the first `most` times. It takes no lock, so a fork cannot leave it stuck.
void print_sparingly(const std::string& text, unsigned most) noexcept {
  struct Printed {
    std::atomic<size_t> hash;
    std::atomic<unsigned> times;
  };
  static constinit std::array<Printed, 1024> printed{};
  const size_t hash = std::hash<std::string>()(text);
  Printed& slot = printed[hash % printed.size()];
  if (slot.hash.exchange(hash) != hash) slot.times = 0;
  if (slot.times >= most) return;
  ++slot.times;
  print_explanation(text);
}

rules::Failure current_failure() {
  try {
    throw;
  } catch (rules::Failure& failure) {
    return std::move(failure);
  } catch (const runtime::OutOfMemory& lack) {
    return rules::allocation_failed(lack.bytes, lack.device);
  } catch (const std::bad_alloc&) {
    return rules::host_out_of_memory();
  } catch (const std::length_error&) {
    return rules::host_out_of_memory();
  } catch (const std::exception& error) {
    return rules::device_failed(error.what());
  }
}

}  // namespace

Refusal Refusal::from_exception(const char* call, const ErrorTarget& target) noexcept {
  try {
    const rules::Failure failure = current_failure();
    if (const rules::RefusalListener listener = tool.load(std::memory_order_acquire))
      if (listener(call, std::string(failure.rule).c_str(), failure.what.c_str(), failure.fix.c_str()) ==
          rules::Caller::tool)
        return {failure.code};
    return {failure.code, rules::explain(call, failure), target.listener(), rules::may_be_probe(failure)};
  } catch (...) {
    return {CL_OUT_OF_HOST_MEMORY};  // there is not even room to say so
  }
}

cl_int Refusal::deliver() const noexcept {
  if (text.empty()) return code;
  const DeferCancellation deferred;
  if (!tool && settings::kExplain.get()) print_sparingly(text, is_probe ? 1 : kMostRepeats);
  if (listener.function) listener.function(text.c_str(), nullptr, 0, listener.user_data);
  return code;
}

void listen_to_refusals(rules::RefusalListener listener) noexcept { tool = listener; }

void tell_unchecked(const std::string& what) {
  if (const rules::RefusalListener listener = tool)
    listener(rules::kUncheckedCall, "", what.c_str(), "");
  else
    print_sparingly("not checked: " + what, 1);
}

void print_explanation(const std::string& text) noexcept {
  const DeferCancellation deferred;
  std::fprintf(stderr, "claro: %s\n", text.c_str());
}

}  // namespace claro::api
