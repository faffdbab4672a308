#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <limits>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

using Wide = __int128;

template <class T>
struct Reference {
  using Unsigned = std::make_unsigned_t<T>;
  using Product = std::conditional_t<std::is_signed_v<T>, Wide, unsigned __int128>;
  using Limits = std::numeric_limits<T>;
  static constexpr int kBits = 8 * sizeof(T);

  template <class Value>
  static T saturate(Value value) {
    return static_cast<T>(std::clamp<Value>(value, Limits::min(), Limits::max()));
  }

  static std::vector<std::pair<const char*, T>> results(T x, T y, T z) {
    const Product product = Product{x} * y;
    return {{"abs(x)", x < 0 ? -Wide{x} : x},
            {"abs_diff(x, y)", Wide{std::max(x, y)} - std::min(x, y)},
            {"add_sat(x, y)", saturate(Wide{x} + y)},
            {"sub_sat(x, y)", saturate(Wide{x} - y)},
            {"hadd(x, y)", (Wide{x} + y) >> 1},
            {"rhadd(x, y)", (Wide{x} + y + 1) >> 1},
            {"clz(x)", std::countl_zero<Unsigned>(x)},
            {"ctz(x)", std::countr_zero<Unsigned>(x)},
            {"popcount(x)", std::popcount<Unsigned>(x)},
            {"rotate(x, y)", std::rotl<Unsigned>(x, y & (kBits - 1))},
            {"mul_hi(x, y)", product >> kBits},
            {"mad_hi(x, y, z)", (product >> kBits) + z},
            {"mad_sat(x, y, z)", saturate(product + z)},
            {"clamp(x, min(y, z), max(y, z))", std::clamp(x, std::min(y, z), std::max(y, z))},
            {"bitselect(x, y, z)", (x & ~z) | (y & z)},
            {"select(x, y, z)", z != 0 ? y : x},
            {"select((T2)x, (T2)y, (T2)z).y", Unsigned(z) >> (kBits - 1) ? y : x},
            {"shuffle2((T2)(x, y), (T2)(7, 9), (U2)(0, z)).y", std::array<T, 4>{x, y, 7, 9}[z & 3]}};
  }
};

template <class T>
class Integers : public testing::Test {};
using IntegerTypes = testing::Types<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t>;
TYPED_TEST_SUITE(Integers, IntegerTypes);

TYPED_TEST(Integers, MatchWideArithmetic) {
  using T = TypeParam;
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, 1, 2, T(-1), T(-2), Limits::min(), Limits::max(), Limits::max() / 2, Limits::max() / 2 + 1};
  constexpr int64_t kIrregularBits = 0x6a09e667f3bcc909;
  for (int shift = 0; shift < 64; shift += 9)
    values.push_back((shift % 2 == 0 ? kIrregularBits : -kIrregularBits) >> shift);

  const size_t count = values.size();
  std::vector<T> x, y, z;
  for (size_t i = 0; i < count * count * count; ++i) {
    x.push_back(values[i % count]);
    y.push_back(values[i / count % count]);
    z.push_back(values[i / count / count]);
  }
  std::vector<std::string> expressions;
  for (const auto& [expression, value] : Reference<T>::results(0, 0, 0)) expressions.emplace_back(expression);
  const auto actual =
      evaluate<T, T>(expressions, {x, y, z},
                     "typedef " + type_name<T>() + "2 T2; typedef " + type_name<std::make_unsigned_t<T>>() + "2 U2;");

  for (size_t i = 0; i < x.size(); ++i) {
    const auto expected = Reference<T>::results(x[i], y[i], z[i]);
    for (size_t e = 0; e < expected.size(); ++e) {
      ASSERT_EQ(actual[e][i], expected[e].second)
          << expressions[e] << " of " << +x[i] << ", " << +y[i] << ", " << +z[i];
    }
  }
}

}  // namespace
}  // namespace claro::test
