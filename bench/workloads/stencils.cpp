// Kernels that read a neighbourhood.

#include <algorithm>
#include <array>
#include <cmath>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

template <class T>
T nearest_pixel(const Array<T>& image, int n, int x, int y) {
  return image[std::clamp(y, 0, n - 1) * n + std::clamp(x, 0, n - 1)];
}

void stencil_2d(Workload& w) {
  const int n = w.scaled(2048, 2);
  const float rate = 0.2f;
  const auto u = w.random_input<float>(n * n, 0, 1);
  const auto next = Workload::tabulate_square<float>(n, [&](int x, int y) {
    const int i = y * n + x;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return u[i];
    return u[i] + rate * (u[i - 1] + u[i + 1] + u[i - n] + u[i + n] - 4 * u[i]);
  });
  w.launch("diffuse", {n, n}, {32, 8}, w.output(next, {1e-6}), u, n, rate);
}

void stencil_3d(Workload& w) {
  const int n = w.scaled(128, 3);
  const auto u = w.random_input<double>(n * n * n, 0, 1);
  const auto laplacian = Workload::tabulate<double>(u.size(), [&](size_t i) {
    double sum = -6 * u[i];
    for (const size_t pitch : {1, n, n * n}) {
      const size_t here = i / pitch % n, line = i - here * pitch;
      sum += u[line + (here + 1) % n * pitch] + u[line + (here + n - 1) % n * pitch];
    }
    return sum;
  });
  w.launch("laplacian", {n, n, n}, {16, 4, 4}, w.output(laplacian, {1e-13}), u, n);
}

void convolution(Workload& w) {
  const int n = w.scaled(1024, 2), radius = 3, width = 2 * radius + 1;
  const auto image = w.random_input<float>(n * n, 0, 1), filter = w.random_input<float>(width * width, -1, 1);
  const auto filtered = Workload::tabulate_square<float>(n, [&](int x, int y) {
    float sum = 0;
    for (int i = 0; i < width * width; ++i)
      sum += filter[i] * nearest_pixel(image, n, x + i % width - radius, y + i / width - radius);
    return sum;
  });
  w.launch("convolve", {n, n}, {16, 16}, w.output(filtered, {1e-5}), image, filter, n, radius);
}

void median(Workload& w) {
  const int n = w.scaled(1024, 2);
  const auto image = w.random_input<uint8_t>(n * n, 0, 256);
  const auto medians = Workload::tabulate_square<uint8_t>(n, [&](int x, int y) {
    std::array<uint8_t, 9> window{};
    for (int i = 0; i < 9; ++i) window[i] = nearest_pixel(image, n, x + i % 3 - 1, y + i / 3 - 1);
    std::ranges::sort(window);
    return window[4];
  });
  w.launch("median", {n, n}, {16, 16}, w.output(medians), image, n);
}

/// One channel of an RGBA image.
float nearest_texel(const Array<uint8_t>& image, int n, int x, int y, int channel) {
  return image[4 * (std::clamp(y, 0, n - 1) * n + std::clamp(x, 0, n - 1)) + channel];
}

/// An image that is to hold value(x, y, channel), on a scale of 255.
Array<uint8_t> output_image(Workload& w, int n, auto value) {
  const auto pixels = Workload::tabulate<uint8_t>(size_t{4} * n * n, [&](size_t i) {
    const int pixel = static_cast<int>(i / 4);
    return std::lround(std::clamp<float>(value(pixel % n, pixel / n, static_cast<int>(i % 4)), 0, 255));
  });
  return w.image(w.output(pixels, {.steps = 1}), n);
}

void resample(Workload& w) {
  const int n = w.scaled(1024, 2), from = n / 4 * 3;
  const auto image = w.image(w.random_input<uint8_t>(size_t{4} * from * from, 0, 256), from);
  const auto out = output_image(w, n, [&](int x, int y, int channel) {
    const auto place = [](int pixel) { return (static_cast<float>(pixel) + 0.5f) * 0.75f - 0.5f; };
    const float u = place(x), v = place(y);
    const int left = static_cast<int>(std::floor(u)), top = static_cast<int>(std::floor(v));
    const auto along = [&](int row) {
      return std::lerp(nearest_texel(image, from, left, row, channel),
                       nearest_texel(image, from, left + 1, row, channel), u - std::floor(u));
    };
    return std::lerp(along(top), along(top + 1), v - std::floor(v));
  });
  w.launch("resample", {n, n}, {16, 16}, out, image);
}

void sharpen(Workload& w) {
  const int n = w.scaled(1024, 2);
  const auto image = w.image(w.random_input<uint8_t>(size_t{4} * n * n, 0, 256), n);
  const auto filter = w.input<float>({-0.05f, -0.1f, -0.05f, -0.1f, 1.6f, -0.1f, -0.05f, -0.1f, -0.05f});
  const auto out = output_image(w, n, [&](int x, int y, int channel) {
    float sum = 0;
    for (int i = 0; i < 9; ++i) sum += filter[i] * nearest_texel(image, n, x + i % 3 - 1, y + i / 3 - 1, channel);
    return sum;
  });
  w.launch("sharpen", {n, n}, {16, 16}, out, image, filter);
}

}  // namespace

std::vector<Benchmark> stencil_benchmarks() {
  return {{"stencil_2d", stencil_2d}, {"stencil_3d", stencil_3d}, {"convolution", convolution},
          {"median", median},         {"resample", resample},     {"sharpen", sharpen}};
}

}  // namespace claro::bench
