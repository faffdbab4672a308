#include "devices/cuda/process.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <list>
#include <memory>
#include <mutex>
#include <string_view>

#include "devices/cuda/backoff.h"
#include "support/redirected_import.h"

namespace claro::cuda {
namespace {

using namespace std::chrono_literals;

constinit std::atomic<bool> is_forked = false, is_exiting = false;
constinit std::atomic<int> threads_at_work = 0;
constinit thread_local bool is_at_work = false;

void let_background_work_end() {
  constexpr auto kPatience = 5s;
  is_exiting = true;
  if (is_forked) return;
  const auto deadline = Clock::now() + kPatience;
  for (Backoff backoff(0s); threads_at_work > (is_at_work ? 1 : 0) && Clock::now() < deadline;) backoff.pause();
}

struct ExitHandler {
  void (*function)(void*);
  void* argument;
  ExitHandler* earlier;
};
constinit std::atomic<ExitHandler*> newest_exit_handler = nullptr;

int put_off_exit_handler(void (*function)(void*), void* argument, void* /*library*/) noexcept {
  auto* handler = new (std::nothrow) ExitHandler{function, argument, newest_exit_handler};
  while (handler && !newest_exit_handler.compare_exchange_weak(handler->earlier, handler));
  return handler ? 0 : -1;
}

std::unique_ptr<RedirectedImport> put_off_exit_handlers_of(void* library) {
  return std::make_unique<RedirectedImport>(library, "__cxa_atexit", reinterpret_cast<void*>(put_off_exit_handler));
}

/// What libcuda registered while it was being loaded is out of reach, and would destroy the locks that loading code
/// takes.
void keep_locks_of(int /*status*/, void* library) {
  static auto& kept = *new std::list<RedirectedImport>;
  const auto keep = [](void*) { return 0; };
  for (const char* name : {"free", "pthread_mutex_destroy"})
    kept.emplace_back(library, name, reinterpret_cast<void*>(+keep));
}

/// The driver is never unloaded, so this runs after every `atexit` handler.
[[gnu::destructor]] void run_exit_handlers() {
  for (const ExitHandler* handler = newest_exit_handler; handler; handler = handler->earlier)
    handler->function(handler->argument);
}

}  // namespace

Result start_cuda(void* library) {
  auto exit_handlers = put_off_exit_handlers_of(library);
  const Result result = cu.Init(0);
  // CUDA registers more as its parts are first used, and they must keep their order.
  if (newest_exit_handler) std::ignore = exit_handlers.release();
  if (result != Result::success) return result;
  pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  if (newest_exit_handler) on_exit(keep_locks_of, library);
  std::ignore = std::atexit(let_background_work_end);  // it runs before CUDA's, even if the host started CUDA
  return result;
}

void prepare_to_load_code() {
  [[maybe_unused]] static const RedirectedImport* const exit_handlers = [] {
    void* library = newest_exit_handler ? dlopen(kAssemblerLibrary, RTLD_NOW) : nullptr;
    return library ? put_off_exit_handlers_of(library).release() : nullptr;
  }();
}

bool is_forked_child() { return is_forked.load(std::memory_order_relaxed); }

bool is_launch_blocking() {
  const char* value = getenv("CUDA_LAUNCH_BLOCKING");
  return value && std::string_view(value) == "1";
}

bool BackgroundWork::is_allowed() { return !is_exiting; }

bool BackgroundWork::holds_up_exit() { return is_at_work && is_exiting; }

BackgroundWork::BackgroundWork() {
  ++threads_at_work;
  is_at_work = true;
  if (!is_exiting) return;
  --threads_at_work;
  for (;;) pause();
}

BackgroundWork::~BackgroundWork() {
  is_at_work = false;
  --threads_at_work;
}

}  // namespace claro::cuda
