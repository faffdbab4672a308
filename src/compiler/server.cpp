#include "compiler/server.h"

#include <fcntl.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/Support/ErrorHandling.h>
#include <malloc.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <ucontext.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <new>

#include "compiler/jobs.h"
#include "support/arithmetic.h"
#include "support/channel.h"
#include "support/sanitizer.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

/// Clang recurses once per operator of a generated expression. Only the pages that are touched cost memory.
constexpr size_t kStackBytes = 256 * kMiB;
constexpr size_t kStackGuardBytes = kMiB;
/// Address space for this program's own code and tables, which does not count against the job.
constexpr size_t kProgramBytes = 128 * kMiB;

/// A compiler that has needed more hands it back by ending.
constexpr size_t kMostKeptBytes = 128 * kMiB;

constexpr int kCrashSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/// What signal handlers need. They may not allocate, so their answers are encoded beforehand.
struct Server {
  int socket = -1;
  const char* expected_target = nullptr;
  rlimit address_space{};  ///< as inherited
  std::byte* stack_guard = nullptr;
  StackVisit visit;
  Bytes crashed, out_of_stack, out_of_memory, out_of_time;
} server;

Bytes failure(std::string_view reason) {
  return encode(abi::Answer{.log = cat("error: ", reason, '\n'), .cacheable = false});
}

void mask_all_signals(int how) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(how, &all, nullptr);
}

[[noreturn]] void answer_and_exit(const Bytes& answer) {
  mask_all_signals(SIG_BLOCK);  // a second answer must not cut into this one
  _exit(send_message(server.socket, answer) ? EXIT_SUCCESS : EXIT_FAILURE);
}

void exit_if_abandoned() {
  const int saved_errno = errno;
  pollfd peer{server.socket, 0, 0};
  if (poll(&peer, 1, 0) > 0) _exit(EXIT_FAILURE);
  errno = saved_errno;
}

void on_signal(int signal, siginfo_t* info, void*) {
  if (signal == SIGIO) return exit_if_abandoned();
  if (signal == SIGALRM) answer_and_exit(server.out_of_time);
  const auto* address = static_cast<const std::byte*>(info->si_addr);
  const bool hit_guard = address >= server.stack_guard && address < server.stack_guard + kStackGuardBytes;
  answer_and_exit(signal == SIGSEGV && hit_guard ? server.out_of_stack : server.crashed);
}

void prepare_answers(const abi::JobLimits& limits) {
  server.crashed = failure("the compiler crashed on this program; that is a fault in Claro or in Clang");
  server.out_of_stack = failure(
      cat("the compiler ran out of its ", kStackBytes / kMiB, " MiB of stack; the program is nested too deeply"));
  server.out_of_memory = failure(limits.memory_bytes == 0 ? "the compiler ran out of memory"
                                                          : cat("the compiler ran out of memory; its limit is ",
                                                                limits.memory_bytes / kMiB, " MiB"));
  server.out_of_time = failure(cat("the compiler ran out of time; its limit is ", limits.seconds, " s"));
}

void install_handlers() {
  static std::byte signal_stack[size_t{64} << 10];
  const stack_t stack{.ss_sp = signal_stack, .ss_flags = 0, .ss_size = sizeof signal_stack};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
  for (const int signal : kCrashSignals) sigaction(signal, &action, nullptr);
  for (const int signal : {SIGALRM, SIGIO}) sigaction(signal, &action, nullptr);
  mask_all_signals(SIG_UNBLOCK);  // the mask is inherited from whichever thread started the compiler

  std::set_new_handler([] { answer_and_exit(server.out_of_memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { answer_and_exit(server.out_of_memory); });
  llvm::install_fatal_error_handler([](void*, const char* reason, bool) {
    answer_and_exit(failure(cat("the compiler stopped on an internal error: ", reason)));
  });
}

/// SIGIO arrives when the peer closes its end.
void watch_peer() {
  fcntl(server.socket, F_SETOWN, getpid());
  fcntl(server.socket, F_SETFL, fcntl(server.socket, F_GETFL) | O_ASYNC);
  exit_if_abandoned();
}

void apply_limits(const abi::JobLimits& limits) {
  rlimit limit = server.address_space;
  if (limits.memory_bytes != 0 && !kHasAddressSanitizer)  // which has reserved terabytes
    limit.rlim_cur =
        std::min(limit.rlim_cur, std::min<uint64_t>(limits.memory_bytes, INT64_MAX) + kStackBytes + kProgramBytes);
  setrlimit(RLIMIT_AS, &limit);
  alarm(std::min<uint64_t>(limits.seconds, INT32_MAX));
}

abi::Job next_job() {
  const std::optional<Bytes> message = receive_message(server.socket);
  if (!message) _exit(EXIT_FAILURE);
  std::optional<abi::Job> job = decode<abi::Job>(*message);
  if (!job) answer_and_exit(failure("the compiler cannot read its job; is it from the same release as the driver?"));
  return std::move(*job);
}

[[noreturn]] void work() {
  if (server.expected_target) warm_up(server.expected_target);
  for (;;) {
    const abi::Job job = next_job();
    prepare_answers(job.limits);
    apply_limits(job.limits);
    llvm::LLVMContext context;
    abi::Answer answer = run_job(job, context);
    alarm(0);
    answer.takes_more =
        answer.succeeded && std::holds_alternative<abi::CodeJob>(job.work) && mallinfo2().arena < kMostKeptBytes;
    if (!answer.takes_more) answer_and_exit(encode(answer));
    if (!send_message(server.socket, encode(answer))) _exit(EXIT_FAILURE);
  }
}

/// A thread would do as well, but it makes every allocation slower.
[[noreturn]] void work_on_large_stack() {
  void* stack = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  ucontext_t context;
  if (stack != MAP_FAILED && mprotect(stack, kStackGuardBytes, PROT_NONE) == 0 && getcontext(&context) == 0) {
    server.stack_guard = static_cast<std::byte*>(stack);
    context.uc_stack = {.ss_sp = stack, .ss_flags = 0, .ss_size = kStackBytes};
    context.uc_link = nullptr;
    makecontext(&context, [] { server.visit.arrive(), work(); }, 0);
    server.visit.depart({server.stack_guard, kStackBytes});
    setcontext(&context);
  }
  work();
}

}  // namespace

void serve_jobs(int socket, const char* expected_target) {
  server.socket = socket;
  server.expected_target = expected_target;
  getrlimit(RLIMIT_AS, &server.address_space);
  const rlimit no_core{};
  setrlimit(RLIMIT_CORE, &no_core);
  prepare_answers({});
  install_handlers();
  watch_peer();
  work_on_large_stack();
}

}  // namespace claro::compiler
