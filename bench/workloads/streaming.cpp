// Kernels that move much and compute little.

#include <cmath>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

void triad(Workload& w) {
  const int n = w.scaled(kTriadElements);
  const auto b = w.random_input<float>(n, 0, 1), c = w.random_input<float>(n, 0, 1);
  const auto a = w.output(Workload::tabulate<float>(n, [&](size_t i) { return b[i] + 3 * c[i]; }), {1e-6});
  w.launch("triad", {n}, {256}, a, b, c, 3.0f, n);
}

void blend_float4(Workload& w) {
  const int n = w.scaled(1 << 21);
  const auto front = w.random_input<float>(4 * n, 0, 1), back = w.random_input<float>(4 * n, 0, 1);
  const auto blended = [&](size_t i) { return i % 4 == 3 ? 1 : back[i] + (front[i] - back[i]) * front[i | 3]; };
  w.launch("blend", {n / 8}, {256}, w.output(Workload::tabulate<float>(4 * n, blended), {1e-3}), front, back, n);
}

void grayscale(Workload& w) {
  const int width = w.scaled(3840, 2), height = w.scaled(2048, 2);
  const auto rgba = w.random_input<uint8_t>(size_t{4} * width * height, 0, 256);
  const auto gray = [&](size_t i) { return (77 * rgba[4 * i] + 150 * rgba[4 * i + 1] + 29 * rgba[4 * i + 2]) >> 8; };
  w.launch("grayscale", {width, height}, {}, w.output(Workload::tabulate<uint8_t>(width * height, gray)), rgba, width,
           height);
}

void transpose(Workload& w) {
  const int n = w.scaled(2048, 2);
  const auto in = w.random_input<float>(n * n, 0, 1);
  const auto out = w.output(Workload::tabulate_square<float>(n, [&](int x, int y) { return in[x * n + y]; }));
  w.launch("transpose", {n, n}, {16, 16}, out, in, n);
}

void particles(Workload& w) {
  enum Field { x, y, z, vx, vy, vz, mass, fields };
  const int n = w.scaled(1 << 19);
  const float dt = 0.01f;
  std::vector<float> state = w.random<float>(n * fields, 0, 1);
  for (int i = 0; i < n; ++i) state[i * fields + mass] += 1;
  const auto now = w.input(state);
  for (int i = 0; i < n; ++i) {
    float* p = &state[i * fields];
    p[vy] -= dt / p[mass];
    if (p[y] < 0.1f) p[vy] = std::abs(p[vy]);
    for (const Field axis : {x, y, z}) p[axis] += p[vx + axis] * dt;
  }
  w.launch("fall", {n}, {64}, w.output(state, {1e-6}), now, dt);
}

void tiny_groups(Workload& w) {
  const int n = w.scaled(1024, 2);
  const auto in = w.random_input<float>(n * n, 0, 10);
  const auto toned = Workload::tabulate<float>(n * n, [&](size_t i) { return std::sqrt(in[i] / (1 + in[i])); });
  w.launch("tone_map", {n, n}, {2, 2}, w.output(toned, {1e-6}), in, n);
}

}  // namespace

std::vector<Benchmark> streaming_benchmarks() {
  return {{"triad", triad},         {"blend_float4", blend_float4}, {"grayscale", grayscale},
          {"transpose", transpose}, {"particles", particles},       {"tiny_groups", tiny_groups}};
}

}  // namespace claro::bench
