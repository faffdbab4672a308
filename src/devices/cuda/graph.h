#pragma once

#include "devices/cuda/gpu.h"

namespace claro::cuda {

/// A chain of work that one call puts in a stream. It is built node by node: a capture could disturb the host's, and
/// Claro's other threads would spoil it. All of it needs a Gpu::Scope, and throws runtime::DeviceError.
class Graph {
 public:
  explicit Graph(Gpu& gpu) : gpu_(gpu) {}
  Graph(const Graph&) = delete;
  ~Graph();

  void add(const KernelNode& kernel) { append(cu.GraphAddKernelNode, &kernel); }
  void add(const BoxCopy& copy) { append(cu.GraphAddMemcpyNode, &copy, gpu_.context()); }
  void add(const FillNode& fill) { append(cu.GraphAddMemsetNode, &fill, gpu_.context()); }

  enum class Future : uint8_t { fixed, changing };
  /// After the last `add`.
  void finish(Future future = Future::fixed);
  [[nodiscard]] NodeHandle last_added() const { return last_; }
  /// Later launches of a changing graph run `kernel` at `node`. Earlier ones are not affected.
  void replace(NodeHandle node, const KernelNode& kernel);
  /// Does ahead what the first launch would.
  void upload(StreamHandle stream) { gpu_.check(cu.GraphUpload(executable_, stream), "making a graph"); }
  /// Any thread may call it. CUDA runs one launch of a graph after another, whatever their streams.
  void launch(StreamHandle stream);

 private:
  void append(auto add_node, auto... description) {
    if (!draft_) gpu_.check(cu.GraphCreate(&draft_, 0), "making a graph");
    NodeHandle node = nullptr;
    gpu_.check(add_node(&node, draft_, last_ ? &last_ : nullptr, last_ ? 1 : 0, description...), "making a graph");
    last_ = node;
  }

  Gpu& gpu_;
  GraphHandle draft_ = nullptr;
  NodeHandle last_ = nullptr;
  ExecutableHandle executable_ = nullptr;
  std::mutex launch_mutex_;
};

}  // namespace claro::cuda
