#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

namespace claro::differential {

/// Avoids the standard distributions, whose results differ between libraries.
class Random {
 public:
  explicit Random(uint64_t seed) : engine_(seed) {}

  uint64_t bits() { return engine_(); }
  int below(int64_t limit) { return static_cast<int>(bits() % limit); }
  int between(int low, int high) { return low + below(high - low + 1); }
  bool percent(int chance) { return below(100) < chance; }

  template <class T>
  T pick(std::initializer_list<T> options) {
    return options.begin()[below(options.size())];
  }
  template <class T>
  T pick(const std::vector<T>& options) {
    return options[below(options.size())];
  }
  template <class T>
  void shuffle(std::vector<T>& elements) {
    for (size_t i = elements.size(); i > 1; --i) std::swap(elements[i - 1], elements[below(i)]);
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace claro::differential
