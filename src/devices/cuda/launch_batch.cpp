#include "devices/cuda/launch_batch.h"

#include <algorithm>
#include <utility>

namespace claro::cuda {
namespace {

/// The GPU has these to run while the first batch fills.
constexpr size_t kLaunchesBeforeHolding = 8;
/// A cycle of kernels gives at most as many sequences as it is long.
constexpr size_t kMostSequences = 32;

}  // namespace

bool LaunchBatch::continues_train(const runtime::Launch& launch) {
  if (has_train_ended()) train_length_ = 0;
  const Code& code = code_of(launch);
  // One that is new to the train may be long, and the host may count on working meanwhile.
  const bool is_repeated = std::ranges::count(std::span(recent_).first(std::min(train_length_, kLength)), &code) != 0;
  recent_.at(train_length_++ % kLength) = &code;
  return train_length_ > kLaunchesBeforeHolding && is_repeated && code.has_usual_stack() &&
         is_whole(launch.range, code.kernel.observes_groups);
}

void LaunchBatch::send(Code::Bottleneck bottleneck) {
  const Gpu::Scope scope(gpu_);
  const size_t count = std::exchange(size_, 0);
  if (count < kLength || !send_as_graph())
    for (const runtime::Launch* launch : std::span(held_).first(count))
      code_of(*launch).launch(stream_, *launch, {.program_variables = launch->program_variables}, bottleneck);
}

bool LaunchBatch::send_as_graph() {
  const auto library_of = [](const runtime::Launch* launch) -> auto& { return code_of(*launch).library(); };
  const auto known = std::ranges::find_if(
      sequences_, [&](const Sequence& each) { return std::ranges::equal(each.kernels, held_, {}, {}, library_of); });
  if (known == sequences_.end()) {
    if (sequences_.size() == kMostSequences) sequences_.pop_back();
    std::ranges::transform(held_, sequences_.emplace_front().kernels.begin(), library_of);
    return false;
  }
  sequences_.splice(sequences_.begin(), sequences_, known);
  std::array<Grid, kLength> grids;
  for (size_t i = 0; i < kLength; ++i) grids.at(i) = code_of(*held_.at(i)).first_grid(*held_.at(i), parameters_.at(i));
  try {
    (known->graph ? *known->graph : known->graph.emplace(gpu_, stream_, grids)).prepare(grids);
  } catch (const runtime::DeviceError&) {  // as for lack of memory, which plain launches do not need
    sequences_.erase(known);
    return false;
  }
  known->graph->launch(grids);
  return true;
}

}  // namespace claro::cuda
