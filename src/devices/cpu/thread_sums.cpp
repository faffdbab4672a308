#include "devices/cpu/thread_sums.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <numeric>

#include "runtime/arguments.h"
#include "runtime/buffer.h"
#include "runtime/context.h"
#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

template <class Element>
void hand_over(std::byte* sums, size_t bytes, std::byte* buffer) {
  constexpr size_t kAtOnce = abi::kMaxAlignment / sizeof(Element);
  auto *own = reinterpret_cast<Element*>(sums), *shared = reinterpret_cast<Element*>(buffer);
  for (size_t first = 0; first < bytes / sizeof(Element); first += kAtOnce) {
    if (std::reduce(own + first, own + first + kAtOnce, Element{}, std::bit_or()) == 0) continue;
    for (size_t at = first; at < first + kAtOnce; ++at)
      if (own[at] != 0) std::atomic_ref(shared[at]).fetch_add(std::exchange(own[at], 0), std::memory_order_release);
  }
}

}  // namespace

uint64_t summed_bytes(const runtime::Launch& launch, const abi::KernelInfo& kernel, const abi::CpuCode& code) {
  if (code.sums.empty() || launch.meets_host) return 0;
  std::span<const runtime::Ref<runtime::Buffer>> buffers = runtime::buffers_of(launch);
  uint64_t largest = 0;
  for (const abi::ArgumentInfo& argument : kernel.arguments) {
    if (!argument.takes_buffer() || runtime::value_of(argument, launch) == 0) continue;
    if (buffers.empty() || buffers.front()->has_public_address()) return 0;  // or some argument is SVM
    if (const auto sums = std::ranges::find(code.sums, argument.offset, &abi::CpuSums::argument);
        sums != code.sums.end()) {
      const runtime::Buffer& buffer = *buffers.front();
      if (runtime::value_of(argument, launch) % sums->element_bytes != 0 ||
          (buffer.host_storage() && buffer.context().shared_memory.find(buffer.host_storage())))
        return 0;
      largest = std::max<uint64_t>(largest, buffer.size());
    }
    buffers = buffers.subspan(1);
  }
  return largest;
}

uint32_t choose_sum_bytes(uint64_t summed, size_t count, double thread_nanoseconds) {
  // A thread may spend a fifth of its time on that. It goes through about 20 bytes in a nanosecond while they are in
  // its own cache. Larger sums are mostly hit once each, and take an atomic and a cache miss apiece to hand over.
  constexpr double kBytesPerNanosecond = 4, kUncachedBytesPerNanosecond = 0.25;
  constexpr double kWithoutForecast = 256 * kKiB, kCachedBytes = 2 * kMiB, kMostBytes = 8 * kMiB;
  const uint64_t bytes = round_up(summed, uint64_t{abi::kMaxAlignment});
  const auto total = static_cast<double>(bytes * count);
  const double rate = total <= kCachedBytes ? kBytesPerNanosecond : kUncachedBytesPerNanosecond;
  const double affordable = thread_nanoseconds > 0 ? rate * thread_nanoseconds : kWithoutForecast;
  return total <= std::min(affordable, kMostBytes) ? bytes : 0;
}

void hand_over_sums(std::byte* sums, const abi::CpuLaunch& launch, std::span<const abi::CpuSums> buffers) {
  for (const abi::CpuSums& each : buffers) {
    std::byte* buffer = nullptr;
    std::memcpy(static_cast<void*>(&buffer), launch.arguments + each.argument, sizeof buffer);
    (each.element_bytes == 8 ? hand_over<uint64_t> : hand_over<uint32_t>)(sums, launch.sum_bytes, buffer);
    sums += launch.sum_bytes;
  }
}

}  // namespace claro::cpu
