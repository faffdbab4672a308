#include "layer/explain/signals.h"

#include <array>
#include <atomic>
#include <cerrno>

#include "support/arch/signal_context.h"
#include "support/fork.h"

namespace claro::layer {
namespace {

struct Chain {
  std::array<std::atomic<SignalListener>, 3> listeners{};
  struct sigaction earlier{};
};

constinit std::array<Chain, SIGSEGV + 1> chains;  // the highest of those that an instruction can cause
constinit ForkSafeMutex mutex;

void handle(int signal, siginfo_t* info, void* context) {
  const Chain& chain = chains[signal];
  const bool is_fault = info->si_code > 0;  // and not a signal that somebody sent
  const auto* instruction = reinterpret_cast<void*>(arch::interrupted_at(context));
  const int programs_errno = errno;
  bool is_dealt_with = false;
  for (const SignalListener listener : chain.listeners)
    is_dealt_with = is_dealt_with || (is_fault && listener && listener(*info, instruction));
  errno = programs_errno;
  if (is_dealt_with) return;

  const struct sigaction& earlier = chain.earlier;
  if (earlier.sa_flags & SA_RESETHAND) std::signal(signal, SIG_DFL);
  if (earlier.sa_handler != SIG_DFL)
    return earlier.sa_flags & SA_SIGINFO ? earlier.sa_sigaction(signal, info, context) : earlier.sa_handler(signal);
  sigaction(signal, &earlier, nullptr);
  if (!is_fault || signal == SIGTRAP) raise(signal);  // any other fault comes again by itself
}

}  // namespace

bool listen_for(int signal, SignalListener listener) {
  const std::scoped_lock lock(mutex);
  Chain& chain = chains.at(signal);
  struct sigaction current{};
  sigaction(signal, nullptr, &current);
  if (current.sa_handler == SIG_IGN) return false;
  if (!chain.listeners[0]) {
    chain.earlier = current;
    current.sa_sigaction = handle;
    current.sa_flags = (current.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
    sigaction(signal, &current, nullptr);
  }
  for (std::atomic<SignalListener>& slot : chain.listeners) {
    if (!slot) slot = listener;
    if (slot == listener) return current.sa_sigaction == handle;
  }
  return false;
}

bool is_heard_first(int signal) {
  struct sigaction current{};
  sigset_t blocked;
  return sigaction(signal, nullptr, &current) == 0 && current.sa_sigaction == handle &&
         (current.sa_flags & SA_SIGINFO) && pthread_sigmask(SIG_BLOCK, nullptr, &blocked) == 0 &&
         sigismember(&blocked, signal) == 0;
}

}  // namespace claro::layer
