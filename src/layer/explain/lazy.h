#pragma once

#include <atomic>
#include <memory>

namespace claro::layer {

/// A value that is worked out when first needed. It takes no lock, so a fork cannot leave it stuck; threads that race
/// each do the work, and one result is kept.
template <class T>
class Lazy {
 public:
  Lazy() = default;
  Lazy(const Lazy&) = delete;
  ~Lazy() { delete value_.load(); }

  /// Null until then.
  [[nodiscard]] const T* peek() const { return value_.load(std::memory_order_acquire); }

  const T& get(const auto& work_out) {
    const T* known = value_.load(std::memory_order_acquire);
    if (known) return *known;
    auto fresh = std::make_unique<const T>(work_out());
    return value_.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
  }

 private:
  std::atomic<const T*> value_ = nullptr;
};

}  // namespace claro::layer
