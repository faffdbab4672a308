#pragma once

#include <span>

#include "devices/cuda/graph.h"

namespace claro::cuda {

struct Grid {
  KernelNode node;  ///< without its parameter
  std::span<const std::byte> parameter;

  /// `use` gets the node with its parameter.
  void with_node(const auto& use) const {
    void* first = const_cast<std::byte*>(parameter.data());
    KernelNode whole = node;
    whole.parameters = &first;
    use(whole);
  }
};

/// A graph of the same kernels in the same order, for one stream. To change its arguments and launch it costs the host
/// far less than plain launches, and the GPU starts it sooner. Any thread may use it. It needs a Gpu::Scope, and throws
/// runtime::DeviceError.
class LaunchGraph {
 public:
  LaunchGraph(Gpu& gpu, StreamHandle served, std::span<const Grid> grids);

  /// Does ahead what `launch` would have to.
  void prepare(std::span<const Grid> grids);
  void launch(std::span<const Grid> grids);

  StreamHandle stream;

 private:
  struct Step {
    NodeHandle handle;
    KernelNode node;
    std::vector<std::byte> parameter;
  };

  void change(std::span<const Grid> grids);

  std::mutex mutex_;
  Graph graph_;
  std::vector<Step> steps_;
};

}  // namespace claro::cuda
