#include "support/threads.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace claro {
namespace {

/// Signals sent to the process are for the application's threads. Faults can only go to the thread that causes them.
sigset_t worker_signal_mask() {
  sigset_t blocked;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGPROF}) sigdelset(&blocked, fault);
  return blocked;
}

void take_affinity_of_process() {
  cpu_set_t allowed;
  if (sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0) sched_setaffinity(0, sizeof allowed, &allowed);
}

}  // namespace

bool start_thread(const char* name, std::function<void()> body) noexcept {
  const sigset_t blocked = worker_signal_mask();
  sigset_t own;
  pthread_sigmask(SIG_SETMASK, &blocked, &own);
  bool started = true;
  try {
    std::thread([name, body = std::move(body)] {
      pthread_setname_np(pthread_self(), name);
      take_affinity_of_process();
      body();
    }).detach();
  } catch (const std::exception&) {
    started = false;
  }
  pthread_sigmask(SIG_SETMASK, &own, nullptr);
  return started;
}

}  // namespace claro
