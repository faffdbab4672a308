#include "support/arch/processor.h"

#include <cpuid.h>
#include <immintrin.h>

// The C library knows the features already, and `cpuid` is slow in a virtual machine.
#define _Bool bool  // NOLINT(bugprone-reserved-identifier): its header is for C
#include <sys/platform/x86.h>
#undef _Bool

#include <algorithm>
#include <cstring>

#include "support/arch/cache_line.h"

namespace claro::arch {
namespace {

bool has_all(std::initializer_list<unsigned> features) { return std::ranges::all_of(features, x86_cpu_active); }

[[gnu::target("avx2")]] void wide_triad(float* __restrict a, const float* b, const float* c, size_t count) {
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + 3 * c[i];
}

// Twelve chains are more than two pipes with a latency of five need. In assembly, no compiler can shorten them.
#define TWELVE_CHAINS(kind)                                                                                           \
  asm volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n vfmadd231ps %%" kind "\\n, %%" kind "\\n, %%" kind "\\n\n.endr" :: \
                   : CHAINS)
#define CHAINS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11"

[[gnu::target("avx")]] void run_chains(double count, bool has_512_bits) {
  const auto rounds = static_cast<size_t>(count / (12 * (has_512_bits ? 16 : 8)));
  _mm256_zeroall();
  for (size_t round = 0; has_512_bits && round < rounds; ++round) TWELVE_CHAINS("zmm");
  for (size_t round = 0; !has_512_bits && round < rounds; ++round) TWELVE_CHAINS("ymm");
  _mm256_zeroall();
}

}  // namespace

size_t supported_instruction_sets() {
  if (!has_all({x86_cpu_CMPXCHG16B, x86_cpu_LAHF64_SAHF64, x86_cpu_POPCNT, x86_cpu_SSE3, x86_cpu_SSSE3, x86_cpu_SSE4_1,
                x86_cpu_SSE4_2}))
    return 1;
  if (!has_all({x86_cpu_AVX, x86_cpu_AVX2, x86_cpu_BMI1, x86_cpu_BMI2, x86_cpu_F16C, x86_cpu_FMA, x86_cpu_LZCNT,
                x86_cpu_MOVBE}))
    return 2;
  return has_all({x86_cpu_AVX512F, x86_cpu_AVX512BW, x86_cpu_AVX512CD, x86_cpu_AVX512DQ, x86_cpu_AVX512VL}) ? 4 : 3;
}

uint32_t vendor_id() {
  constexpr uint32_t kIntel = 0x8086, kAmd = 0x1022;
  unsigned unused = 0, name = 0;
  __get_cpuid(0, &unused, &name, &unused, &unused);
  return name == signature_INTEL_ebx ? kIntel : (name == signature_AMD_ebx ? kAmd : 0);
}

uint32_t model_number() { return __x86_get_cpuid_feature_leaf(CPUID_INDEX_1)->cpuid_array[cpuid_register_index_eax]; }

void copy_past_cache(std::byte* to, const std::byte* from, size_t bytes) {
  size_t done = std::min(bytes, -reinterpret_cast<uintptr_t>(to) % kCacheLineBytes);
  std::memcpy(to, from, done);
  for (; bytes - done >= kCacheLineBytes; done += kCacheLineBytes)
    for (size_t part = done; part < done + kCacheLineBytes; part += sizeof(__m128i))
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + part),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + part)));
  std::memcpy(to + done, from + done, bytes - done);
  _mm_sfence();
}

bool has_multiply_add() { return has_all({x86_cpu_FMA, x86_cpu_AVX2}); }

void multiply_add(double count) { run_chains(count, has_all({x86_cpu_AVX512F})); }

void triad(float* a, const float* b, const float* c, size_t count) {
  if (has_all({x86_cpu_AVX2})) return wide_triad(a, b, c, count);
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + 3 * c[i];
}

}  // namespace claro::arch
