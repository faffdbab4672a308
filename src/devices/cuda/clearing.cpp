#include "devices/cuda/clearing.h"

namespace claro::cuda {

void Clearing::start(Address address, size_t bytes) {
  const Gpu::Scope scope(gpu_);
  const std::scoped_lock lock(mutex_);
  // Or it would wait behind a long kernel, and so would every other queue.
  if (!stream_) stream_ = gpu_.new_stream(Priority::high);
  gpu_.check(cu.MemsetD8Async(address, 0, bytes, stream_), "clearing new memory");
  newest_ = gpu_.mark(stream_);
  ++started_;
}

void Clearing::precede(StreamHandle stream, Count& followed) {
  if (followed == started_) return;
  const Gpu::Scope scope(gpu_);
  const std::scoped_lock lock(mutex_);
  gpu_.check(cu.StreamWaitEvent(stream, newest_.get(), 0), "clearing new memory");
  followed = started_.load();
}

}  // namespace claro::cuda
