// Searching, hashing and random numbers.

#include <algorithm>
#include <array>
#include <bit>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

void binary_search(Workload& w) {
  const int n = w.scaled(1 << 19);
  std::vector<uint32_t> sorted = w.random<uint32_t>(n, 0, 0x1p32);
  std::ranges::sort(sorted);
  const auto keys = w.random_input<uint32_t>(n, 0, 0x1p32);
  const auto position = [&](size_t i) { return std::ranges::lower_bound(sorted, keys[i]) - sorted.begin(); };
  w.launch("lower_bound", {n}, {256}, w.output(Workload::tabulate<uint32_t>(n, position)), keys, w.input(sorted), n);
}

std::array<uint32_t, 5> sha1_compress(std::span<const uint32_t> block) {
  constexpr std::array<uint32_t, 5> kStart{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
  constexpr std::array<uint32_t, 4> kRound{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6};
  std::array<uint32_t, 80> schedule{};
  std::array<uint32_t, 5> state = kStart;
  for (int t = 0; t < 80; ++t) {
    schedule[t] =
        t < 16 ? block[t] : std::rotl(schedule[t - 3] ^ schedule[t - 8] ^ schedule[t - 14] ^ schedule[t - 16], 1);
    const auto [a, b, c, d, e] = state;
    const uint32_t mixed = t < 20 ? (b & c) | (~b & d) : t / 20 == 2 ? (b & c) | (b & d) | (c & d) : b ^ c ^ d;
    state = {std::rotl(a, 5) + mixed + e + kRound[t / 20] + schedule[t], a, std::rotl(b, 30), c, d};
  }
  for (size_t i = 0; i < state.size(); ++i) state[i] += kStart[i];
  return state;
}

void sha1(Workload& w) {
  const int n = w.scaled(1 << 18);
  const auto blocks = w.random_input<uint32_t>(16 * n, 0, 0x1p32);
  std::vector<uint32_t> digests;
  for (int i = 0; i < n; ++i)
    for (const uint32_t word : sha1_compress(blocks.subspan(16 * i, 16))) digests.push_back(word);
  w.launch("sha1", {n}, {64}, w.output(digests), blocks);
}

void monte_carlo(Workload& w) {
  const int n = w.scaled(1 << 16), samples = 256;
  const auto seeds = w.random_input<uint32_t>(n, 1, 0x1p32);
  uint32_t hits = 0;
  for (uint32_t state : seeds) {
    const auto coordinate = [&] {
      state ^= state << 13;
      state ^= state >> 17;
      state ^= state << 5;
      return state >> 17;
    };
    for (int i = 0; i < samples; ++i) {
      const uint32_t x = coordinate(), y = coordinate();
      hits += x * x + y * y < 1u << 30;
    }
  }
  w.launch("count_hits", {n}, {128}, w.in_out<uint32_t>({0}, {hits}), seeds, samples);
}

void quadtree(Workload& w) {
  const int n = w.scaled(1024, 2), radius = n * 15 / 32;
  const auto disc = Workload::tabulate_square<uint8_t>(
      n, [&](int x, int y) { return (x - n / 2) * (x - n / 2) + (y - n / 2) * (y - n / 2) < radius * radius; });
  w.enqueues_on_device = true;
  w.launch("draw_disc", {1}, {}, w.output(disc), n, radius);
}

}  // namespace

std::vector<Benchmark> integer_benchmarks() {
  return {{"binary_search", binary_search}, {"sha1", sha1}, {"monte_carlo", monte_carlo}, {"quadtree", quadtree}};
}

}  // namespace claro::bench
