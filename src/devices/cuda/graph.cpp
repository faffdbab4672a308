#include "devices/cuda/graph.h"

namespace claro::cuda {

Graph::~Graph() {
  if (draft_) gpu_.clean_up([&] { cu.GraphDestroy(draft_); });
  if (executable_) gpu_.releases.add(0, [executable = executable_] { cu.GraphExecDestroy(executable); });
}

void Graph::finish() { gpu_.check(cu.GraphInstantiateWithFlags(&executable_, draft_, 0), "making a graph"); }

void Graph::replace_last(const KernelNode& kernel) {
  gpu_.check(cu.GraphExecKernelNodeSetParams(executable_, last_, &kernel), "changing a graph");
}

void Graph::launch(StreamHandle stream) {
  const std::scoped_lock lock(launch_mutex_);
  gpu_.check(cu.GraphLaunch(executable_, stream), "launching a graph");
}

}  // namespace claro::cuda
