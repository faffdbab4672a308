#include "bench/workload.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace claro::bench {

int Workload::scaled(int standard, int power) const {
  const int shift = doublings_ / power;
  return shift >= 0 ? standard << shift : standard >> -shift;
}

template <class T>
std::optional<std::string> mismatch_of(const Buffer& buffer, std::span<const std::byte> actual) {
  const size_t count = buffer.expected.size() / sizeof(T);
  const auto* wanted = reinterpret_cast<const T*>(buffer.expected.data());
  const auto* got = reinterpret_cast<const T*>(actual.data());
  size_t wrong = 0, first = 0;
  for (size_t i = 0; i < count; ++i) {
    const double expected = wanted[i];
    const bool close = std::abs(got[i] - expected) <=
                       buffer.tolerance.steps + buffer.tolerance.error * std::max(1.0, std::abs(expected));
    if (!close && wrong++ == 0) first = i;
  }
  if (static_cast<double>(wrong) <= buffer.tolerance.outliers * static_cast<double>(count)) return std::nullopt;
  std::ostringstream text;
  text.precision(9);
  text << wrong << " of " << count << " elements differ; element " << first << " is " << +got[first] << ", not "
       << +wanted[first];
  return text.str();
}

template std::optional<std::string> mismatch_of<uint8_t>(const Buffer&, std::span<const std::byte>);
template std::optional<std::string> mismatch_of<int32_t>(const Buffer&, std::span<const std::byte>);
template std::optional<std::string> mismatch_of<uint32_t>(const Buffer&, std::span<const std::byte>);
template std::optional<std::string> mismatch_of<float>(const Buffer&, std::span<const std::byte>);
template std::optional<std::string> mismatch_of<double>(const Buffer&, std::span<const std::byte>);

}  // namespace claro::bench
