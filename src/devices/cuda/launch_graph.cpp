#include "devices/cuda/launch_graph.h"

#include <algorithm>
#include <cstring>

namespace claro::cuda {

LaunchGraph::LaunchGraph(Gpu& gpu, StreamHandle served, std::span<const Grid> grids) : stream(served), graph_(gpu) {
  for (const Grid& grid : grids) {
    grid.with_node([&](const KernelNode& node) { graph_.add(node); });
    steps_.push_back({graph_.last_added(), grid.node, {grid.parameter.begin(), grid.parameter.end()}});
  }
  graph_.finish(Graph::Future::changing);
  graph_.upload(stream);
}

void LaunchGraph::prepare(std::span<const Grid> grids) {
  const std::scoped_lock lock(mutex_);
  change(grids);
}

void LaunchGraph::launch(std::span<const Grid> grids) {
  const std::scoped_lock lock(mutex_);
  change(grids);
  graph_.launch(stream);
}

void LaunchGraph::change(std::span<const Grid> grids) {
  for (size_t i = 0; i < steps_.size(); ++i) {
    Step& step = steps_[i];
    const Grid& grid = grids[i];
    if (grid.node == step.node && std::memcmp(grid.parameter.data(), step.parameter.data(), step.parameter.size()) == 0)
      continue;
    grid.with_node([&](const KernelNode& node) { graph_.replace(step.handle, node); });
    step.node = grid.node;
    std::ranges::copy(grid.parameter, step.parameter.begin());
  }
}

}  // namespace claro::cuda
