#include "devices/cuda/gpu.h"

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/device.h"
#include "support/text.h"

namespace claro::cuda {
namespace {

using namespace std::chrono_literals;

constinit std::atomic<bool> is_forked_child = false, is_exiting = false;
constinit std::atomic<int> threads_at_work = 0;
constinit thread_local bool is_at_work = false;

void let_background_work_end() {
  constexpr auto kPatience = 5s;
  is_exiting = true;
  if (is_forked_child) return;
  const auto deadline = Clock::now() + kPatience;
  for (Backoff backoff(0s); threads_at_work > (is_at_work ? 1 : 0) && Clock::now() < deadline;) backoff.pause();
}

}  // namespace

void ReturnEvent::operator()(EventHandle event) const noexcept {
  const std::scoped_lock guard(*lock);
  try {
    pool->push_back(event);
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): the event is merely not used again
  }
}

Gpu::Scope::Scope(Gpu& gpu) : own_(gpu.context()) {
  cu.CtxGetCurrent(&outer_);
  if (outer_ == own_) return;
  cu.CtxSetCurrent(own_);
  // Switching costs time, and CUDA's runtime would give a thread without a context this very one.
  if (!outer_ && gpu.ordinal() == 0) outer_ = own_;
}

Gpu::Scope::~Scope() {
  if (outer_ != own_) cu.CtxSetCurrent(outer_);
}

ContextHandle Gpu::context() {
  if (is_forked_child.load(std::memory_order_relaxed)) throw runtime::DeviceError(loss());
  ContextHandle context = context_.load(std::memory_order_acquire);
  if (context) return context;
  check(cu.DevicePrimaryCtxRetain(&context, ordinal_), "opening the GPU");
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

bool Gpu::is_forked() { return is_forked_child.load(std::memory_order_relaxed); }

const char* Gpu::loss() const {
  if (is_forked_child)
    return "this process was forked from one that had found the GPU, and CUDA does not survive a fork";
  return loss_;
}

StreamHandle Gpu::new_stream() const {
  StreamHandle stream = nullptr;
  check(cu.StreamCreate(&stream, kStreamNonBlocking), "making a stream");
  return stream;
}

Mark Gpu::mark(StreamHandle stream, bool timed) {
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
    if (is_at_work && is_exiting) throw runtime::DeviceError("the process is exiting");
  check(result, "waiting for the GPU");
}

void Backoff::pause(const FutexWord& bell, int32_t seen) {
  constexpr int kShare = 128;
  constexpr Clock::duration kSelfishSpin = 50us, kShortestNap = 10us, kLongestNap = 2ms;
  const Clock::duration elapsed = Clock::now() - start_;
  if (elapsed >= spin_)
    futex_wait(bell, seen, std::clamp(elapsed / kShare, kShortestNap, kLongestNap));
  else if (elapsed >= kSelfishSpin)
    sched_yield();
  else
    __builtin_ia32_pause();
}

void BackgroundWork::watch_process() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  std::ignore = std::atexit(let_background_work_end);  // after CUDA's own handler, so it runs first
}

bool BackgroundWork::is_allowed() { return !is_exiting; }

BackgroundWork::BackgroundWork() {
  ++threads_at_work;
  is_at_work = true;
  if (!is_exiting) return;
  --threads_at_work;
  for (;;) pause();
}

BackgroundWork::~BackgroundWork() {
  is_at_work = false;
  --threads_at_work;
}

}  // namespace claro::cuda
