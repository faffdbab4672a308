#include "devices/cuda/launch_graph.h"

#include <algorithm>
#include <cstring>

namespace claro::cuda {

LaunchGraph::LaunchGraph(Gpu& gpu, StreamHandle served, const KernelNode& grid, std::span<const std::byte> parameter)
    : stream(served), graph_(gpu), grid_(grid), parameter_(parameter.begin(), parameter.end()) {
  void* first = parameter_.data();
  KernelNode node = grid;
  node.parameters = &first;
  graph_.add(node);
  graph_.finish(Graph::Future::changing);
  graph_.upload(stream);
}

void LaunchGraph::prepare(const KernelNode& grid, std::span<const std::byte> parameter) {
  const std::scoped_lock lock(mutex_);
  change(grid, parameter);
}

void LaunchGraph::launch(const KernelNode& grid, std::span<const std::byte> parameter) {
  const std::scoped_lock lock(mutex_);
  change(grid, parameter);
  graph_.launch(stream);
}

void LaunchGraph::change(const KernelNode& grid, std::span<const std::byte> parameter) {
  if (grid == grid_ && std::memcmp(parameter.data(), parameter_.data(), parameter_.size()) == 0) return;
  void* first = const_cast<std::byte*>(parameter.data());
  KernelNode node = grid;
  node.parameters = &first;
  graph_.replace_last(node);
  grid_ = grid;
  std::ranges::copy(parameter, parameter_.begin());
}

}  // namespace claro::cuda
