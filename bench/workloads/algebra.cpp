// Dense and sparse linear algebra, and the Fourier transform.

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

void matmul(Workload& w) {
  const int n = w.scaled(512, 3);
  const auto a = w.random_input<float>(n * n, -1, 1), b = w.random_input<float>(n * n, -1, 1);
  std::vector<float> c(a.size());
  for (int row = 0; row < n; ++row)
    for (int k = 0; k < n; ++k)
      for (int column = 0; column < n; ++column) c[row * n + column] += a[row * n + k] * b[k * n + column];
  w.launch("matmul", {n, n}, {16, 16}, w.output(c, {1e-3}), a, b, n);
}

void matvec(Workload& w) {
  const int n = w.scaled(2048, 2);
  const auto a = w.random_input<float>(n * n, -1, 1), x = w.random_input<float>(n, -1, 1);
  const auto product = [&](int row) { return std::inner_product(x.begin(), x.end(), &a[row * n], 0.0); };
  w.launch("matvec", {n}, {32}, w.output(Workload::tabulate<float>(n, product), {1e-3}), a, x, n);
}

void kmeans(Workload& w) {
  const int n = w.scaled(1 << 16), count = 16, features = 20;
  const auto points = w.random_input<float>(n * features, 0, 1),
             centres = w.random_input<float>(count * features, 0, 1);
  const auto nearest = Workload::tabulate<int>(n, [&](int point) {
    const auto distances = Workload::tabulate<double>(count, [&](int centre) {
      double sum = 0;
      for (int f = 0; f < features; ++f)
        sum += std::pow(points[point * features + f] - centres[centre * features + f], 2);
      return sum;
    });
    return std::ranges::min_element(distances) - distances.begin();
  });
  w.launch("assign", {n}, {256}, w.output(nearest, {.outliers = 0.002}), points, centres, count, features);
}

void spmv(Workload& w) {
  const int rows = w.scaled(1 << 17);
  std::vector<int> starts = w.random<int>(rows + 1, 4, 44);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const auto columns = w.random_input<int>(starts.back(), 0, rows);
  const auto values = w.random_input<float>(starts.back(), -1, 1), x = w.random_input<float>(rows, -1, 1);
  const auto y = Workload::tabulate<float>(rows, [&](size_t row) {
    double sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i) sum += values[i] * x[columns[i]];
    return sum;
  });
  w.launch("spmv", {rows}, {128}, w.output(y, {1e-5}), w.input(starts), columns, values, x, rows);
}

/// By decimation in time, from every `stride`th pair of floats in `in`.
void transform(std::span<std::complex<double>> out, const float* in, size_t stride) {
  const size_t half = out.size() / 2;
  if (half == 0) {
    out[0] = {in[0], in[1]};
    return;
  }
  transform(out.first(half), in, 2 * stride);
  transform(out.last(half), in + 2 * stride, 2 * stride);
  const std::complex<double> turn = std::polar(1.0, -std::numbers::pi / static_cast<double>(half));
  std::complex<double> twiddle = 1;
  for (size_t k = 0; k < half; ++k, twiddle *= turn) {
    const std::complex<double> odd = twiddle * out[k + half];
    out[k + half] = out[k] - odd;
    out[k] += odd;
  }
}

void fft(Workload& w) {
  const int n = w.scaled(1 << 18);
  const double amplitude = 4 / std::sqrt(n);  // keeps the spectrum near 1
  Array<float> from = w.random_input<float>(2 * n, -amplitude, amplitude);
  std::vector<std::complex<double>> spectrum(n);
  transform(spectrum, from.data(), 1);
  const auto part = [&](size_t i) { return i % 2 ? spectrum[i / 2].imag() : spectrum[i / 2].real(); };
  const auto result = w.output(Workload::tabulate<float>(2 * n, part), {1e-4});
  const auto ping = w.scratch<float>(2 * n), pong = w.scratch<float>(2 * n);
  for (int span = 1; span < n; span *= 2) {
    const Array<float> to = 2 * span == n ? result : from.buffer == ping.buffer ? pong : ping;
    w.launch("fft_pass", {n / 2}, {128}, to, from, span);
    from = to;
  }
}

}  // namespace

std::vector<Benchmark> algebra_benchmarks() {
  return {{"matmul_naive", matmul}, {"matmul_tiled", matmul}, {"matvec", matvec},
          {"kmeans", kmeans},       {"spmv", spmv},           {"fft", fft}};
}

}  // namespace claro::bench
