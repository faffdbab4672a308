#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "runtime/destructor_callbacks.h"
#include "runtime/device.h"
#include "runtime/shared_memory.h"

namespace claro::runtime {

class Queue;

/// Where the application wants to hear of errors.
struct ErrorListener {
  void(CL_CALLBACK* function)(const char*, const void*, size_t, void*) = nullptr;
  void* user_data = nullptr;
};

/// Where `device` is in `devices`; their number if it is not there.
inline size_t position_of(const Device& device, std::span<Device* const> devices) {
  return std::ranges::find(devices, &device) - devices.begin();
}

class Context final : public Object<_cl_context, Kind::context> {
 public:
  Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties, ErrorListener listener)
      : devices_(std::move(devices)),
        held_devices_(devices_.begin(), devices_.end()),
        properties_(std::move(properties)),
        listener_(listener),
        default_queues_(devices_.size()) {
    for (const Device* device : devices_)
      if (position_of(device->memory_owner(), memories_) == memories_.size())
        memories_.push_back(&device->memory_owner());
  }
  ~Context() override { destructor_callbacks.run(handle()); }

  [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
  /// The owners of the devices' memories, each once.
  [[nodiscard]] std::span<Device* const> memories() const { return memories_; }
  [[nodiscard]] std::span<const cl_context_properties> properties() const { return properties_; }
  [[nodiscard]] ErrorListener listener() const { return listener_; }

  DestructorCallbacks<cl_context> destructor_callbacks;
  HostWrites host_writes;
  SharedMemory shared_memory{host_writes};

 private:
  friend class Queue;

  std::vector<Device*> devices_, memories_;
  std::vector<Ref<Device>> held_devices_;
  std::vector<cl_context_properties> properties_;
  ErrorListener listener_;
  std::vector<Queue*> default_queues_;  ///< for each device; guarded by the graph's lock
};

}  // namespace claro::runtime
