#pragma once

// One GPU's CUDA context, and what every user of it needs.

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "devices/cuda/api.h"
#include "support/waiting.h"

namespace claro::cuda {

class Gpu;

struct ReturnEvent {
  std::vector<EventHandle>* pool = nullptr;
  SpinLock* lock = nullptr;

  void operator()(EventHandle event) const noexcept;
};
/// A point in a stream.
using Mark = std::unique_ptr<EventTag, ReturnEvent>;

class Gpu {
 public:
  explicit Gpu(Ordinal ordinal) : ordinal_(ordinal) {}

  /// Makes the context current, and gives the thread its own back afterwards. Every call on the GPU needs one.
  class Scope {
   public:
    /// The first opens the context. Throws runtime::DeviceError.
    explicit Scope(Gpu& gpu);
    Scope(const Scope&) = delete;
    ~Scope();

   private:
    ContextHandle outer_ = nullptr, own_;
  };

  /// For a destructor. It does nothing where the GPU can no longer be used.
  void clean_up(const auto& calls) noexcept {
    if (!is_usable()) return;
    const Scope scope(*this);
    calls();
  }

  [[nodiscard]] Ordinal ordinal() const { return ordinal_; }
  [[nodiscard]] int attribute(DeviceAttribute name) const;

  /// Throws runtime::DeviceError, whose text starts with `what`, unless `result` is success.
  void check(Result result, const char* what) const {
    if (result != Result::success) fail(result, what);
  }

  /// After a fault, CUDA refuses everything until the process ends. Returns the first cause given.
  const char* lose(const char* cause);
  /// Why the GPU cannot be used, or null.
  [[nodiscard]] const char* loss() const;
  [[nodiscard]] static bool is_forked();
  [[nodiscard]] bool is_usable() const { return !loss(); }

  [[nodiscard]] StreamHandle new_stream() const;
  Mark mark(StreamHandle stream, bool timed = false);
  /// Returns when all that is now in `stream` has run. A long wait sleeps.
  void await(StreamHandle stream) { await(mark(stream)); }
  void await(const Mark& point) const;

 private:
  [[noreturn]] void fail(Result result, const char* what) const;
  ContextHandle context();

  Ordinal ordinal_;
  std::atomic<ContextHandle> context_ = nullptr;
  std::atomic<const char*> loss_ = nullptr;
  SpinLock events_lock_;
  std::array<std::vector<EventHandle>, 2> idle_events_;  ///< without and with timing
};

/// Paces a thread that polls. It spins at first, and then sleeps for a small share of the time so far, so that a wait
/// ends hardly later than it could and a long one costs hardly any processor time.
class Backoff {
 public:
  /// For a thread that has nothing else to do.
  static constexpr std::chrono::milliseconds kPatientSpin{4};

  explicit Backoff(Clock::duration spin = kPatientSpin) : spin_(spin) {}

  /// A change of `bell` from `seen` ends a sleep.
  void pause(const FutexWord& bell = FutexWord{}, int32_t seen = 0);
  void restart() { start_ = Clock::now(); }

 private:
  Clock::duration spin_;
  Clock::time_point start_ = Clock::now();
};

/// Claro's own threads must not be inside CUDA while it shuts down with the process.
class BackgroundWork {
 public:
  /// Call it once CUDA has started.
  static void watch_process();
  /// False once the process is exiting.
  static bool is_allowed();

  /// Never returns once the process is exiting.
  BackgroundWork();
  BackgroundWork(const BackgroundWork&) = delete;
  ~BackgroundWork();
};

}  // namespace claro::cuda
