#pragma once

// Puts a command's work in a CUDA stream.

#include "devices/cuda/machine.h"
#include "runtime/event.h"

namespace claro::cuda {

class Performer {
 public:
  Performer(Machine& machine, StreamHandle stream) : machine_(machine), stream_(stream) {}

  /// Whether `perform` would wait for the GPU, so that a thread must attend to the command.
  [[nodiscard]] bool blocks(const runtime::Command& command) const;

  /// Only one thread at a time may perform what blocks. Returns the nanoseconds that a launch's descendants ran after
  /// it. Throws runtime::DeviceError.
  cl_ulong perform(const runtime::Command& command);

 private:
  struct Transfer {
    Side from, to;
    Size3 region;
  };

  [[nodiscard]] Side side_of(const runtime::MemoryBox& place, const runtime::Context& context) const;
  [[nodiscard]] Transfer to_host(const runtime::Ref<runtime::Buffer>& buffer, const runtime::Mapping& mapping,
                                 const runtime::Context& context) const;
  /// Empty for work that is no copy.
  [[nodiscard]] std::optional<Transfer> transfer_of(const runtime::Command& command) const;
  void gather_buffers(const runtime::Command& command);
  void map(const runtime::Map& work, runtime::Context& context);
  void unmap(const runtime::Unmap& work, runtime::Context& context);
  cl_ulong launch(const runtime::Launch& work);
  void print(const runtime::Launch& work, const PrintfBuffers::Buffer& buffer);

  Machine& machine_;
  StreamHandle stream_;
  Clearing::Count clearings_ = 0;
};

}  // namespace claro::cuda
