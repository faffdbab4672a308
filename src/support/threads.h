#pragma once

#include <functional>

namespace claro {

/// Runs `body` on a detached thread that keeps out of the application's way: it takes none of its signals, nor the
/// pinning of the thread that starts it. False if the system gives no thread.
bool start_thread(const char* name, std::function<void()> body) noexcept;

}  // namespace claro
