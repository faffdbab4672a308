#pragma once

// What a benchmark asks of a device, as plain data: buffers, launches, and the results that the host worked out.

#include <cstdint>
#include <deque>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace claro::bench {

struct Tolerance {
  double error = 0;     // relative to the expected value, and absolute where that is below 1
  double outliers = 0;  // the share of elements that may be further off, where rounding can change a decision
  double steps = 0;     // an absolute error on top, where rounding can give the next integer
};

struct Buffer {
  std::vector<std::byte> initial, expected;
  bool reset_each_run = false;
  size_t unwritten_bytes = 0;  ///< that it has past those of `initial`
  size_t image_side = 0;       ///< if not 0, it is a square image of 8-bit normalised RGBA
  Tolerance tolerance;
  /// Says what is wrong with the contents after a run. Null unless this is a result.
  std::optional<std::string> (*mismatch)(const Buffer&, std::span<const std::byte> actual) = nullptr;
};

template <class T>
std::optional<std::string> mismatch_of(const Buffer& buffer, std::span<const std::byte> actual);

/// A buffer as a kernel argument, and its initial elements for the host's own computation.
template <class T>
struct Array : std::span<const T> {
  size_t buffer;
};

struct LocalMemory {
  size_t bytes;
};

struct Launch {
  struct BufferIndex {
    size_t value;
  };
  using Argument = std::variant<BufferIndex, LocalMemory, int32_t, uint32_t, float>;

  std::string kernel;
  std::vector<int64_t> global, local;  // an empty `local` leaves the choice to the driver
  std::vector<Argument> arguments;
};

class Workload {
 public:
  /// Asks for 2^doublings times the standard amount of work.
  // NOLINTNEXTLINE(bugprone-random-generator-seed): every platform must get the same inputs
  explicit Workload(int doublings) : doublings_(doublings) {}

  /// A size that is `standard` by default, for a problem whose work grows with its `power`.
  [[nodiscard]] int scaled(int standard, int power = 1) const;

  template <class T>
  std::vector<T> random(size_t count, double low, double high) {
    return tabulate<T>(count, [&](size_t) { return static_cast<T>(low + (high - low) * 0x1p-32 * random_()); });
  }

  template <class T>
  static std::vector<T> tabulate(size_t count, auto element) {
    std::vector<T> elements(count);
    for (size_t i = 0; i < count; ++i) elements[i] = static_cast<T>(element(i));
    return elements;
  }

  /// Row after row of element(x, y).
  template <class T>
  static std::vector<T> tabulate_square(int side, auto element) {
    return tabulate<T>(static_cast<size_t>(side) * side,
                       [&](size_t i) { return element(static_cast<int>(i % side), static_cast<int>(i / side)); });
  }

  template <class T>
  Array<T> input(const std::vector<T>& elements) {
    return add<T>({.initial = bytes_of(elements)});
  }

  template <class T>
  Array<T> random_input(size_t count, double low, double high) {
    return input(random<T>(count, low, high));
  }

  /// A buffer that launches write before they read it. It starts full of a pattern that is no plausible result.
  template <class T>
  Array<T> scratch(size_t count) {
    return add<T>({.initial = std::vector(count * sizeof(T), std::byte{0xff})});
  }

  template <class T>
  Array<T> output(const std::vector<T>& expected, Tolerance tolerance = {}) {
    return expect(scratch<T>(expected.size()), expected, tolerance);
  }

  /// A buffer that is updated in place.
  template <class T>
  Array<T> in_out(const std::vector<T>& initial, const std::vector<T>& expected) {
    return expect(add<T>({.initial = bytes_of(initial), .reset_each_run = true}), expected, {});
  }

  /// Makes an image of an array, which has four elements to each pixel.
  Array<uint8_t> image(Array<uint8_t> pixels, int side) {
    buffers_[pixels.buffer].image_side = side;
    return pixels;
  }

  template <class T>
  Array<T> with_unwritten_end(Array<T> array, size_t bytes) {
    buffers_[array.buffer].unwritten_bytes = bytes;
    return array;
  }

  void launch(std::string kernel, std::vector<int64_t> global, std::vector<int64_t> local, const auto&... arguments) {
    launches_.push_back({std::move(kernel), std::move(global), std::move(local), {argument(arguments)...}});
  }

  /// Its kernels are OpenCL C 2.0, and need a default device queue.
  bool enqueues_on_device = false;

  [[nodiscard]] const std::deque<Buffer>& buffers() const { return buffers_; }
  [[nodiscard]] const std::vector<Launch>& launches() const { return launches_; }

 private:
  template <class T>
  static std::vector<std::byte> bytes_of(const std::vector<T>& elements) {
    const auto bytes = std::as_bytes(std::span(elements));
    return {bytes.begin(), bytes.end()};
  }

  template <class T>
  Array<T> add(Buffer buffer) {
    const std::vector<std::byte>& bytes = buffers_.emplace_back(std::move(buffer)).initial;
    return {{reinterpret_cast<const T*>(bytes.data()), bytes.size() / sizeof(T)}, buffers_.size() - 1};
  }

  template <class T>
  Array<T> expect(Array<T> array, const std::vector<T>& expected, Tolerance tolerance) {
    Buffer& buffer = buffers_[array.buffer];
    buffer.expected = bytes_of(expected);
    buffer.tolerance = tolerance;
    buffer.mismatch = mismatch_of<T>;
    return array;
  }

  template <class T>
  static Launch::Argument argument(const Array<T>& array) {
    return Launch::BufferIndex{array.buffer};
  }
  static Launch::Argument argument(Launch::Argument value) { return value; }

  int doublings_;
  std::mt19937 random_;
  std::deque<Buffer> buffers_;
  std::vector<Launch> launches_;
};

}  // namespace claro::bench
