#pragma once

// What the front end learns about a program. It is the same for every device.

#include <array>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

namespace claro::abi {

/// Decides what an argument's slot in the argument block holds.
enum class ArgumentKind : uint8_t {
  value,             ///< the value's own bytes
  global_pointer,    ///< a 64-bit device address
  constant_pointer,  ///< a 64-bit device address
  local_pointer,     ///< a 64-bit offset into the group's local memory
  pipe,              ///< the 64-bit device address of a PipeHeader
  queue,             ///< the 64-bit device address of a QueueHeader
  image,             ///< the 64-bit device address of an ImageDescriptor
  sampler,           ///< OpenCL C's CLK_ constants for its modes, in 64 bits
};

/// Alignment of buffers, of argument blocks, of local memory and of each `local` pointer argument: sizeof(long16).
constexpr uint32_t kMaxAlignment = 128;

constexpr uint32_t kWarpSize = 32;

enum class ArgumentAccess : uint8_t { none, read_only, write_only, read_write };

struct ArgumentInfo {
  std::string name, type_name;
  ArgumentKind kind = ArgumentKind::value;
  ArgumentAccess access = ArgumentAccess::none;
  bool is_const = false, is_restrict = false, is_volatile = false;
  uint32_t offset = 0, size = 0;  ///< of the slot in the argument block
  bool is_integer = false;        ///< a scalar one, by value

  [[nodiscard]] bool is_pointer() const {
    using enum ArgumentKind;
    return kind == global_pointer || kind == constant_pointer || kind == local_pointer;
  }
  [[nodiscard]] bool takes_buffer() const {
    using enum ArgumentKind;
    return kind == global_pointer || kind == constant_pointer || kind == pipe || kind == image;
  }

  static auto fields(auto& self) {
    return std::tie(self.name, self.type_name, self.kind, self.access, self.is_const, self.is_restrict,
                    self.is_volatile, self.offset, self.size, self.is_integer);
  }
};

/// What native code may assume of a kernel's arguments. Empty for code that serves any.
struct Specialization {
  struct Known {
    uint32_t argument = 0, value = 0;

    bool operator==(const Known&) const = default;
    static auto fields(auto& self) { return std::tie(self.argument, self.value); }
  };

  std::vector<Known> formats;  ///< each image's PixelFormat
  std::vector<Known> samplers;

  bool operator==(const Specialization&) const = default;
  static auto fields(auto& self) { return std::tie(self.formats, self.samplers); }
};

struct KernelInfo {
  std::string name;
  std::string attributes;  ///< as CL_KERNEL_ATTRIBUTES reports them
  std::vector<ArgumentInfo> arguments;
  uint32_t argument_bytes = 0;                    ///< size of the argument block
  std::array<uint32_t, 3> required_group_size{};  ///< zeros without reqd_work_group_size
  uint64_t local_bytes = 0;                       ///< `local` variables; they precede the `local` arguments' memory
  uint64_t private_bytes = 0;                     ///< per work-item, before optimisation
  bool uniform_groups_only = true;
  bool uses_printf = false;
  bool uses_device_enqueue = false;  ///< it calls enqueue_kernel, or another built-in of that feature
  bool uses_inline_assembly = false;
  bool uses_sub_groups = false;  ///< by itself or through a work-group function
  /// It has local memory or a barrier, or asks about groups, local ids or local sizes. If not, its results cannot
  /// depend on the local size, and a device may cut the range as it likes.
  bool observes_groups = true;
  /// A group's work-items share memory or wait for each other. If not, its groups are only a way of numbering them.
  bool cooperates = true;
  /// It has volatile accesses to local memory, as code does that counts on a warp's work-items to move in step.
  bool relies_on_warps = false;
  bool has_loops = true;
  bool is_unoptimized = false;           ///< by -cl-opt-disable
  uint32_t required_sub_group_size = 0;  ///< by intel_reqd_sub_group_size, or implied by the code; else 0
  /// Set only in the runtime's copies, each of which a device takes for a kernel of its own.
  Specialization specialization;

  static auto fields(auto& self) {
    return std::tie(self.name, self.attributes, self.arguments, self.argument_bytes, self.required_group_size,
                    self.local_bytes, self.private_bytes, self.uniform_groups_only, self.uses_printf,
                    self.uses_device_enqueue, self.uses_inline_assembly, self.uses_sub_groups, self.observes_groups,
                    self.cooperates, self.relies_on_warps, self.has_loops, self.is_unoptimized,
                    self.required_sub_group_size);
  }
};

constexpr uint64_t kMaxVariableBytes = uint64_t{1} << 30;

/// The program-scope variables, and what they hold at first. What is not listed is zero.
struct VariableBlock {
  struct Run {
    uint64_t offset = 0;
    std::string bytes;

    static auto fields(auto& self) { return std::tie(self.offset, self.bytes); }
  };
  /// The 64 bits at `offset` hold the address of the block's byte `target`.
  struct Pointer {
    uint64_t offset = 0, target = 0;

    static auto fields(auto& self) { return std::tie(self.offset, self.target); }
  };
  /// One that the host may ask for.
  struct Named {
    std::string name;
    uint64_t offset = 0, bytes = 0;

    static auto fields(auto& self) { return std::tie(self.name, self.offset, self.bytes); }
  };

  uint64_t bytes = 0;
  std::vector<Run> contents;
  std::vector<Pointer> pointers;
  std::vector<Named> named;

  static auto fields(auto& self) { return std::tie(self.bytes, self.contents, self.pointers, self.named); }
};

struct ProgramInfo {
  std::vector<KernelInfo> kernels;
  VariableBlock variables;
  /// The kernels that run enqueued blocks, which the application cannot name. The first argument is the block literal,
  /// by value, and the rest are `local` pointers.
  std::vector<KernelInfo> blocks;

  static auto fields(auto& self) { return std::tie(self.kernels, self.variables, self.blocks); }
};

}  // namespace claro::abi
