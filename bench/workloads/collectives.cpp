// Kernels whose work-items cooperate on one result.

#include <algorithm>
#include <cmath>
#include <numeric>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

constexpr int kGroup = 256;

int groups_for(int elements, int per_group) { return (elements + per_group - 1) / per_group; }

void reduction(Workload& w) {
  int n = w.scaled(1 << 23);
  Array<float> from = w.random_input<float>(n, 0, 1);
  std::vector<float> sums(from.begin(), from.end());
  while (n > 1) {
    const int groups = groups_for(n, 2 * kGroup);
    sums = Workload::tabulate<float>(groups, [&](int group) {
      const auto start = sums.begin() + group * 2 * kGroup;
      return std::accumulate(start, start + std::min(2 * kGroup, n - group * 2 * kGroup), 0.0);
    });
    const auto partial = w.output(sums, {1e-5});
    w.launch("sum", {groups * kGroup}, {kGroup}, partial, from, LocalMemory{kGroup * sizeof(float)}, n);
    from = partial;
    n = groups;
  }
}

void launch_scan(Workload& w, const Array<uint32_t>& out, const Array<uint32_t>& in) {
  const int n = static_cast<int>(in.size()), groups = groups_for(n, kGroup);
  const auto totals = w.scratch<uint32_t>(groups);
  w.launch("scan_groups", {groups * kGroup}, {kGroup}, out, totals, in, n);
  if (groups == 1) return;
  const auto scanned_totals = w.scratch<uint32_t>(groups);
  launch_scan(w, scanned_totals, totals);
  w.launch("add_totals", {groups * kGroup}, {kGroup}, out, scanned_totals, n);
}

void scan(Workload& w) {
  const auto in = w.random_input<uint32_t>(w.scaled(1 << 22), 0, 100);
  std::vector<uint32_t> sums(in.size());
  std::inclusive_scan(in.begin(), in.end(), sums.begin());
  launch_scan(w, w.output(sums), in);
}

void histogram(Workload& w) {
  const int n = w.scaled(1 << 23);
  const auto data = w.random_input<uint8_t>(n, 0, 256);
  const std::vector<uint32_t> zeros(256);
  std::vector<uint32_t> bins = zeros;
  for (const uint8_t value : data) ++bins[value];
  w.launch("histogram", {n / 32}, {kGroup}, w.in_out(zeros, bins), data, n);
}

void softmax(Workload& w) {
  const int rows = w.scaled(2048), length = 1000, group = 128;
  const auto in = w.random_input<float>(rows * length, -2, 2);
  std::vector<float> shares = Workload::tabulate<float>(in.size(), [&](size_t i) { return std::exp(in[i]); });
  for (int row = 0; row < rows; ++row) {
    const std::span values = std::span(shares).subspan(row * length, length);
    const auto mean = static_cast<float>(std::accumulate(values.begin(), values.end(), 0.0) / length);
    for (float& value : values) value /= mean;
  }
  w.launch("softmax", {rows * group}, {group}, w.output(shares, {1e-5}), in, length);
}

void bitonic_sort(Workload& w) {
  const int n = w.scaled(1 << 18);
  const std::vector<uint32_t> shuffled = w.random<uint32_t>(n, 0, 0x1p32);
  std::vector<uint32_t> sorted = shuffled;
  std::ranges::sort(sorted);
  const auto keys = w.in_out(shuffled, sorted);
  for (int run = 2; run <= n; run *= 2)
    for (int distance = run / 2; distance > 0; distance /= 2)
      w.launch("bitonic_step", {n}, {kGroup}, keys, run, distance);
}

}  // namespace

std::vector<Benchmark> collective_benchmarks() {
  return {{"reduction", reduction},
          {"scan", scan},
          {"histogram", histogram},
          {"softmax", softmax},
          {"bitonic_sort", bitonic_sort}};
}

}  // namespace claro::bench
