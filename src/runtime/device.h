#pragma once

// What the runtime needs from a device. A device holds memory and executes commands; it checks nothing.

#include <array>
#include <cstddef>
#include <cstring>
#include <memory>
#include <optional>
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
class Series;
class Variant;
struct Launch;
struct Recording;

constexpr std::string_view kOwnVendor = "The Claro project";

/// A device could not do what was validly asked of it. The text is for the user.
struct DeviceError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The program itself is at fault.
struct BuildError : DeviceError {
  explicit BuildError(const std::string& log) : DeviceError(log) {}
};

struct OutOfMemory : DeviceError {
  OutOfMemory(size_t wanted, const std::string& device_name)
      : DeviceError("'" + device_name + "' has no room for " + std::to_string(wanted) + " more bytes"),
        bytes(wanted),
        device(device_name) {}

  size_t bytes;
  std::string device;
};

/// Known from the start, since calls are checked against them.
struct DeviceLimits {
  cl_uint compute_units = 0;
  size_t group_size = 0, sub_group_size = 0;
  size_t sure_group_size = 0;  ///< no kernel's own limit is lower
  std::array<size_t, 3> item_sizes{};
  cl_ulong global_bytes = 0, allocation_bytes = 0, constant_bytes = 0, local_bytes = 0;
  size_t printf_bytes = 0;
  cl_device_svm_capabilities svm = 0;
};

/// What cl_nv_device_attribute_query reports.
struct NvidiaAttributes {
  cl_uint major = 0, minor = 0, registers_per_block = 0, copy_engines = 0;
  cl_uint pci_domain = 0, pci_bus = 0, pci_slot = 0;
  bool has_time_limit = false, is_integrated = false;
};

/// Only reported, and slow to find out.
struct DeviceDescription {
  std::string name, vendor;
  cl_uint vendor_id = 0, clock_mhz = 0;
  cl_uint vector_bytes = 0, cache_line_bytes = 0;
  cl_ulong cache_bytes = 0;
  cl_uint group_size_multiple = 1, timer_nanoseconds = 1;
  bool shares_host_memory = false, corrects_errors = false;
  Uuid uuid{};
  std::optional<NvidiaAttributes> nvidia;
};

/// A buffer's storage on one device.
class Allocation {
 public:
  virtual ~Allocation() = default;

  /// As kernels see it.
  [[nodiscard]] uint64_t address() const { return address_; }
  /// Where the host sees a mapped buffer.
  [[nodiscard]] virtual std::byte* host_view() = 0;
  /// Shared memory whose one address means different bytes to the host and the device, so that mapping copies.
  [[nodiscard]] virtual bool is_mirrored() const { return false; }

  // These two take effect at once, outside any queue, and may throw DeviceError.
  virtual void read(size_t offset, std::span<std::byte> bytes) {
    std::memcpy(bytes.data(), host_view() + offset, bytes.size());
  }
  virtual void write(size_t offset, std::span<const std::byte> bytes) {
    std::memcpy(host_view() + offset, bytes.data(), bytes.size());
  }

  /// Otherwise it may hold what an earlier allocation left.
  [[nodiscard]] bool starts_as_zeros() const { return starts_as_zeros_; }
  /// Whatever uses these bytes from now on finds zeros. It waits for nothing, and may throw DeviceError.
  virtual void clear(size_t offset, size_t bytes) { std::memset(host_view() + offset, 0, bytes); }

 protected:
  uint64_t address_ = 0;
  bool starts_as_zeros_ = false;
};

/// Who else must find the bytes at the device's address.
enum class Sharing : uint8_t {
  none,
  with_commands,  ///< which may name them by that address, as they name the host's
  with_host,      ///< while it has them mapped
  with_all,       ///< and they stay in the host's memory
  migrating,      ///< all, and they move to whoever uses them
};

struct AllocationRequest {
  size_t bytes = 0;
  std::byte* host_storage = nullptr;    ///< from CL_MEM_USE_HOST_PTR
  const std::byte* contents = nullptr;  ///< from CL_MEM_COPY_HOST_PTR
  bool is_shared = false;               ///< `host_storage` is SVM, which the device must use in place
  bool is_for_transfers = false;        ///< from CL_MEM_ALLOC_HOST_PTR
  Sharing sharing = Sharing::none;
};

/// Native code that is ready to run. Only the device that made it knows more.
struct LoadedCode {
  virtual ~LoadedCode() = default;
};

/// The code that runs one launch.
struct Binding {
  LoadedCode* code = nullptr;
  bool is_timed = false;                ///< its Series wants to hear how long it took
  const Variant* challenger = nullptr;  ///< that is on trial, whichever code this is
};

/// What a device keeps for one host queue.
struct QueueState {
  virtual ~QueueState() = default;
};

/// What a device keeps for a finalized command buffer, or for one replay of it.
struct ReplayState {
  virtual ~ReplayState() = default;
};

