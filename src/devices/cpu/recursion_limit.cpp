#include "devices/cpu/recursion_limit.h"

#include <csetjmp>

#include "support/arithmetic.h"
#include "support/threads.h"

namespace claro::cpu {
namespace {

constinit thread_local std::jmp_buf* way_out = nullptr;

}  // namespace

// A kernel's frames have no unwinding tables, and nothing to destroy.
// NOLINTBEGIN(modernize-avoid-setjmp-longjmp)
bool run_within_stack(const Code& code, const std::function<void(uint64_t)>& run) {
  constexpr uint64_t kForImportsAndSignals = 64 * kKiB;
  std::jmp_buf place;
  way_out = &place;
  if (setjmp(place) != 0) return false;
  run(reinterpret_cast<uint64_t>(__builtin_frame_address(0)) - free_stack_bytes() + code.layout.stack_bytes +
      kForImportsAndSignals);
  return true;
}

void leave_kernel() { std::longjmp(*way_out, 1); }
// NOLINTEND(modernize-avoid-setjmp-longjmp)

}  // namespace claro::cpu
