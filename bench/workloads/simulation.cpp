// Kernels that are bound by floating-point arithmetic.

#include <cmath>
#include <limits>
#include <numbers>
#include <utility>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

struct Point {
  double x, y, z;

  Point operator-(const Point& other) const { return {x - other.x, y - other.y, z - other.z}; }
  Point operator*(double factor) const { return {x * factor, y * factor, z * factor}; }
  [[nodiscard]] double dot(const Point& other) const { return x * other.x + y * other.y + z * other.z; }
};

void nbody(Workload& w) {
  const int n = w.scaled(4096, 2), group = 128;
  const float softening = 0.01f;
  const auto bodies = w.random_input<float>(4 * n, 0, 1);
  const auto position = [&](int i) { return Point{bodies[4 * i], bodies[4 * i + 1], bodies[4 * i + 2]}; };
  std::vector<float> accelerations;
  for (int i = 0; i < n; ++i) {
    Point sum{};
    for (int j = 0; j < n; ++j) {
      const Point away = position(i) - position(j);
      const double squared = away.dot(away) + softening;
      sum = sum - away * (bodies[4 * j + 3] / (squared * std::sqrt(squared)));
    }
    for (const double component : {sum.x, sum.y, sum.z, 0.0}) accelerations.push_back(static_cast<float>(component));
  }
  // Thousands of pulls nearly cancel, so the rounding error grows with their number.
  w.launch("accelerate", {n}, {group}, w.output(accelerations, {1e-6 * n}), bodies,
           LocalMemory{sizeof(float) * 4 * group}, n, softening);
}

void black_scholes(Workload& w) {
  const int n = w.scaled(1 << 20);
  const float rate = 0.02f, volatility = 0.3f;
  const auto spot = w.random_input<float>(n, 5, 30), strike = w.random_input<float>(n, 1, 100),
             years = w.random_input<float>(n, 0.25, 10);
  const auto cdf = [](double d) { return std::erfc(-d / std::numbers::sqrt2) / 2; };
  const auto prices = Workload::tabulate<float>(n, [&](size_t i) {
    const double spread = volatility * std::sqrt(years[i]), discounted = strike[i] * std::exp(-rate * years[i]);
    const double d1 = std::log(spot[i] / discounted) / spread + spread / 2;
    return spot[i] * cdf(d1) - discounted * cdf(d1 - spread);
  });
  w.launch("call_price", {n}, {128}, w.output(prices, {1e-4}), spot, strike, years, rate, volatility);
}

void transcendental(Workload& w) {
  const int n = w.scaled(1 << 17), terms = 16;
  const auto in = w.random_input<float>(n, 0.1, 6);
  const auto sums = Workload::tabulate<float>(n, [&](size_t i) {
    const double x = in[i];
    double sum = std::pow(x, 1.5);
    for (int k = 1; k <= terms; ++k)
      sum += std::exp(-0.1 * k * x) * std::sin(k * x) + std::log(x + k) / std::sqrt(x + k);
    return sum;
  });
  w.launch("damped_waves", {n}, {256}, w.output(sums, {1e-5}), in, terms);
}

void mandelbrot(Workload& w) {
  const int n = w.scaled(1024, 2), limit = 128;
  const float step = 2.5f / static_cast<float>(n);
  const auto counts = Workload::tabulate_square<int>(n, [&](int x, int y) {
    const double cr = -2.0 + x * double{step}, ci = -1.25 + y * double{step};
    int count = 0;
    for (double zr = 0, zi = 0; count < limit && zr * zr + zi * zi <= 4; ++count)
      zi = 2 * std::exchange(zr, zr * zr - zi * zi + cr) * zi + ci;
    return count;
  });
  w.launch("mandelbrot", {n, n}, {16, 16}, w.output(counts, {.outliers = 0.002}), n, step, limit);
}

struct Sphere {
  float x, y, z, radius, albedo;

  [[nodiscard]] Point centre() const { return {x, y, z}; }
};

std::pair<const Sphere*, double> nearest_hit(std::span<const Sphere> spheres, Point origin, Point direction) {
  std::pair<const Sphere*, double> hit{nullptr, std::numeric_limits<double>::infinity()};
  for (const Sphere& sphere : spheres) {
    const Point to_centre = sphere.centre() - origin;
    const double along = to_centre.dot(direction);
    const double discriminant = along * along - to_centre.dot(to_centre) + sphere.radius * sphere.radius;
    if (discriminant < 0) continue;
    if (const double distance = along - std::sqrt(discriminant); distance > 0.01 && distance < hit.second)
      hit = {&sphere, distance};
  }
  return hit;
}

void ray_spheres(Workload& w) {
  const int n = w.scaled(768, 2), count = 32;
  const auto spheres = w.input(Workload::tabulate<Sphere>(count, [&](size_t) {
    const std::vector<float> r = w.random<float>(5, -1, 1);
    return Sphere{3 * r[0], 3 * r[1], 7 + 2 * r[2], 0.6f + 0.3f * r[3], 0.6f + 0.4f * r[4]};
  }));
  const auto image = Workload::tabulate_square<float>(n, [&](int x, int y) {
    const Point light{0.6, 0, -0.8}, pixel{1.0 * x / n - 0.5, 1.0 * y / n - 0.5, 1};
    const Point direction = pixel * (1 / std::sqrt(pixel.dot(pixel)));
    const auto [sphere, distance] = nearest_hit(spheres, {}, direction);
    if (!sphere) return 0.0;
    const double facing = (direction * distance - sphere->centre()).dot(light) / sphere->radius;
    const bool lit = facing > 0 && !nearest_hit(spheres, direction * distance, light).first;
    return sphere->albedo * (0.1 + (lit ? facing : 0));
  });
  w.launch("render", {n, n}, {8, 8}, w.output(image, {.error = 1e-3, .outliers = 0.002}), spheres, count, n);
}

void fma_chain(Workload& w) {
  const int n = w.scaled(kChainItems);
  const float factor = 0.999f;
  const auto in = w.random_input<float>(n, 0, 1000);
  const double decay = std::pow(double{factor}, kChainLength);
  const auto ends =
      Workload::tabulate<float>(n, [&](size_t i) { return in[i] * decay + (1 - decay) / (1 - double{factor}); });
  w.launch("chain", {n}, {256}, w.output(ends, {1e-4}), in, factor, kChainLength / 16);
}

}  // namespace

std::vector<Benchmark> simulation_benchmarks() {
  return {{"nbody", nbody},           {"black_scholes", black_scholes}, {"transcendental", transcendental},
          {"mandelbrot", mandelbrot}, {"ray_spheres", ray_spheres},     {"fma_chain", fma_chain}};
}

}  // namespace claro::bench
