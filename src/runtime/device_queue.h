#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

#include "abi/device_queue.h"
#include "runtime/device.h"
#include "support/arithmetic.h"

namespace claro::runtime {

/// The device's side of a queue with CL_QUEUE_ON_DEVICE. Kernels and launches keep it alive.
class DeviceQueue {
 public:
  static constexpr cl_uint kPreferredSize = 16 * kMiB, kMaxSize = 64 * kMiB;
  static constexpr cl_uint kMaxQueues = 1024, kMaxEvents = 1 << 18;
  /// Applications size their queues for devices that start children at once. Here all wait for their parent's end.
  static constexpr uint64_t kOverprovision = 16, kMaxCapacity = kOverprovision * kMaxSize;

  /// A GPU sets the memory for pending children aside in advance.
  static uint64_t most_pending(const Device& device) {
    return std::clamp<uint64_t>(device.limits().global_bytes / 16, kMaxSize, kMaxCapacity);
  }

  /// Throws DeviceError.
  DeviceQueue(Device& device, cl_uint size)
      : size_(size), capacity_(std::clamp<uint64_t>(most_pending(device), size, kOverprovision * size)) {
    const abi::QueueHeader header{.pending = 0, .capacity = capacity()};
    header_ = device.allocate({.bytes = sizeof header, .contents = reinterpret_cast<const std::byte*>(&header)});
    if (!header_) throw DeviceError("there is no memory for a device queue");
  }

  [[nodiscard]] cl_uint size() const { return size_; }
  [[nodiscard]] uint64_t capacity() const { return capacity_; }
  /// The value of a queue_t.
  [[nodiscard]] uint64_t address() const { return header_->address(); }

 private:
  cl_uint size_;
  uint64_t capacity_;
  std::unique_ptr<Allocation> header_;
};

/// What the launch of a kernel that uses device-side enqueue has besides.
struct Nesting {
  /// The default queue, which may be null, and then those that are arguments.
  std::vector<std::shared_ptr<DeviceQueue>> queues;
  /// Hears once of each reason for which a built-in returned an error, before the launch completes.
  std::function<void(abi::Refusal)> on_refusal;
};

}  // namespace claro::runtime
