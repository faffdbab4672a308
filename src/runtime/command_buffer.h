#pragma once

#include "runtime/queue.h"

namespace claro::runtime {

/// Commands that are recorded once and replayed many times. A command can only wait for earlier ones, so the order of
/// recording meets every dependency. Any thread may use it.
class CommandBuffer final : public Object<_cl_command_buffer_khr, Kind::command_buffer> {
 public:
  CommandBuffer(Queue& queue, std::vector<cl_properties> properties)
      : queue_(queue),
        properties_(std::move(properties)),
        recording_(std::make_shared<Recording>(Recording{Ref<Counted>(queue)})) {}

  [[nodiscard]] Queue& queue() const { return queue_; }
  [[nodiscard]] std::span<const cl_properties> properties() const { return properties_; }
  [[nodiscard]] bool is_finalized() const { return is_finalized_; }
  [[nodiscard]] cl_uint command_count() const { return command_count_; }

  /// Returns the command's number, which counts from 1. Empty if the buffer is finalized.
  std::optional<cl_uint> add(Work work) {
    const std::scoped_lock lock(mutex_);
    if (is_finalized_) return std::nullopt;
    if (!std::holds_alternative<NoWork>(work)) recording_->steps.push_back(std::move(work));
    return ++command_count_;
  }

  /// False if it was finalized before. Throws DeviceError.
  bool finalize() {
    const std::scoped_lock lock(mutex_);
    if (is_finalized_) return false;
    queue_.device().finalize(*recording_);
    is_finalized_ = true;
    return true;
  }

  /// It must be finalized.
  [[nodiscard]] Replay replay() const { return {recording_}; }

 private:
  Queue& queue_;  ///< the recording holds it
  std::vector<cl_properties> properties_;
  std::shared_ptr<Recording> recording_;
  ForkResetMutex mutex_;
  std::atomic<cl_uint> command_count_ = 0;
  std::atomic<bool> is_finalized_ = false;
};

}  // namespace claro::runtime
