#pragma once

#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "abi/program_binary.h"
#include "runtime/compiler.h"
#include "runtime/device.h"
#include "support/fork.h"

namespace claro::runtime {

/// The result of one build for one device. Kernels and launches keep it alive after its program is rebuilt or gone.
class Module {
 public:
  /// `was_just_compiled` says that the cache is unlikely to have native code for it.
  Module(Device& device, abi::ProgramBinary binary, bool was_just_compiled = false);

  [[nodiscard]] abi::ProgramKind kind() const { return binary_.kind; }
  [[nodiscard]] const Bytes& bitcode() const { return portable_->bitcode; }
  [[nodiscard]] const std::shared_ptr<const PortableCode>& portable() const { return portable_; }
  [[nodiscard]] const std::string& target() const { return device_.target_name(); }
  [[nodiscard]] const CompileSettings& settings() const { return settings_; }
  /// False for objects and libraries, and for a binary that another release wrote.
  [[nodiscard]] bool is_runnable() const { return kind() == abi::ProgramKind::executable && binary_.derived; }

  [[nodiscard]] std::span<const abi::KernelInfo> kernels() const;
  /// Null if there is none of that name.
  [[nodiscard]] const abi::KernelInfo* find_kernel(std::string_view name) const;
  /// `info` is one of `kernels()`.
  [[nodiscard]] DeviceKernel& device_kernel(const abi::KernelInfo& info) const {
    return *device_kernels_[&info - kernels().data()];
  }

  /// The same kernel, with code that is made for such arguments. Once it has many forms, it is the general one.
  DeviceKernel& specialized_kernel(const abi::KernelInfo& info, abi::Specialization specialization);

  /// The kernels that run enqueued blocks, by the numbers that records give them.
  [[nodiscard]] std::span<const abi::KernelInfo> blocks() const;
  [[nodiscard]] DeviceKernel& block_kernel(size_t block) const { return *device_kernels_[kernels().size() + block]; }

  [[nodiscard]] uint64_t variable_bytes() const { return is_runnable() ? binary_.derived->info.variables.bytes : 0; }
  /// Null if the host may ask for none of that name.
  [[nodiscard]] const abi::VariableBlock::Named* find_variable(std::string_view name) const;
  /// Where the program-scope variables are on the device, or 0. The first call sets them up, and may throw DeviceError.
  uint64_t variables_address();

  /// `kernel` has needed new code, for `launch` if that is known. The next few are likely to need theirs soon.
  void expect_kernels_after(const abi::KernelInfo& kernel, const Launch* launch) const;

  [[nodiscard]] std::vector<Bytes> variants_in_binary(const abi::KernelInfo& kernel) const;
  [[nodiscard]] std::optional<Bytes> code_in_binary(const abi::CodeKey& key) const;
  void add_to_binary(const abi::CodeKey& key, const Bytes& code);

  /// The program binary. It never changes once asked for, since its size and its bytes are fetched in separate calls.
  const Bytes& serialized();

  const bool is_new, logs_tuning;

 private:
  struct Specialized {
    abi::KernelInfo info;
    std::unique_ptr<DeviceKernel> kernel;
  };

  Device& device_;
  const CompileSettings settings_;
  const std::shared_ptr<const PortableCode> portable_;
  abi::ProgramBinary binary_;  ///< without its bitcode
  std::vector<std::unique_ptr<DeviceKernel>> device_kernels_;

  std::unique_ptr<Allocation> variables_;
  mutable ForkSafeMutex mutex_;  ///< guards `variables_`, the binary's native code and `serialized_`
  std::optional<Bytes> serialized_;

  ForkSafeMutex specialized_mutex_;
  std::map<const abi::KernelInfo*, std::list<Specialized>> specialized_;
};

}  // namespace claro::runtime
