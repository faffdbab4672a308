#pragma once

#include "devices/cuda/clock.h"
#include "devices/cuda/stream.h"

namespace claro::cuda {

/// A GPU's streams. They and their threads are used again, and never destroyed.
class Streams {
 public:
  explicit Streams(DeviceParts& parts) : clock(parts.gpu), parts_(parts) {}

  /// Throws runtime::DeviceError.
  std::unique_ptr<runtime::QueueState> lease();
  static Stream& of(const runtime::Command& command);

  /// Marks the GPU as lost, and returns why, in words that name the kernels that may be at fault.
  const char* lose_gpu(Result fault) noexcept;
  void flush() noexcept {
    for_each([](Stream& stream) { stream.flush(); });
  }
  /// For when the streams' own threads cannot.
  void step_all() noexcept {
    for_each([](Stream& stream) { stream.step(Stream::Role::own_thread); });
  }
  /// Their threads stop at the exit, and a later exit handler may only poll.
  void finish_if_exiting() noexcept;

  GpuClock clock;

 private:
  class Lease;

  void for_each(void (*visit)(Stream&)) noexcept;

  DeviceParts& parts_;
  std::mutex mutex_;
  std::deque<Stream> all_;
  std::vector<Stream*> idle_;
};

}  // namespace claro::cuda
