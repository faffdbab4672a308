#include "support/arch/processor.h"

#include <cpuid.h>
#include <immintrin.h>

#include <algorithm>
#include <cstring>

#include "support/waiting.h"

namespace claro::arch {
namespace {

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
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return 4;
  if (__builtin_cpu_supports("x86-64-v3")) return 3;
  return __builtin_cpu_supports("x86-64-v2") ? 2 : 1;
}

uint32_t vendor_id() {
  constexpr uint32_t kIntel = 0x8086, kAmd = 0x1022;
  return __builtin_cpu_is("intel") ? kIntel : (__builtin_cpu_is("amd") ? kAmd : 0);
}

uint32_t model_number() {
  // The instruction is slow in a virtual machine.
  static const uint32_t signature = [] {
    unsigned version = 0, unused = 0;
    __get_cpuid(1, &version, &unused, &unused, &unused);
    return version;
  }();
  return signature;
}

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

bool has_multiply_add() { return __builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2"); }

void multiply_add(double count) { run_chains(count, __builtin_cpu_supports("avx512f")); }

void triad(float* a, const float* b, const float* c, size_t count) {
  if (__builtin_cpu_supports("avx2")) return wide_triad(a, b, c, count);
  for (size_t i = 0; i < count; ++i) a[i] = b[i] + 3 * c[i];
}

}  // namespace claro::arch
