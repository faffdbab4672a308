#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "runtime/program.h"
#include "runtime/work.h"

namespace claro::runtime {

class Kernel final : public Object<_cl_kernel, Kind::kernel> {
 public:
  /// `executables` is what `Program::executables` returned. At least one has a kernel called `name`.
  Kernel(Program& program, std::string_view name, const std::vector<std::shared_ptr<Module>>& executables);
  /// The same kernel with the same arguments.
  Kernel(const Kernel& other);
  ~Kernel() override { --program_->attached_kernels; }

  [[nodiscard]] Program& program() const { return *program_; }
  [[nodiscard]] Context& context() const { return program_->context(); }
  /// Its name and signature are the same on every device.
  [[nodiscard]] const abi::KernelInfo& info() const { return *info_; }

  struct OnDevice {
    std::shared_ptr<Module> module;
    const abi::KernelInfo* info = nullptr;
    DeviceKernel* kernel = nullptr;
  };
  /// Null if the program is not built for `device`.
  [[nodiscard]] const OnDevice* on(const Device& device) const;

  void set_value(cl_uint index, const void* value);
  void set_buffer(cl_uint index, WeakBuffer buffer);
  void set_image(cl_uint index, const Buffer& image);
  void set_sampler(cl_uint index, uint32_t modes);
  /// `reach` and `meets_host` are as in a Launch.
  void set_pointer(cl_uint index, const void* pointer, size_t reach, bool meets_host = false);
  /// For what Buffer::publish_address gave, plus any offset. It may lead nowhere.
  void set_device_address(cl_uint index, uint64_t address);
  /// Those that the kernel finds in what it reads.
  void set_indirect_addresses(std::span<const uint64_t> addresses);
  /// The application says whether the kernel finds pointers to any host memory in what it reads.
  void set_uses_system_memory(bool uses) { uses_system_memory_ = uses; }
  void set_queue(cl_uint index, std::shared_ptr<DeviceQueue> queue);
  void set_local(cl_uint index, size_t bytes) { arguments_[index] = {.is_set = true, .local_bytes = bytes}; }
  void unset(cl_uint index) { arguments_[index] = {}; }

  [[nodiscard]] std::optional<cl_uint> first_unset_argument() const;
  /// What counts against the limit of a device that it is built for, saturated.
  [[nodiscard]] uint64_t local_bytes(const Device& device) const;

  /// Copies the arguments into `launch`. Returns the index of one whose buffer has been released, if any.
  [[nodiscard]] std::optional<cl_uint> capture(const Device& device, Launch& launch) const;
  /// What each argument lets the kernel reach.
  [[nodiscard]] std::vector<Reachable> reachable_by_arguments(const Device& device) const;
  /// The form of the kernel that suits the images and samplers that are set.
  [[nodiscard]] DeviceKernel& best_form(const Device& device) const;

 private:
  struct Argument {
    bool is_set = false, meets_host = false;
    WeakBuffer buffer;
    WeakBuffer addressed;  ///< that its device address leads into
    size_t local_bytes = 0, reach = 0;
    std::shared_ptr<DeviceQueue> queue;
    uint32_t trait = 0;  ///< an image's format or a sampler's modes
  };

  /// The buffers that the kernel may reach by their device addresses, and that still live.
  [[nodiscard]] std::vector<Ref<Buffer>> addressed_buffers() const;

  Ref<Program> program_;
  std::vector<OnDevice> on_devices_;
  const abi::KernelInfo* info_ = nullptr;
  size_t buffer_count_ = 0;
  bool is_specializable_ = false, uses_system_memory_ = false, uses_addresses_ = false;
  std::vector<WeakBuffer> indirect_buffers_;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;  ///< an argument block with only the by-value slots filled
};

}  // namespace claro::runtime
