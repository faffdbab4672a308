#include "devices/cuda/graph.h"

#include <utility>

namespace claro::cuda {

Graph::~Graph() {
  if (draft_) gpu_.clean_up([&] { cu.GraphDestroy(draft_); });
  if (executable_) gpu_.releases.add(0, [executable = executable_] { cu.GraphExecDestroy(executable); });
}

void Graph::finish(Future future) {
  gpu_.check(cu.GraphInstantiateWithFlags(&executable_, draft_, 0), "making a graph");
  if (future == Future::fixed) cu.GraphDestroy(std::exchange(draft_, nullptr));
}

void Graph::replace(NodeHandle node, const KernelNode& kernel) {
  gpu_.check(cu.GraphExecKernelNodeSetParams(executable_, node, &kernel), "changing a graph");
}

void Graph::launch(StreamHandle stream) {
  const std::scoped_lock lock(launch_mutex_);
  gpu_.check(cu.GraphLaunch(executable_, stream), "launching a graph");
}

}  // namespace claro::cuda
