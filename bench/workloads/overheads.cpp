// Programs so small that only the driver's own costs show.

#include <algorithm>
#include <cmath>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

void first_result(Workload& w) {
  const int n = 1024, group = 64, radius = 2;
  const auto in = w.random_input<float>(n, 0, 1);
  const auto smoothed = Workload::tabulate<float>(n, [&](int i) {
    const int start = i - i % group;
    double sum = 0;
    for (int j = std::max(i - radius, start); j <= std::min(i + radius, start + group - 1); ++j)
      sum += std::exp(-in[j]);
    return std::sqrt(sum);
  });
  w.launch("smooth", {n}, {group}, w.output(smoothed, {1e-5}), in, radius);
}

void empty_kernel(Workload& w) { w.launch("empty", {1}, {1}, w.scratch<int>(1)); }

void children(Workload& w) {
  const int size = 32;
  const auto firsts = Workload::tabulate<int>(size_t{kChildCount} * size, [](int i) { return i - i % size; });
  w.enqueues_on_device = true;
  w.launch("parent", {kChildCount}, {64}, w.output(firsts), size);
}

void unchanged_words(Workload& w, size_t count) {
  const std::vector<uint32_t> words = w.random<uint32_t>(count, 0, 0x1p32);
  w.launch("empty", {1}, {1}, w.in_out(words, words));
}

void small_buffer(Workload& w) { unchanged_words(w, 1); }

void large_buffer(Workload& w) { unchanged_words(w, w.scaled(1 << 22)); }

void chain(Workload& w) {
  const int n = 1024;
  const uint32_t links = 100;
  const std::vector<uint32_t> before = w.random<uint32_t>(n, 0, 0x1p32);
  std::vector<uint32_t> after = before;
  for (uint32_t step = 0; step < links; ++step)
    for (uint32_t& value : after) value = 3 * value + step;
  const auto values = w.in_out(before, after);
  for (uint32_t step = 0; step < links; ++step) w.launch("advance", {n}, {128}, values, step);
}

/// The worst case for the memory of checks: one buffer that is never all written, is updated in elements of each size,
/// and at last by reads, writes and atomics at once.
void check_memory(Workload& w) {
  const int n = w.scaled(1 << 24), end = 8;
  // In each word, the launches add 1 to each byte, to each short, and four times to the whole.
  const std::vector<uint32_t> before(n - end), after(n - end, 0x01010101 + 0x00010001 + 4);
  launch_for_each_size(w, w.with_unwritten_end(w.in_out(before, after), end * sizeof(uint32_t)), n - end);
}

}  // namespace

void launch_for_each_size(Workload& w, const Array<uint32_t>& words, int64_t count) {
  for (const auto& [kernel, bytes] : {std::pair{"quads", 16}, {"pairs", 8}, {"shorts", 2}, {"bytes", 1}, {"words", 4}})
    w.launch(kernel, {count * 4 / bytes}, {}, words);
}

const Benchmark kFirstResult{"first_result", first_result}, kEmptyKernel{"empty", empty_kernel},
    kChildren{"children", children}, kSmallBuffer{"empty", small_buffer}, kLargeBuffer{"empty", large_buffer},
    kChain{"chain", chain}, kCheckMemory{"check_memory", check_memory};

}  // namespace claro::bench
