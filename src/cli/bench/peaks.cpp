#include "cli/bench/peaks.h"

#include <immintrin.h>
#include <sched.h>
#include <sys/mman.h>

#include <algorithm>
#include <functional>
#include <thread>
#include <vector>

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

[[gnu::target_clones("avx2", "default")]] void triad(float* __restrict a, const float* b, const float* c,
                                                     size_t count) {
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + 3 * c[i];
}

// Twelve chains are more than two pipes with a latency of five need. In assembly, no compiler can shorten them.
#define TWELVE_CHAINS(kind)                                                                                           \
  asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n vfmadd231ps %%" kind "\\n, %%" kind "\\n, %%" kind "\\n\n.endr" :: \
                   : CHAINS)
#define CHAINS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11"

[[gnu::target("avx")]] void multiply_add(double count, bool has_512_bits) {
  const auto rounds = static_cast<size_t>(count / (12 * (has_512_bits ? 16 : 8)));
  _mm256_zeroall();
  for (size_t round = 0; has_512_bits && round < rounds; ++round) TWELVE_CHAINS("zmm");
  for (size_t round = 0; !has_512_bits && round < rounds; ++round) TWELVE_CHAINS("ymm");
  _mm256_zeroall();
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
    triad(array(0) + first, array(1) + first, array(2) + first, end - first);
  });
}

bool run_multiply_adds(double count) {
  if (!__builtin_cpu_supports("fma") || !__builtin_cpu_supports("avx2")) return false;
  on_all_processors([&](size_t, size_t parts) {
    multiply_add(count / static_cast<double>(parts), __builtin_cpu_supports("avx512f"));
  });
  return true;
}

}  // namespace claro::cli
