#pragma once

// Puts a command's work in a CUDA stream.

#include "devices/cuda/code.h"
#include "devices/cuda/device_parts.h"
#include "devices/cuda/replay.h"
#include "runtime/event.h"

namespace claro::cuda {

/// Null unless the work is a replay that has one.
inline ReplayPlan* plan_of(const runtime::Work& work) {
  const auto* replay = std::get_if<runtime::Replay>(&work);
  return replay ? static_cast<ReplayPlan*>(replay->plan.get()) : nullptr;
}

class Performer {
 public:
  Performer(DeviceParts& parts, StreamHandle stream) : parts_(parts), stream_(stream) {}

  /// Whether `perform` would wait for the GPU, so that a thread must attend to the command.
  [[nodiscard]] bool blocks(const runtime::Command& command) const;

  /// Brings the command's buffers and code to the GPU, which its profile does not count. Throws runtime::DeviceError.
  void get_ready(const runtime::Command& command, bool is_timed);

  struct Outcome {
    cl_ulong descendant_nanoseconds = 0;  ///< that ran after a launch
    bool has_run = false;                 ///< as has all that was in the stream before it
  };
  /// Only one thread at a time may perform what blocks. Throws runtime::DeviceError.
  Outcome perform(const runtime::Work& work, runtime::Context& context);

  std::atomic<Code::Bottleneck> bottleneck = Code::Bottleneck::host;

 private:
  struct Transfer {
    Side from, to;
    Size3 region;
  };

  [[nodiscard]] Side side_of(const runtime::MemoryBox& place, const runtime::Context& context) const;
  [[nodiscard]] Transfer to_host(const runtime::Ref<runtime::Buffer>& buffer, const runtime::Mapping& mapping,
                                 const runtime::Context& context) const;
  /// Empty for work that is no copy.
  [[nodiscard]] std::optional<Transfer> transfer_of(const runtime::Work& work, const runtime::Context& context) const;
  [[nodiscard]] bool blocks(const runtime::Work& work, const runtime::Context& context) const;
  /// False, and nothing is added, if a graph cannot hold the work.
  bool add_to(Graph& graph, const runtime::Work& work, const runtime::Context& context) const;
  void replay(ReplayPlan& plan, runtime::Context& context);
  void gather_buffers(const runtime::Command& command);
  void get_ready_to_time(const runtime::Launch& work);
  void map(const runtime::Map& work, runtime::Context& context);
  void unmap(const runtime::Unmap& work, runtime::Context& context);
  cl_ulong launch(const runtime::Launch& work);
  void print(const runtime::Launch& work, const PrintfBuffers::Buffer& buffer);

  DeviceParts& parts_;
  StreamHandle stream_;
  Clearing::Count clearings_ = 0;
};

}  // namespace claro::cuda
