#include "devices/cuda/releases.h"

#include <utility>

#include "devices/cuda/gpu.h"
#include "support/arithmetic.h"

namespace claro::cuda {

void Releases::add(size_t bytes, const std::function<void()>& release) noexcept {
  constexpr size_t kMostCalls = 1024, kMostBytes = 512 * kMiB;
  if (!gpu_.is_usable()) return;
  bool is_too_much = false;
  try {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back(release);
    are_waiting_ = true;
    is_too_much = (bytes_ += bytes) > kMostBytes || waiting_.size() > kMostCalls;
  } catch (const std::bad_alloc&) {
    return gpu_.clean_up(release);
  }
  is_too_much ? run() : run_if_idle();
}

void Releases::run_if_idle() noexcept {
  gpu_.clean_up([&] {
    if (gpu_.is_idle()) run();
  });
}

void Releases::run() noexcept {
  std::unique_lock lock(mutex_);
  const std::vector<std::function<void()>> due = std::exchange(waiting_, {});
  bytes_ = 0;
  are_waiting_ = false;
  lock.unlock();
  for (const std::function<void()>& release : due) gpu_.clean_up(release);
}

}  // namespace claro::cuda
