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

}  // namespace

const Benchmark kFirstResult{"first_result", first_result}, kEmptyKernel{"empty", empty_kernel};

}  // namespace claro::bench
