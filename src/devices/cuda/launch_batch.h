#pragma once

#include <list>

#include "devices/cuda/code.h"

namespace claro::cuda {

/// Holds back the launches of a train, in which the same kernels come again and again in quick succession, and sends
/// them to one stream as one graph. One thread at a time may use it.
class LaunchBatch {
 public:
  LaunchBatch(Gpu& gpu, StreamHandle stream) : gpu_(gpu), stream_(stream) {}

  /// Notes a launch that neither prints nor has children, and says whether it may be held.
  bool continues_train(const runtime::Launch& launch);
  /// `launch` must last until it is sent.
  void hold(const runtime::Launch& launch) { held_.at(size_++) = &launch; }

  [[nodiscard]] size_t size() const { return size_; }
  [[nodiscard]] bool is_full() const { return size_ == kLength; }
  /// The program is free to make its next call.
  void start_pause() { paused_at_ = Clock::now(); }
  /// Whether the next launch is overdue.
  [[nodiscard]] bool has_train_ended() const { return Clock::now() - paused_at_ > kLongestPause; }

  /// Leaves it empty. Throws runtime::DeviceError.
  void send(Code::Bottleneck bottleneck);
  /// Lets go of its graphs, and so of their code.
  void forget() { sequences_.clear(); }

 private:
  static constexpr size_t kLength = 16;
  static constexpr std::chrono::microseconds kLongestPause{20};

  struct Sequence {
    std::array<std::shared_ptr<LibraryTag>, kLength> kernels;
    std::optional<LaunchGraph> graph;  ///< from its second time on; it goes before the kernels
  };

  /// For a full batch. False if it has no graph.
  bool send_as_graph();

  Gpu& gpu_;
  StreamHandle stream_;
  std::array<const runtime::Launch*, kLength> held_{};
  size_t size_ = 0;
  std::array<std::vector<std::byte>, kLength> parameters_;
  std::list<Sequence> sequences_;  ///< from the one that came last

  Clock::time_point paused_at_;
  size_t train_length_ = 0;
  std::array<const Code*, kLength> recent_{};  ///< the train's last launches, in a ring
};

}  // namespace claro::cuda
