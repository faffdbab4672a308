#pragma once

#include <span>

#include "devices/cuda/graph.h"

namespace claro::cuda {

/// A graph of one kernel, for one stream. To change its arguments and launch it costs the host half as much as a plain
/// launch, and the GPU starts it sooner. Any thread may use it. It needs a Gpu::Scope, and throws runtime::DeviceError.
class LaunchGraph {
 public:
  /// `grid` comes without its parameter, here and below.
  LaunchGraph(Gpu& gpu, StreamHandle served, const KernelNode& grid, std::span<const std::byte> parameter);

  /// Does ahead what `launch` would have to.
  void prepare(const KernelNode& grid, std::span<const std::byte> parameter);
  void launch(const KernelNode& grid, std::span<const std::byte> parameter);

  StreamHandle stream;

 private:
  void change(const KernelNode& grid, std::span<const std::byte> parameter);

  std::mutex mutex_;
  Graph graph_;
  KernelNode grid_;
  std::vector<std::byte> parameter_;
};

}  // namespace claro::cuda
