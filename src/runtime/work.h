#pragma once

// What a command asks of its device. Each holds what it uses until it has run.

#include <array>
#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "abi/launch_observer.h"
#include "abi/program_info.h"
#include "runtime/buffer.h"
#include "runtime/checking.h"
#include "runtime/device_queue.h"
#include "support/inline_array.h"

namespace claro::runtime {

/// A marker or a barrier.
struct NoWork {};

/// One side of a copy: a buffer, or else host memory.
struct MemoryBox {
  Ref<Buffer> buffer;
  std::byte* host = nullptr;
  size_t offset = 0, row_pitch = 0, slice_pitch = 0;
  bool on_device = false;  ///< `host` is shared memory, and means the bytes that a GPU has at that address
};

struct Copy {
  MemoryBox from, to;
  Size3 region;                       ///< bytes, rows, slices
  InlineArray<std::byte, 128> taken;  ///< a small source, as the enqueue call found it; `from` then points here
  std::shared_ptr<Module> module;     ///< whose variables are one side, if any
};

struct Fill {
  MemoryBox target;
  Size3 region;  ///< bytes, rows, slices; each row starts the pattern afresh
  size_t pattern_bytes;
  std::array<std::byte, abi::kMaxAlignment> pattern;
};

/// Makes a region visible to the host.
struct Map {
  Ref<Buffer> buffer;  ///< null for mirrored SVM
  Mapping mapping;
};

struct Unmap {
  Ref<Buffer> buffer;  ///< null for mirrored SVM
  Mapping mapping;
  bool is_last;  ///< of those with its pointer
};

struct Migrate {
  std::vector<Ref<Buffer>> buffers;
  cl_mem_migration_flags flags;
};

/// Runs on the host, in the command's turn.
struct HostCall {
  std::function<void()> function;
  std::vector<Ref<Buffer>> buffers;  ///< those that a native kernel reads and writes
};

/// Unused dimensions have size 1 and offset 0.
struct NdRange {
  cl_uint dimensions = 1;
  Size3 offset{}, global{1, 1, 1};
  Size3 local{};  ///< zeros until the device has chosen, if the application left that to it

  [[nodiscard]] bool has_even_groups() const {
    return std::ranges::equal(global, local, [](size_t items, size_t group) { return items % group == 0; });
  }
};

struct Launch {
  std::shared_ptr<Module> module;  ///< owns the next three
  DeviceKernel* kernel = nullptr;
  Series* series = nullptr;  ///< if set, it has the last word on the code
  Binding binding;           ///< without code while that is being made
  NdRange range;
  bool has_given_local_size = false;
  bool meets_host = false;                ///< it may write to any host memory, or wait for the host through atomics
  InlineArray<std::byte, 128> arguments;  ///< the argument block
  /// The buffers among the arguments, and then nulls. Those that it reaches by their device addresses come after these.
  InlineArray<Ref<Buffer>, 8> buffers;
  uint64_t widest_reach = 0;  ///< the most bytes behind a pointer argument; SIZE_MAX if one may point into the middle
  uint64_t local_bytes = 0;   ///< variables, arguments and the gaps between them
  uint64_t program_variables = 0;           ///< their address on the device
  std::shared_ptr<Nesting> nesting;         ///< null unless the kernel uses device-side enqueue
  std::shared_ptr<Checking> checking;       ///< null unless kernels are checked
  abi::ObservedLaunch* observed = nullptr;  ///< if set, the device fills in its facts before the command ends
};

/// Runs the steps of a command buffer in the order in which they were recorded.
struct Replay {
  std::shared_ptr<const Recording> recording;
  std::shared_ptr<ReplayState> plan;  ///< the device's own, once it has taken the command
};

using Work = std::variant<NoWork, Copy, Fill, Map, Unmap, Migrate, HostCall, Launch, Replay>;

/// Once it is finalized, any number of replays may share it.
struct Recording {
  Ref<Counted> queue;  ///< that the steps were made for
  std::vector<Work> steps;
  std::unique_ptr<ReplayState> on_device;
};

/// Those of a replay, and otherwise the work itself.
inline std::span<const Work> steps_of(const Work& work) {
  const auto* replay = std::get_if<Replay>(&work);
  return replay ? std::span<const Work>(replay->recording->steps) : std::span(&work, 1);
}

}  // namespace claro::runtime
