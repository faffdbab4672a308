#include "devices/cpu/checks/launch_check.h"

#include <cstring>

namespace claro::cpu {
namespace {

/// Keeps a granule's stamps out of each other's cache sets.
constexpr uint64_t kLogSkew = 3 * kCacheLineBytes;

}  // namespace

LaunchCheck::LaunchCheck(const LaunchView& launch, const runtime::NdRange& range)
    : launch_(launch), range_(range), tables_(launch.code.layout.checks) {
  const abi::KernelInfo& kernel = launch.code.kernel;
  if (launch.is_child)
    describe_child_arguments();
  else
    arguments_ = launch.checking->arguments;
  // It may have been freed since the launch was enqueued or recorded.
  for (runtime::Reachable& argument : arguments_)
    if (argument.object.kind == abi::MemoryObject::Kind::svm &&
        runtime::shared_memory_at(*launch.checking->shared_memory, argument.extent.start).is_freed())
      argument.extent.bytes = argument.extent.writable_bytes = 0;

  header_.group_state = round_up(launch.local_bytes, abi::kMaxAlignment);
  if (tables_.local_granule != 0)
    header_.log_distance =
        round_up(header_.group_state / tables_.local_granule * sizeof(uint32_t), kCacheLineBytes) + kLogSkew;
  if (tables_.global_granule != 0) history_.emplace(tables_, range_);

  argument_block_.resize(abi::extent_offset(kernel, arguments_.size()));
  std::copy_n(launch.arguments.begin(), std::min<size_t>(launch.arguments.size(), kernel.argument_bytes),
              argument_block_.begin());
  std::memcpy(&argument_block_[abi::check_header_offset(kernel)], &header_, sizeof header_);
  for (size_t index = 0; index < arguments_.size(); ++index)
    std::memcpy(&argument_block_[abi::extent_offset(kernel, index)], &arguments_[index].extent, sizeof(abi::Extent));
}

LaunchCheck::~LaunchCheck() {
  try {
    faults_.publish(*launch_.checking);
  } catch (const std::bad_alloc&) {
    return;  // there is not even room to say so
  }
}

void LaunchCheck::describe_child_arguments() {
  const std::vector<abi::ArgumentInfo>& arguments = launch_.code.kernel.arguments;
  arguments_.resize(arguments.size());
  // The record ends with the sizes of all but the first, which is the block.
  for (size_t index = 1; index < arguments.size(); ++index) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, launch_.arguments.last((arguments.size() - index) * sizeof bytes).data(), sizeof bytes);
    arguments_[index] = {{0, bytes, bytes}, {abi::MemoryObject::Kind::local, arguments[index].name}};
  }
}

}  // namespace claro::cpu
