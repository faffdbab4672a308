#include "devices/cuda/streams.h"

#include "devices/cuda/backoff.h"
#include "devices/cuda/fault_of.h"
#include "runtime/queue.h"
#include "support/text.h"

namespace claro::cuda {

class Streams::Lease final : public runtime::QueueState {
 public:
  Lease(Streams& owner, Stream& leased) : stream(leased), owner_(owner) {}
  ~Lease() override {
    if (is_forked_child()) return;
    stream.forget_queue();
    const std::scoped_lock lock(owner_.mutex_);
    owner_.idle_.push_back(&stream);
  }

  Stream& stream;

 private:
  Streams& owner_;
};

std::unique_ptr<runtime::QueueState> Streams::lease() {
  if (const char* loss = parts_.gpu.loss()) throw runtime::DeviceError(loss);
  const std::scoped_lock lock(mutex_);
  idle_.reserve(all_.size() + 1);  // so that a lease can end without allocating
  if (idle_.empty()) idle_.push_back(&all_.emplace_back(parts_, *this));
  auto lease = std::make_unique<Lease>(*this, *idle_.back());
  idle_.pop_back();
  return lease;
}

Stream& Streams::of(const runtime::Command& command) { return static_cast<Lease*>(command.queue().state())->stream; }

const char* Streams::lose_gpu(Result fault) noexcept {
  const std::scoped_lock lock(mutex_);
  if (const char* loss = parts_.gpu.loss()) return loss;
  const char* cause = "the GPU faulted; it cannot be used again in this process";
  fault_of([&] {
    std::set<std::string> kernels;
    for (Stream& stream : all_) stream.add_unfinished_kernels(kernels);
    const std::string culprit = kernels.empty()       ? "a transfer"
                                : kernels.size() == 1 ? "kernel " + *kernels.begin()
                                                      : cat("one of the kernels ", join(kernels, ", "),
                                                            " (CUDA_LAUNCH_BLOCKING=1 tells which)");
    cause = lasting(
        cat("the GPU faulted in ", culprit, ": ", describe(fault), "; it cannot be used again in this process"));
  });
  return parts_.gpu.lose(cause);
}

void Streams::finish_if_exiting() noexcept {
  static constinit thread_local bool is_finishing = false;  // a callback may flush too
  if (BackgroundWork::is_allowed() || BackgroundWork::holds_up_exit() || is_forked_child() || is_finishing) return;
  is_finishing = true;
  const auto is_busy = [&] {
    const std::scoped_lock lock(mutex_);
    return std::ranges::any_of(all_, &Stream::is_busy);
  };
  for (Backoff backoff; is_busy(); backoff.pause()) step_all();
  is_finishing = false;
}

void Streams::for_each(void (*visit)(Stream&)) noexcept {
  if (is_forked_child()) return;
  for (size_t i = 0;; ++i) {
    std::unique_lock lock(mutex_);
    if (i == all_.size()) return;
    Stream& stream = all_[i];
    lock.unlock();
    visit(stream);
  }
}

}  // namespace claro::cuda
