#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "builtins/evaluate.h"

namespace claro::test {
namespace {

using Wide = long double;  // holds every value of every type

struct Rounding {
  const char* suffix;
  Wide (*to_integer)(Wide);
};
constexpr Rounding kRoundings[] = {{"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}};

struct Format {
  int digits, min_exponent, max_exponent;
};
constexpr Format kHalf{11, -13, 16};

Wide round_to(Format format, Wide x, Rounding rounding) {
  if (x == 0 || !std::isfinite(x)) return x;
  const Wide unit = ldexpl(1, std::max(ilogbl(x) + 1, format.min_exponent) - format.digits);
  const Wide rounded = rounding.to_integer(x / unit) * unit;
  const Wide limit = ldexpl(1, format.max_exponent);
  if (fabsl(rounded) < limit) return rounded;
  const bool rounds_outward = rounding.to_integer(copysignl(0.75, x)) != 0;
  return copysignl(rounds_outward ? HUGE_VALL : limit - ldexpl(limit, -format.digits), x);
}

/// Values around every power of two, and around the ties of each format.
template <class T>
std::vector<T> edge_values() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values{0, Limits::lowest(), Limits::max(), Limits::infinity(), Limits::quiet_NaN()};
  for (int exponent = -152; exponent <= 129; ++exponent) {
    const Wide power = ldexpl(1, exponent);
    for (const Wide step :
         {0.5L, 1.0L, power / 2, power * 0x1p-11L, power * 0x1p-24L, power * 0x1p-53L, power * (0x1p-11L + 0x1p-40L)}) {
      for (const int steps : {-2, -1, 0, 1, 3}) {
        for (const Wide value : {power + steps * step, -power - steps * step}) {
          if (value >= Limits::lowest() && value <= Limits::max()) values.push_back(static_cast<T>(value));
        }
      }
    }
  }
  return values;
}

struct Conversion {
  std::string expression;                ///< gives the bits of the result
  std::function<uint64_t(Wide)> expect;  ///< the same on the host
};

uint64_t double_bits(Wide x) { return std::isnan(x) ? 0 : std::bit_cast<uint64_t>(static_cast<double>(x)); }

Conversion to_real(const std::string& call, Format format, Rounding rounding) {
  return {"(result = " + call + ", isnan(result) ? 0 : as_ulong(result))",
          [=](Wide x) { return double_bits(round_to(format, x, rounding)); }};
}

template <class To>
Conversion convert_to(Rounding rounding) {
  using Limits = std::numeric_limits<To>;
  const std::string name = "convert_" + type_name<To>();
  if constexpr (std::is_floating_point_v<To>) {
    return to_real(name + rounding.suffix + "(x)", {Limits::digits, Limits::min_exponent, Limits::max_exponent},
                   rounding);
  } else {
    return {name + "_sat" + rounding.suffix + "(x)", [=](Wide x) -> uint64_t {
              const Wide whole = std::isnan(x) ? 0 : rounding.to_integer(x);
              return static_cast<To>(std::clamp<Wide>(whole, Limits::min(), Limits::max()));
            }};
  }
}

template <class From>
void check(const std::vector<Conversion>& conversions) {
  std::vector<std::string> expressions(conversions.size());
  std::ranges::transform(conversions, expressions.begin(), &Conversion::expression);
  const std::vector<From> inputs = edge_values<From>();
  const auto results = evaluate<uint64_t, From>(expressions, {inputs}, "double result; ushort stored;");
  for (size_t c = 0; c < conversions.size(); ++c) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      ASSERT_EQ(results[c][i], conversions[c].expect(inputs[i]))
          << expressions[c] << std::hexfloat << " of " << +inputs[i];
    }
  }
}

template <class... Types>
struct TypeList {
  using ForTests = testing::Types<Types...>;
  static std::vector<Conversion> conversions(Rounding rounding) { return {convert_to<Types>(rounding)...}; }
};
using AllTypes = TypeList<int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t, float, double>;

template <class From>
class Conversions : public testing::Test {};
TYPED_TEST_SUITE(Conversions, AllTypes::ForTests);

TYPED_TEST(Conversions, RoundAndSaturateAsNamed) {
  std::vector<Conversion> conversions;
  for (const Rounding& rounding : kRoundings) {
    std::ranges::move(AllTypes::conversions(rounding), std::back_inserter(conversions));
    if (std::is_floating_point_v<TypeParam>) {
      const std::string store = std::string("vstore_half") + rounding.suffix + "(x, 0, (half*)&stored)";
      conversions.push_back(to_real("(" + store + ", vload_half(0, (half*)&stored))", kHalf, rounding));
    }
  }
  check<TypeParam>(conversions);
}

}  // namespace
}  // namespace claro::test
