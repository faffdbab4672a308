#include "support/threads.h"

#include <pthread.h>

#include <atomic>
#include <csignal>
#include <cstdint>
#include <memory>

#include "support/affinity.h"
#include "support/stack_bounds.h"

namespace claro {
namespace {

/// Signals sent to the process are for the application's threads. Faults can only go to the thread that causes them.
sigset_t worker_signal_mask() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, fault);
  return blocked;
}

struct ThreadStart {
  const char* name;
  std::optional<cpu_set_t> processors;
  std::function<void()> body;
};

void* run_thread(void* context) {
  const std::unique_ptr<ThreadStart> start(static_cast<ThreadStart*>(context));
  pthread_setname_np(pthread_self(), start->name);
  if (start->processors) sched_setaffinity(0, sizeof(cpu_set_t), &*start->processors);
  start->body();
  return nullptr;
}

}  // namespace

bool start_thread(const char* name, std::function<void()> body, size_t stack_bytes) noexcept {
  ThreadStart* start = nullptr;
  try {
    start = new ThreadStart{name, processors_of_process(), std::move(body)};
  } catch (const std::bad_alloc&) {
    return false;
  }
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
  if (stack_bytes > 0) pthread_attr_setstacksize(&attributes, stack_bytes);
  const sigset_t blocked = worker_signal_mask();
  sigset_t own;
  pthread_sigmask(SIG_SETMASK, &blocked, &own);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, run_thread, start) == 0;
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  pthread_attr_destroy(&attributes);
  if (!started) delete start;
  return started;
}

uint64_t this_thread_number() noexcept {
  static constinit std::atomic<uint64_t> last = 0;
  static constinit thread_local uint64_t own = 0;
  return own != 0 ? own : own = ++last;
}

size_t free_stack_bytes() noexcept {
  static constinit thread_local std::optional<StackBounds> stack;
  if (!stack) stack = find_stack();
  const void* here = __builtin_frame_address(0);
  return stack && stack->holds(here) ? reinterpret_cast<uintptr_t>(here) - stack->bottom : 0;
}

}  // namespace claro
