#pragma once

// One GPU's CUDA context, and what every user of it needs. The context is Claro's own, so a host that resets CUDA's
// primary one leaves it alone.

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "devices/cuda/api.h"
#include "devices/cuda/releases.h"
#include "support/waiting.h"

namespace claro::cuda {

struct ReturnEvent {
  std::vector<EventHandle>* pool = nullptr;
  SpinLock* lock = nullptr;

  void operator()(EventHandle event) const noexcept;
};
/// A point in a stream.
using Mark = std::unique_ptr<EventTag, ReturnEvent>;

class Gpu {
 public:
  /// What CUDA has ready for each thread.
  static constexpr uint64_t kUsualPrivateBytes = 1024;

  explicit Gpu(Ordinal ordinal) : ordinal_(ordinal) {}

  /// Makes the context current, and exempts the thread from the rules of any graph that the host is capturing. Every
  /// call on the GPU needs one, and none of the application's callbacks may run in one.
  class Scope {
   public:
    /// The first opens the context. Throws runtime::DeviceError.
    explicit Scope(Gpu& gpu);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    const Gpu *own_, *outer_;
    CaptureMode mode_ = CaptureMode::relaxed;
  };

  /// For a destructor. It does nothing where the GPU can no longer be used.
  void clean_up(const auto& calls) noexcept {
    if (!is_usable()) return;
    const Scope scope(*this);
    calls();
  }

  [[nodiscard]] Ordinal ordinal() const { return ordinal_; }
  /// The first call opens it. Throws runtime::DeviceError.
  ContextHandle context();
  [[nodiscard]] int attribute(DeviceAttribute name) const;

  /// Throws runtime::DeviceError, whose text starts with `what`, unless `result` is success.
  void check(Result result, const char* what) const {
    if (result != Result::success) fail(result, what);
  }

  /// After a fault, CUDA refuses everything until the process ends. Returns the first cause given.
  const char* lose(const char* cause);
  /// Why the GPU cannot be used, or null.
  [[nodiscard]] const char* loss() const;
  [[nodiscard]] bool is_usable() const { return !loss(); }

  /// The most private memory that each thread could have, or at least `wanted`.
  uint64_t room_for_private_memory(uint64_t wanted);
  /// Makes room for recursion beyond a kernel's `own_bytes`. It may wait until the GPU is idle.
  void reserve_stacks(uint64_t own_bytes);
  /// Gives back what earlier kernels and releases still hold. It waits until the GPU is idle.
  void free_unused_memory();

  StreamHandle new_stream(Priority priority = Priority::usual);
  [[nodiscard]] bool is_idle();
  Mark mark(StreamHandle stream, bool timed = false);
  /// Returns when all that is now in `stream` has run. A long wait sleeps.
  void await(StreamHandle stream) { await(mark(stream)); }
  void await(const Mark& point) const;

  Releases releases{*this};
  /// Commands that a thread has yet to put in a stream. While there are any, an idle GPU is not short of work.
  std::atomic<int> attended_commands = 0;

 private:
  [[noreturn]] void fail(Result result, const char* what) const;

  Ordinal ordinal_;
  std::atomic<ContextHandle> context_ = nullptr;
  std::mutex mutex_;  ///< for making the context, and for `streams_`
  std::vector<StreamHandle> streams_;
  std::atomic<const char*> loss_ = nullptr;
  SpinLock events_lock_;
  std::array<std::vector<EventHandle>, 2> idle_events_;  ///< without and with timing
};

}  // namespace claro::cuda
