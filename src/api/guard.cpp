#include "api/guard.h"

#include <atomic>
#include <cstdio>

#include "rules/memory.h"
#include "support/cancellation.h"
#include "support/settings.h"

// A throw uses thread-local data. The dynamic linker allocates that on first use, and ends the process if it cannot,
// which is just when std::bad_alloc is thrown. One TLS descriptor, never run, makes it set aside the whole library's
// data in every thread if it has room; unlike with the initial-exec model, the library loads even if it has none.
asm(R"(
  .pushsection .tbss, "awT", @nobits
  claro_tls_anchor: .zero 1
  .popsection
  .pushsection .text.claro_tls_anchor, "axR"
  lea claro_tls_anchor@TLSDESC(%rip), %rax
  call *claro_tls_anchor@TLSCALL(%rax)
  .popsection
)");

namespace claro::api {
namespace {

std::atomic<rules::RefusalListener> tool;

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

Refusal Refusal::from_exception(const char* call, const Audience& audience) noexcept {
  try {
    const rules::Failure failure = current_failure();
    if (const rules::RefusalListener listener = tool.load(std::memory_order_acquire))
      if (listener(call, std::string(failure.rule).c_str(), failure.what.c_str(), failure.fix.c_str()) ==
          rules::Caller::tool)
        return {failure.code};
    return {failure.code, rules::explain(call, failure), audience.listener()};
  } catch (...) {
    return {CL_OUT_OF_HOST_MEMORY};  // there is not even room to say so
  }
}

cl_int Refusal::deliver() const noexcept {
  if (text.empty()) return code;
  const DeferCancellation deferred;
  if (!tool && settings::kExplain.get()) print_explanation(text);
  if (listener.function) listener.function(text.c_str(), nullptr, 0, listener.user_data);
  return code;
}

void listen_to_refusals(rules::RefusalListener listener) noexcept { tool = listener; }

void print_explanation(const std::string& text) noexcept {
  const DeferCancellation deferred;
  std::fprintf(stderr, "claro: %s\n", text.c_str());
}

}  // namespace claro::api
