#pragma once

#include "devices/cuda/gpu.h"

namespace claro::cuda {

/// Clears new memory, in a stream of its own that the others follow: in a queue's stream it could run after another
/// queue has written there. Any thread may use it, and all of it throws runtime::DeviceError.
class Clearing {
 public:
  /// How many clearings a stream follows.
  using Count = std::atomic<uint64_t>;

  explicit Clearing(Gpu& gpu) : gpu_(gpu) {}

  void start(Address address, size_t bytes);
  /// What `stream` gets from now on runs after all that has been started.
  void precede(StreamHandle stream, Count& followed);
  /// Returns when that has run. Something must have been started.
  void await() { gpu_.await(stream_); }

 private:
  Gpu& gpu_;
  std::mutex mutex_;
  StreamHandle stream_ = nullptr;
  Mark newest_;
  Count started_ = 0;
};

}  // namespace claro::cuda
