#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

namespace claro {

/// Runs `body` on a detached thread that keeps out of the application's way: it takes none of its signals, nor the
/// pinning of the thread that starts it. A `stack_bytes` of 0 is the process's default. False if the system gives no
/// thread.
bool start_thread(const char* name, std::function<void()> body, size_t stack_bytes = 0) noexcept;

/// What is left of the calling thread's stack. 0 if that is unknown, as on the stack of a coroutine.
size_t free_stack_bytes() noexcept;

/// Unlike a pthread_t, it is never reused. A fork keeps it.
uint64_t this_thread_number() noexcept;

}  // namespace claro
