#include "runtime/arguments.h"

#include <algorithm>
#include <cstring>

namespace claro::runtime {

uint64_t value_of(const abi::ArgumentInfo& argument, const Launch& launch) {
  uint64_t value = 0;
  std::memcpy(&value, launch.arguments.data() + argument.offset, argument.size);
  return value;
}

std::span<const Ref<Buffer>> buffers_of(const Launch& launch) {
  return {launch.buffers.begin(), std::ranges::find(launch.buffers, nullptr, &Ref<Buffer>::get)};
}

bool has_separate_buffers(const Launch& launch, const abi::KernelInfo& kernel, const Device& device) {
  const std::span<const Ref<Buffer>> buffers = buffers_of(launch);
  const auto points_to_memory = [&](const abi::ArgumentInfo& argument) {
    return argument.takes_buffer() && value_of(argument, launch) != 0;
  };
  if (std::ranges::count_if(kernel.arguments, points_to_memory) != std::ssize(buffers)) return false;  // some is SVM
  InlineArray<uint64_t, 8> starts;
  starts.allocate(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (buffers[i]->has_public_address()) return false;  // it may hold pointers into itself
    const uint64_t start = starts.data()[i] = buffers[i]->address_on(device);
    for (size_t earlier = 0; earlier < i; ++earlier) {
      const uint64_t other = starts.data()[earlier];
      if (other < start + buffers[i]->size() && start < other + buffers[earlier]->size()) return false;
    }
  }
  return true;
}

}  // namespace claro::runtime