/// One kernel of a module, on one device. Any thread may use it.
class DeviceKernel {
 public:
  virtual ~DeviceKernel() = default;

  /// The largest work-group that really launches. It may compile, and may throw DeviceError.
  [[nodiscard]] virtual size_t max_group_size() const = 0;
  [[nodiscard]] virtual uint32_t sub_group_size() const = 0;
  /// What its usual code keeps in memory for lack of registers, at most. It may compile, and may throw DeviceError.
  [[nodiscard]] virtual uint64_t spill_bytes() = 0;
  /// Chooses the local size if the launch has none, and sees to its code. It may compile, and may throw DeviceError.
  virtual void prepare(Launch& launch) = 0;
  /// It is likely to be launched, perhaps `like` another kernel, so idle processors may make its code.
  virtual void expect(const Launch* like) = 0;
  /// Looks for the mistakes that only the device's own tools can find. Throws BuildError, and may throw DeviceError.
  virtual void verify() const {}
  /// What its machine code takes of the device, in lines for a build log. It may compile too.
  [[nodiscard]] virtual std::string resource_report() const { return {}; }
};

class Device : public Object<_cl_device_id, Kind::device> {
 public:
  /// As applications see it.
  [[nodiscard]] virtual cl_device_type type() const { return type_; }
  [[nodiscard]] const DeviceLimits& limits() const { return limits_; }
  [[nodiscard]] std::span<const abi::Feature> features() const { return features_; }
  [[nodiscard]] const std::string& target_name() const { return target_name_; }
  [[nodiscard]] abi::Target target() const {
    abi::Target target{target_name_};
    for (const abi::Feature& feature : features_) target.features.emplace_back(feature.name);
    return target;
  }
  [[nodiscard]] virtual const DeviceDescription& description() const = 0;

  /// False once it can run nothing more.
  [[nodiscard]] virtual bool is_available() const { return true; }

  /// Devices with the same owner share a buffer's one allocation.
  [[nodiscard]] Device& memory_owner() const { return parent_ ? parent_->memory_owner() : const_cast<Device&>(*this); }
  [[nodiscard]] bool uses_host_memory() const { return type_ == CL_DEVICE_TYPE_CPU; }

  std::unique_ptr<Allocation> allocate_or_throw(const AllocationRequest& request) {
    std::unique_ptr<Allocation> allocation = request.bytes <= limits_.global_bytes ? allocate(request) : nullptr;
    if (!allocation) throw OutOfMemory(request.bytes, description().name);
    return allocation;
  }
  /// Null if there is not enough memory.
  virtual std::unique_ptr<Allocation> allocate(const AllocationRequest& request) = 0;
  /// `module` owns the result.
  virtual std::unique_ptr<DeviceKernel> make_kernel(Module& module, const abi::KernelInfo& info) = 0;

  /// May throw DeviceError.
  virtual std::unique_ptr<QueueState> open_queue() { return nullptr; }

  /// Readies a recording that is complete for its replays. It may compile, and may throw DeviceError.
  virtual void finalize(Recording& recording) = 0;

  /// Takes a command whose dependencies are met; in time the device calls its `begin` and `end`. If it is `awaited`,
  /// the caller goes on to wait for it.
  virtual void submit(Command& command, bool awaited) noexcept = 0;
  /// Starts whatever `submit` has held back.
  virtual void flush() noexcept = 0;
  /// A callback or a command now waits for the end of `command`, which the device should not be slow to notice.
  virtual void watch([[maybe_unused]] const Command& command) noexcept {}
  /// Lends the device a thread that is waiting for `command`. False if that thread had better sleep.
  virtual bool assist(Command& command) noexcept = 0;

  /// Null unless this is a sub-device.
  [[nodiscard]] Device* parent() const { return parent_.get(); }
  /// How many sub-devices it can be divided into; 0 if it cannot be.
  [[nodiscard]] virtual cl_uint max_parts() const { return 0; }
  virtual Ref<Device> make_part(cl_uint /*compute_units*/) { return {}; }
  /// Those along which `split` gives two sub-devices or more.
  [[nodiscard]] virtual cl_device_affinity_domain affinity_domains() const { return 0; }
  virtual std::vector<Ref<Device>> split(cl_device_affinity_domain) { return {}; }

  std::vector<cl_device_partition_property> partition_type;  ///< set before the application sees a sub-device

 protected:
  Device(cl_device_type type, const DeviceLimits& limits, std::string target_name,
         std::span<const abi::Feature> features)
      : type_(type), limits_(limits), target_name_(std::move(target_name)), features_(features) {}
  /// A sub-device.
  Device(Device& whole, cl_uint compute_units)
      : Device(whole.type_, whole.limits_, whole.target_name_, whole.features_) {
    limits_.compute_units = compute_units;
    parent_ = Ref(whole);
  }

 private:
  Ref<Device> parent_;
  cl_device_type type_;
  DeviceLimits limits_;
  std::string target_name_;
  std::span<const abi::Feature> features_;
};

}  // namespace claro::runtime
