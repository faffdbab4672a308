#include "devices/cuda/gpu.h"

#include <algorithm>

#include "devices/cuda/backoff.h"
#include "devices/cuda/process.h"
#include "runtime/device.h"
#include "support/arithmetic.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

constinit thread_local const Gpu* in_scope = nullptr;

}  // namespace

void ReturnEvent::operator()(EventHandle event) const noexcept {
  const std::scoped_lock guard(*lock);
  try {
    pool->push_back(event);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the event is merely not used again
  }
}

Gpu::Scope::Scope(Gpu& gpu) : own_(&gpu), outer_(in_scope) {
  if (own_ == outer_) return;
  cu.CtxPushCurrent(gpu.context());
  cu.ThreadExchangeStreamCaptureMode(&mode_);
  in_scope = own_;
}

Gpu::Scope::~Scope() {
  if (own_ == outer_) return;
  in_scope = outer_;
  cu.ThreadExchangeStreamCaptureMode(&mode_);
  ContextHandle context = nullptr;
  cu.CtxPopCurrent(&context);
}

ContextHandle Gpu::context() {
  if (is_forked_child()) throw runtime::DeviceError(loss());
  ContextHandle context = context_.load(std::memory_order_acquire);
  if (context) return context;
  const std::scoped_lock lock(mutex_);
  if (context_) return context_;
  CaptureMode mode = CaptureMode::relaxed;
  cu.ThreadExchangeStreamCaptureMode(&mode);
  const Result result = cu.CtxCreate(&context, 0, ordinal_);
  cu.ThreadExchangeStreamCaptureMode(&mode);
  check(result, "opening the GPU");
  cu.CtxPopCurrent(&context);
  context_.store(context, std::memory_order_release);
  return context;
}

int Gpu::attribute(DeviceAttribute name) const {
  int value = 0;
  cu.DeviceGetAttribute(&value, name, ordinal_);
  return value;
}

void Gpu::fail(Result result, const char* what) const {
  if (const char* cause = loss()) throw runtime::DeviceError(cause);
  throw runtime::DeviceError(cat(what, " failed: ", describe(result)));
}

const char* Gpu::lose(const char* cause) {
  const char* earlier = nullptr;
  return loss_.compare_exchange_strong(earlier, cause) ? cause : earlier;
}

const char* Gpu::loss() const {
  if (is_forked_child())
    return "this process was forked from one that had found the GPU, and CUDA does not survive a fork";
  return loss_;
}

uint64_t Gpu::room_for_private_memory(uint64_t wanted) {
  const Scope scope(*this);
  size_t reserved = 0, free = 0, total = 0;
  check(cu.CtxGetLimit(&reserved, Limit::private_bytes), "asking about private memory");
  if (reserved >= wanted) return reserved;
  check(cu.MemGetInfo(&free, &total), "asking about free memory");
  // CUDA needs a little more than the product.
  constexpr uint64_t kMargin = 2 * kUsualPrivateBytes;
  const uint64_t more =
      free / attribute(DeviceAttribute::multiprocessors) / attribute(DeviceAttribute::threads_per_multiprocessor);
  return reserved + more - std::min(more, kMargin);
}

void Gpu::reserve_stacks(uint64_t own_bytes) {
  // Every thread that the GPU can hold gets as much, so this is gigabytes.
  constexpr uint64_t kForRecursion = 16 * kKiB, kShareOfFreeMemory = 4;
  size_t reserved = 0;
  check(cu.CtxGetLimit(&reserved, Limit::private_bytes), "asking about private memory");
  if (reserved >= own_bytes + kForRecursion) return;
  const uint64_t wanted = own_bytes + std::min(kForRecursion, room_for_private_memory(UINT64_MAX) / kShareOfFreeMemory);
  if (wanted > reserved) check(cu.CtxSetLimit(Limit::private_bytes, wanted), "making room for recursion");
}

void Gpu::free_unused_memory() {
  releases.run();
  if (room_for_private_memory(0) > kUsualPrivateBytes) cu.CtxSetLimit(Limit::private_bytes, kUsualPrivateBytes);
}

StreamHandle Gpu::new_stream(Priority priority) {
  StreamHandle stream = nullptr;
  check(cu.StreamCreateWithPriority(&stream, kStreamNonBlocking, priority), "making a stream");
  const std::scoped_lock lock(mutex_);
  return streams_.emplace_back(stream);
}

bool Gpu::is_idle() {
  const std::scoped_lock lock(mutex_);
  return std::ranges::none_of(streams_, [](StreamHandle each) { return cu.StreamQuery(each) == Result::not_ready; });
}

Mark Gpu::mark(StreamHandle stream, bool timed) {
  const Scope scope(*this);
  std::vector<EventHandle>& pool = idle_events_[timed];
  EventHandle event = nullptr;
  if (const std::scoped_lock lock(events_lock_); !pool.empty()) {
    event = pool.back();
    pool.pop_back();
  }
  if (!event) check(cu.EventCreate(&event, timed ? 0 : kEventWithoutTiming), "making an event");
  Mark made(event, {&pool, &events_lock_});
  check(cu.EventRecord(event, stream), "recording an event");
  return made;
}

void Gpu::await(const Mark& point) const {
  Result result = Result::not_ready;
  for (Backoff backoff; (result = cu.EventQuery(point.get())) == Result::not_ready; backoff.pause())
    if (BackgroundWork::holds_up_exit()) throw runtime::DeviceError("the process is exiting");
  check(result, "waiting for the GPU");
}

}  // namespace claro::cuda
