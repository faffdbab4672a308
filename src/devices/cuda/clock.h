#pragma once

#include "devices/cuda/gpu.h"
#include "runtime/event.h"

namespace claro::cuda {

/// Tells when, on the host's clock, the GPU passed a timed mark. Any thread may use it.
class GpuClock {
 public:
  explicit GpuClock(Gpu& gpu) : gpu_(gpu) {}

  /// Negative if `to` came first. CUDA answers in a float, so a long interval is coarse.
  [[nodiscard]] int64_t nanoseconds_between(const Mark& from, const Mark& to) const {
    const Gpu::Scope scope(gpu_);
    float milliseconds = 0;
    gpu_.check(cu.EventElapsedTime(&milliseconds, from.get(), to.get()), "timing a command");
    return static_cast<int64_t>(milliseconds * 1e6);
  }

  cl_ulong time_of(const Mark& mark) {
    constexpr cl_ulong kLongestNanoseconds = 250'000'000;
    const Gpu::Scope scope(gpu_);
    const std::scoped_lock lock(mutex_);
    if (!reference_ || runtime::timestamp() - reference_time_ > kLongestNanoseconds) synchronize();
    return reference_time_ + nanoseconds_between(reference_, mark);
  }

 private:
  /// A mark in an idle stream is passed between the call that makes it and the answer. The quickest try is the best.
  void synchronize() {
    constexpr int kTries = 3;
    if (!stream_) stream_ = gpu_.new_stream();
    cl_ulong quickest = UINT64_MAX;
    for (int i = 0; i < kTries; ++i) {
      const cl_ulong before = runtime::timestamp();
      Mark mark = gpu_.mark(stream_, /*timed=*/true);
      gpu_.await(mark);
      const cl_ulong taken = runtime::timestamp() - before;
      if (taken >= quickest) continue;
      quickest = taken;
      reference_ = std::move(mark);
      reference_time_ = before + taken / 2;
    }
  }

  Gpu& gpu_;
  std::mutex mutex_;
  StreamHandle stream_ = nullptr;
  Mark reference_;
  cl_ulong reference_time_ = 0;
};

}  // namespace claro::cuda
