#pragma once

// What the runtime needs from a device. A device holds memory and executes commands; it checks nothing.

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "abi/features.h"
#include "abi/job.h"
#include "runtime/object.h"
#include "runtime/uuid.h"

namespace claro::runtime {

class Command;
class Module;
struct Launch;

/// A device could not do what was validly asked of it. The text is for the user.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Known from the start, since calls are checked against them.
struct DeviceLimits {
  cl_uint compute_units = 0;
  size_t group_size = 0, sub_group_size = 0;
  std::array<size_t, 3> item_sizes{};
  cl_ulong global_bytes = 0, allocation_bytes = 0, constant_bytes = 0, local_bytes = 0;
  size_t printf_bytes = 0;
  cl_device_svm_capabilities svm = 0;
};

/// Only reported, and slow to find out.
struct DeviceDescription {
  std::string name, vendor;
  cl_uint vendor_id = 0, clock_mhz = 0;
  cl_uint vector_bytes = 0, cache_line_bytes = 0;
  cl_ulong cache_bytes = 0;
  cl_uint group_size_multiple = 1;
  bool shares_host_memory = false;
  Uuid uuid{};
};

/// A buffer's storage on one device.
class Allocation {
 public:
  virtual ~Allocation() = default;

  /// As kernels see it.
  [[nodiscard]] uint64_t address() const { return address_; }
  /// Where the host sees a mapped buffer.
  [[nodiscard]] virtual std::byte* host_view() = 0;

 protected:
  uint64_t address_ = 0;
};

struct AllocationRequest {
  size_t bytes = 0;
  std::byte* host_storage = nullptr;    ///< from CL_MEM_USE_HOST_PTR
  const std::byte* contents = nullptr;  ///< from CL_MEM_COPY_HOST_PTR
};

/// Native code that is ready to run. Only the device that made it knows more.
struct LoadedCode {};

/// One kernel of a module, on one device. Any thread may use it.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;

  /// The largest work-group that really launches.
  [[nodiscard]] virtual size_t max_group_size() const = 0;
  /// Chooses the local size if the launch has none, and its code. It may compile, and may throw DeviceError.
  virtual void prepare(Launch& launch) = 0;
};

class Device : public Object<_cl_device_id, Kind::device> {
 public:
  [[nodiscard]] cl_device_type type() const { return type_; }
  [[nodiscard]] bool runs_host_code() const { return type_ == CL_DEVICE_TYPE_CPU; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] std::span<const abi::Feature> features() const { return features_; }
  [[nodiscard]] const std::string& target_name() const { return target_name_; }
  [[nodiscard]] abi::Target target() const {
    abi::Target target{target_name_};
    for (const abi::Feature& feature : features_) target.features.emplace_back(feature.name);
    return target;
  }
  [[nodiscard]] virtual const DeviceDescription& description() const = 0;

  /// Null if there is not enough memory.
  virtual std::unique_ptr<Allocation> allocate(const AllocationRequest& request) = 0;
  /// `module` owns the result.
  virtual std::unique_ptr<DeviceKernel> make_kernel(Module& module, const abi::KernelInfo& info) = 0;

  /// Takes a command whose dependencies are met; in time the device calls its `begin` and `end`. If it is `awaited`,
  /// the caller goes on to wait for it.
  virtual void submit(Command& command, bool awaited) noexcept = 0;
  /// Starts whatever `submit` has held back.
  virtual void flush() noexcept = 0;
  /// Lends the device a thread that is waiting for `command`. False if that thread had better sleep.
  virtual bool assist(Command& command) noexcept = 0;

 protected:
  Device(cl_device_type type, const DeviceLimits& limits, std::string target_name,
         std::span<const abi::Feature> features)
      : type_(type), limits_(limits), target_name_(std::move(target_name)), features_(features) {}

 private:
  cl_device_type type_;
  DeviceLimits limits_;
  std::string target_name_;
  std::span<const abi::Feature> features_;
};

}  // namespace claro::runtime
