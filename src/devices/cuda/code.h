#pragma once

#include "devices/cuda/launch_graph.h"
#include "devices/cuda/launch_plan.h"
#include "support/growing_list.h"

namespace claro::cuda {

/// One variant of a kernel. CUDA puts code on the GPU only while the GPU is idle, so that is left to the first launch.
class Code : public runtime::LoadedCode {
 public:
  /// Without `machine_code`, CUDA assembles the PTX in this process. Throws runtime::DeviceError.
  Code(Gpu& gpu, const abi::KernelInfo& info, abi::GpuVariant made_for, const abi::GpuCode& code,
       const Bytes& machine_code);

  /// What a block takes, for `local_bytes` of local memory.
  static uint64_t shared_bytes(uint64_t local_bytes) {
    return local_bytes == 0 ? 0 : abi::kGpuLocalStart + local_bytes;
  }

  /// Whether `launch` may wait for all that the GPU is running.
  [[nodiscard]] bool may_block() const { return !is_ready_.load(std::memory_order_relaxed); }
  /// Whether a graph can hold it.
  [[nodiscard]] bool has_usual_stack() const;
  /// Keeps it on the GPU, for a graph that may outlast this.
  [[nodiscard]] const std::shared_ptr<LibraryTag>& library() const { return library_; }
  /// Throws runtime::DeviceError if the GPU has no room for its private memory.
  void require_room() const;

  // These need a Gpu::Scope, and throw runtime::DeviceError.
  /// Puts it on the GPU, which a launch does too.
  FunctionHandle load();
  void launch(StreamHandle stream, Shape blocks, const Shape& threads, uint64_t local_bytes, const void* parameter);
  /// What holds the stream up. A graph is the quicker launch for the host, and a plain one for the GPU.
  enum class Bottleneck : uint8_t { host, gpu };
  /// Launches every piece. `addresses` has those that the kernel needs besides its arguments.
  void launch(StreamHandle stream, const runtime::Launch& work, const abi::GpuPiece& addresses, Bottleneck bottleneck);
  /// Does the host's share of that ahead, so that a launch that is timed shows only the GPU's.
  void prepare(StreamHandle stream, const runtime::Launch& work);
  /// For a launch that neither prints nor has children. Its parameter lies in `storage`.
  Grid first_grid(const runtime::Launch& work, std::vector<std::byte>& storage);
  /// Every piece, as nodes. False, and nothing is added, if CUDA might first have to make room for its private memory.
  bool add_to(Graph& graph, const runtime::Launch& work, const abi::GpuPiece& addresses);

  const abi::KernelInfo& kernel;
  const abi::GpuVariant variant;
  const uint32_t groups_per_block;
  const size_t ptx_bytes;
  int max_threads = 0, registers = 0, private_bytes = 0;

 private:
  struct Unload {
    Gpu* gpu;

    void operator()(LibraryHandle library) const noexcept {
      gpu->releases.add(0, [library] { cu.LibraryUnload(library); });
    }
  };

  /// Without its parameter.
  KernelNode grid(const Shape& blocks, const Shape& threads, uint64_t local_bytes);
  // These give null if a plain launch must do.
  [[nodiscard]] LaunchGraph* graph_for(StreamHandle stream) const;
  LaunchGraph* add_graph(StreamHandle stream, const Grid& first);
  void check(Result result, const char* doing) const;

  Gpu& gpu_;
  std::shared_ptr<LibraryTag> library_;
  KernelHandle handle_ = nullptr;
  std::atomic<FunctionHandle> function_ = nullptr;
  std::atomic<bool> is_ready_ = false;
  bool is_recursive_;
  std::once_flag large_shared_allowed_;
  std::atomic<unsigned> plain_launches_ = 0;
  std::mutex graphs_mutex_;
  GrowingList<LaunchGraph> graphs_;  ///< they go before the library
};

inline Code& code_of(const runtime::Launch& launch) { return *static_cast<Code*>(launch.binding.code); }

}  // namespace claro::cuda
