// Stands for an extension of Python that makes its OpenCL calls under a lock of its own.

#include <CL/cl.h>

#include <atomic>
#include <mutex>

namespace {

std::mutex mutex;
std::atomic<bool> is_held, is_wanted;

}  // namespace

extern "C" [[gnu::visibility("default")]] void finish_under_lock(cl_command_queue queue) {
  const std::scoped_lock lock(mutex);
  is_held = true;
  is_wanted.wait(false);
  clFinish(queue);
}

/// False if the other function has not started yet.
extern "C" [[gnu::visibility("default")]] int wait_for_lock() {
  if (!is_held) return 0;
  is_wanted = true;
  is_wanted.notify_one();
  const std::scoped_lock lock(mutex);
  return 1;
}
