#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/compiler.h"
#include "runtime/context.h"
#include "runtime/module.h"
#include "runtime/spirv_source.h"
#include "support/fork.h"

namespace claro::runtime {

/// A program's state on one device.
struct Build {
  cl_build_status status = CL_BUILD_NONE;
  std::string options, log;
  std::shared_ptr<Module> module;
  uint32_t recorded_at_depth = fork_depth();

  [[nodiscard]] bool is_executable() const { return status == CL_BUILD_SUCCESS && module->is_runnable(); }
};

class Program final : public Object<_cl_program, Kind::program> {
 public:
  enum class Origin { source, spirv, binary, link };

  /// The right to build a program, which one thread has at a time.
  using BuildLock = std::unique_lock<ForkResetMutex>;

  Program(Context& context, std::string source);
  Program(Context& context, SpirvSource spirv);
  /// `modules` has one element for each of `devices`.
  Program(Context& context, std::vector<Device*> devices, std::span<const std::shared_ptr<Module>> modules);
  /// An empty program, for `link` to fill.
  Program(Context& context, std::vector<Device*> devices);
  ~Program() override;

  [[nodiscard]] Context& context() const { return *context_; }
  [[nodiscard]] Origin origin() const { return origin_; }
  [[nodiscard]] const std::string& source() const { return source_; }
  /// Null unless that is the origin.
  [[nodiscard]] const SpirvSource* spirv() const { return spirv_.get(); }
  [[nodiscard]] std::span<Device* const> devices() const { return devices_; }
  /// A copy, since another thread may be building. `device` need not be one of the program's.
  /// A sub-device that has no build of its own has its parent's.
  [[nodiscard]] Build build_for(const Device& device) const;
  /// The modules that kernels can be made from, in the order of `devices()`; null where there is none.
  [[nodiscard]] std::vector<std::shared_ptr<Module>> executables() const;

  /// For later builds. The program must have the constant, and `value` its size.
  void set_specialization_constant(uint32_t id, const void* value);

  /// Returns the address of the variables of `module`, its build for `device`. For as long as the program lives, they
  /// then count as one of the context's device allocations. May throw DeviceError.
  std::byte* share_variables(const std::shared_ptr<Module>& module, Device& device);

  /// The result owns nothing if a build is in progress.
  [[nodiscard]] BuildLock try_lock_for_build() { return {build_mutex_, std::try_to_lock}; }

  // Each records its outcome for `device`, and returns whether it succeeded.
  bool build(Device& device, const std::string& options);
  bool compile(Device& device, const std::string& options, std::vector<abi::Header> headers);
  bool link(Device& device, const std::string& options, std::vector<Bytes> inputs, abi::ProgramKind output);
  /// Records a build that could not start.
  void reject(const Device& device, const std::string& options, std::string log);

  std::atomic<size_t> attached_kernels = 0;

 private:
  Program(Context& context, Origin origin, std::vector<Device*> devices);

  /// OpenCL C, or SPIR-V with its constants set.
  [[nodiscard]] std::string compiler_input() const;
  bool run(Device& device, const std::string& options, abi::ProgramKind output, CompilerWork work);
  /// Records a success, unless the device finds fault with the module.
  bool accept(const Device& device, const std::string& options, const std::string& log, std::shared_ptr<Module> module);
  void record(const Device& device, Build build);

  Ref<Context> context_;
  Origin origin_;
  std::vector<Device*> devices_;
  std::string source_;
  std::unique_ptr<SpirvSource> spirv_;  ///< its constants are guarded by `state_mutex_`
  ForkResetMutex build_mutex_;
  mutable ForkSafeMutex state_mutex_;
  std::vector<Build> builds_;
  std::map<std::byte*, std::shared_ptr<Module>> shared_variables_;  ///< by their address
};

}  // namespace claro::runtime
