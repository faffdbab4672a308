#pragma once

// What every OpenCL object has: a handle that the ICD loader can dispatch on, and a reference count.

#include <CL/cl.h>

#include <atomic>
#include <cstdint>
#include <utility>

namespace claro::runtime {

enum class Kind : uint32_t {
  destroyed,
  platform,
  device,
  context,
  queue,
  buffer,
  sampler,
  program,
  kernel,
  command_buffer,
  event
};

struct Handle {
  /// The table that new handles point to. It is set before the first object is made.
  static inline const void* dispatch_table = nullptr;

  const void* dispatch = dispatch_table;
  volatile Kind kind = Kind::destroyed;  ///< volatile, so that the destructor's store is kept
};

}  // namespace claro::runtime

// NOLINTBEGIN(bugprone-reserved-identifier): cl.h declares these
struct _cl_platform_id : claro::runtime::Handle {};
struct _cl_device_id : claro::runtime::Handle {};
struct _cl_context : claro::runtime::Handle {};
struct _cl_command_queue : claro::runtime::Handle {};
struct _cl_mem : claro::runtime::Handle {};
struct _cl_sampler : claro::runtime::Handle {};
struct _cl_program : claro::runtime::Handle {};
struct _cl_kernel : claro::runtime::Handle {};
struct _cl_command_buffer_khr : claro::runtime::Handle {};
struct _cl_event : claro::runtime::Handle {};
// NOLINTEND(bugprone-reserved-identifier)

namespace claro::runtime {

/// Counts the application's references apart from Claro's own, so that one release too many is refused and cannot
/// free an object that is in use.
class Counted {
 public:
  Counted() = default;
  Counted(const Counted&) = delete;
  Counted& operator=(const Counted&) = delete;
  virtual ~Counted() = default;

  void retain() { counts_.fetch_add(kOwn, std::memory_order_relaxed); }
  void release() {
    if (counts_.fetch_sub(kOwn, std::memory_order_acq_rel) == kOwn) delete this;
  }
  /// False if the object is being destroyed.
  [[nodiscard]] bool try_retain() {
    uint64_t counts = counts_.load(std::memory_order_relaxed);
    while (counts != 0 && !counts_.compare_exchange_weak(counts, counts + kOwn, std::memory_order_relaxed));
    return counts != 0;
  }

  void retain_for_api() { counts_.fetch_add(kApi, std::memory_order_relaxed); }
  /// False if the application holds no reference.
  [[nodiscard]] bool release_for_api() {
    uint64_t counts = counts_.load(std::memory_order_relaxed);
    while (counts >= kApi && !counts_.compare_exchange_weak(counts, counts - kApi, std::memory_order_acq_rel));
    if (counts == kApi) delete this;
    return counts >= kApi;
  }
  [[nodiscard]] cl_uint api_references() const { return counts_.load(std::memory_order_relaxed) / kApi; }

 private:
  static constexpr uint64_t kOwn = 1, kApi = uint64_t{1} << 32;

  std::atomic<uint64_t> counts_ = kOwn;
};

template <class Opaque, Kind ObjectKind>
class Object : public Counted, public Opaque {
 public:
  using ApiHandle = Opaque*;
  static constexpr Kind kKind = ObjectKind;

  Object() { this->kind = kKind; }
  ~Object() override { this->kind = Kind::destroyed; }

  [[nodiscard]] ApiHandle handle() const { return const_cast<Object*>(this); }
};

/// One of Claro's own references.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T* object) : object_(object) {
    if (object_) object_->retain();
  }
  explicit Ref(T& object) : Ref(&object) {}
  Ref(const Ref& other) : Ref(other.object_) {}
  Ref(Ref&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_) object_->release();
  }

  /// Takes over a reference that is already counted.
  static Ref adopt(T* object) {
    Ref adopted;
    adopted.object_ = object;
    return adopted;
  }

  [[nodiscard]] T* get() const { return object_; }
  T* operator->() const { return object_; }
  T& operator*() const { return *object_; }
  explicit operator bool() const { return object_; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace claro::runtime
