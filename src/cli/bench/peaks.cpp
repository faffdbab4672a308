#include "cli/bench/peaks.h"

#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

#include "support/arch/processor.h"

namespace claro::cli {
namespace {

/// Keeps the three arrays out of each other's cache sets.
constexpr size_t kGapElements = 1184;

void on_all_processors(const std::function<void(size_t part, size_t parts)>& work) {
  cpu_set_t allowed;
  const size_t parts = sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
  std::vector<std::jthread> others;
  for (size_t part = 1; part < parts; ++part) others.emplace_back(work, part, parts);
  work(0, parts);
}

}  // namespace

NativeTriad::NativeTriad(size_t elements)
    : elements_(elements), memory_(3 * (elements + kGapElements) * sizeof(float)) {
  madvise(memory_.data(), memory_.size(), MADV_HUGEPAGE);
  std::fill(array(0), array(3), 1.0f);
}

float* NativeTriad::array(size_t index) const {
  return reinterpret_cast<float*>(memory_.data()) + index * (elements_ + kGapElements);
}

void NativeTriad::run() const {
  on_all_processors([this](size_t part, size_t parts) {
    const size_t first = elements_ * part / parts, end = elements_ * (part + 1) / parts;
    arch::triad(array(0) + first, array(1) + first, array(2) + first, end - first);
  });
}

bool run_multiply_adds(double count) {
  if (!arch::has_multiply_add()) return false;
  on_all_processors([&](size_t, size_t parts) { arch::multiply_add(count / static_cast<double>(parts)); });
  return true;
}

}  // namespace claro::cli
