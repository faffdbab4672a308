#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <vector>

namespace claro::cuda {

class Gpu;

/// CUDA frees code and most kinds of memory only once the GPU is idle, and makes the caller wait for that. These calls
/// are put off until it is idle anyway, or until they hold too much. Any thread may use it.
class Releases {
 public:
  explicit Releases(Gpu& gpu) : gpu_(gpu) {}

  /// `release` frees `bytes`, and runs under a Gpu::Scope. It never runs where the GPU can no longer be used.
  void add(size_t bytes, const std::function<void()>& release) noexcept;

  [[nodiscard]] bool are_waiting() const { return are_waiting_.load(std::memory_order_relaxed); }
  void run_if_idle() noexcept;
  void run() noexcept;

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  std::vector<std::function<void()>> waiting_;
  size_t bytes_ = 0;
  std::atomic<bool> are_waiting_ = false;
};

}  // namespace claro::cuda
