// The built-ins of cl_khr_fp16, cl_khr_extended_bit_ops, cl_khr_integer_dot_product and cl_ext_float_atomics.

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <random>

#include "builtins/evaluate.h"
#include "builtins/math_reference.h"

namespace claro::test {
namespace {

using Wide = long double;

const std::string kEnableHalf = "\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n";

Wide half_ulp(Wide x) { return ldexpl(1, std::max(ilogbl(x), -14) - 10); }

/// `round` is rintl, truncl, ceill or floorl.
float to_half(Wide x, Wide (*round)(Wide) = rintl) {
  constexpr Wide kLargest = 65504;
  if (!std::isfinite(x)) return static_cast<float>(x);
  const Wide rounded = round(x / half_ulp(x)) * half_ulp(x);
  if (fabsl(rounded) <= kLargest) return static_cast<float>(rounded);
  return static_cast<float>(copysignl(round(copysignl(0.75, x)) == 0 ? kLargest : INFINITY, x));
}

std::vector<float> random_halves(size_t count, std::mt19937& random) {
  std::vector<float> values{0, -0.0F, INFINITY, -INFINITY, NAN, 1, -1, 65504, -65504, 0x1p-24, -0x1p-24};
  for (size_t i = values.size(); i < 200; ++i) values.push_back(values[i - 11]);
  std::ranges::shuffle(values, random);
  while (values.size() < count)
    values.push_back(to_half(ldexpl(static_cast<int32_t>(random()), static_cast<int>(random() % 40) - 55)));
  return values;
}

/// Like `evaluate`, with x, y and z as halves.
std::vector<std::vector<float>> evaluate_halves(std::vector<std::string> expressions,
                                                const std::vector<std::vector<float>>& inputs) {
  for (std::string& expression : expressions)
    expression = "({ const half x = wide.x, y = wide.y, z = wide.z; " + expression + "; })";
  return evaluate<float, float>(
      expressions, inputs,
      kEnableHalf + "const float3 wide = (float3)(x, y, z); half whole; int bits, n = convert_int_sat(y);");
}

class Halves : public testing::Test {
 protected:
  static constexpr size_t kCount = 8192;
  std::mt19937 random_{1};  // NOLINT(bugprone-random-generator-seed): runs must repeat
  std::vector<float> x_ = random_halves(kCount, random_), y_ = random_halves(kCount, random_),
                     z_ = random_halves(kCount, random_);
};

TEST_F(Halves, MathsIsRoundedAlmostCorrectly) {
  std::vector<MathFunction> functions;
  std::vector<std::string> calls;
  for (const MathFunction& function : math_functions()) {
    if (function.float_only) continue;
    functions.push_back(function);
    calls.emplace_back(function.call);
  }
  const auto results = evaluate_halves(calls, {x_, y_, z_});
  for (size_t f = 0; f < functions.size(); ++f) {
    for (size_t i = 0; i < kCount; ++i) {
      const Wide exact = functions[f].reference(x_[i], y_[i]);
      if (ulp_error(results[f][i], to_half(exact)) == 0) continue;
      ASSERT_LE(fabsl(results[f][i] - exact) / half_ulp(exact), functions[f].allowed_ulps < 1 ? 0 : 0.51)
          << calls[f] << " is " << results[f][i] << " for x = " << x_[i] << " and y = " << y_[i];
    }
  }
}

TEST_F(Halves, ArithmeticIsRoundedOnce) {
  // The product is a tie between two halves, and the addend is lost in float.
  x_.back() = 1.5, y_.back() = 1366, z_.back() = 0x1p-24;
  const auto results = evaluate_halves({"x + y", "x * y", "x / y", "fma(x, y, z)"}, {x_, y_, z_});
  for (size_t i = 0; i < kCount; ++i) {
    const Wide x = x_[i], y = y_[i];
    const Wide exact[] = {x + y, x * y, x / y, x * y + z_[i]};
    for (size_t e = 0; e < results.size(); ++e)
      ASSERT_EQ(ulp_error(results[e][i], to_half(exact[e])), 0) << e << ": " << x << ", " << y << ", " << z_[i];
  }
  EXPECT_EQ(results[3].back(), 2050);
}

template <class T>
void expect_converted_to_half(const std::vector<T>& values) {
  const auto results = evaluate<float, T>(
      {"convert_half(x)", "convert_half_rtz(x)", "convert_half_rtp(x)", "convert_half_rtn(x)"}, {values}, kEnableHalf);
  Wide (*const roundings[])(Wide) = {rintl, truncl, ceill, floorl};
  for (size_t mode = 0; mode < results.size(); ++mode)
    for (size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(ulp_error(results[mode][i], to_half(values[i], roundings[mode])), 0) << mode << ": " << values[i];
}

TEST_F(Halves, ConversionsRoundAsAsked) {
  std::vector<double> near_ties;
  std::vector<int64_t> integers{INT64_MIN, INT64_MAX, 65519, 65520, -65520};
  for (const double x : x_) {
    const double tie = x + static_cast<double>(half_ulp(std::isfinite(x) ? x : 0)) / 2;
    near_ties.insert(near_ties.end(), {x, tie, std::nextafter(tie, 0), std::nextafter(tie, 2 * tie), x * 3});
    if (std::isfinite(x)) integers.push_back(static_cast<int64_t>(x * 3));
  }
  expect_converted_to_half(near_ties);
  expect_converted_to_half(integers);
}

TEST_F(Halves, TheRestOfTheLibraryTakesThem) {
  const std::vector<std::pair<std::string, float>> cases{
      {"nextafter(x, y)", 1 + 0x1p-10},
      {"nextafter(z, -x)", -0x1p-24},
      {"nextafter(x / z, x)", 65504},
      {"fract(nextafter(z, -x), &whole)", 1 - 0x1p-11},
      {"ilogb(nextafter(z, x))", -24},
      {"isnormal(x * HALF_MIN / 2) + 2 * isnormal(x * HALF_MIN)", 2},
      {"isnan((half2)(x, nan((ushort)n))).y", -1},
      {"length((half2)(3, 4) * (half)8192 * x)", 40960},
      {"normalize((half3)(z, -HALF_MAX, z)).y", -1},
      {"cross((half3)(x, y, 3), (half3)(4, 5, 7)).y", 5},
      {"mix((half2)x, (half2)y, 0.25h).y", 1.25},
      {"convert_char_sat(x / z) + convert_int_rtp(x / 8)", 128},
      {"shuffle((half2)(x, y), (ushort2)(1, 0)).x + select(x, y, (short)n)", 4},
      {"half row[] = {z, x, y}; vload2(0, row + 1).y", 2},
      {"work_group_reduce_add(y) + sub_group_scan_inclusive_max(x)", 3},
  };
  const auto results = evaluate_halves(expressions_of(cases), {{1}, {2}, {0}});
  for (size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(results[i][0], cases[i].second) << cases[i].first;
}

template <class T>
void expect_bit_fields() {
  constexpr unsigned kBits = 8 * sizeof(T);
  std::mt19937_64 random(2);  // NOLINT(bugprone-random-generator-seed): runs must repeat
  std::vector<T> numbers, offsets, counts;
  for (unsigned offset = 0; offset <= kBits; ++offset) {
    for (unsigned count = 0; offset + count <= kBits; ++count) {
      numbers.push_back(static_cast<T>(random()));
      offsets.push_back(offset);
      counts.push_back(count);
    }
  }
  const auto results = evaluate<T, T>(
      {"bitfield_extract_unsigned(x, y, z)", "bitfield_extract_signed((" + type_name<T>() + "3)x, y, z).z",
       "bitfield_insert(x, (T)~x, y, z)", "bit_reverse(x)"},
      {numbers, offsets, counts});
  for (size_t i = 0; i < numbers.size(); ++i) {
    const unsigned offset = static_cast<uint8_t>(offsets[i]), count = static_cast<uint8_t>(counts[i]);
    const auto number = static_cast<std::make_unsigned_t<T>>(numbers[i]);
    const auto bit = [&](unsigned at) { return (number >> at & 1) != 0; };
    for (unsigned at = 0; at < kBits; ++at) {
      const bool expected[] = {at < count && bit(offset + at), count > 0 && bit(offset + std::min(at, count - 1)),
                               at - offset < count ? !bit(at - offset) : bit(at), bit(kBits - 1 - at)};
      for (size_t e = 0; e < results.size(); ++e)
        ASSERT_EQ((results[e][i] >> at & 1) != 0, expected[e]) << e << ": offset " << offset << ", count " << count;
    }
  }
}

TEST(BitFields, MayBeEmptyOrTheWholeNumber) {
  expect_bit_fields<int8_t>();
  expect_bit_fields<uint16_t>();
  expect_bit_fields<int32_t>();
  expect_bit_fields<uint64_t>();
}

TEST(DotProducts, FollowEachOperandsSignAndSaturate) {
  // The elements are 255 or -1, 2, 0 and 0; and 128 or -128, 3, 0 and 1.
  const auto results = evaluate<int64_t, uint32_t>(
      {"dot(as_uchar4(x), as_uchar4(y))", "dot_4x8packed_ss_int(x, y)", "dot_4x8packed_us_int(x, y)",
       "dot_4x8packed_su_int(x, y)", "dot_acc_sat(as_char4(x), as_char4(y), INT_MAX - 9)",
       "dot_acc_sat_4x8packed_us_int(x, y, INT_MIN + 9)", "dot_acc_sat_4x8packed_uu_uint(x, y, UINT_MAX - 9)"},
      {{0x02ff}, {0x01000380}});
  EXPECT_EQ(results, (std::vector<std::vector<int64_t>>{
                         {32646}, {134}, {-32634}, {-122}, {INT32_MAX}, {INT32_MIN}, {UINT32_MAX}}));
}

TEST(FloatAtomics, AddAndSubtractInEachAddressSpace) {
  Session session;
  const auto out = session.buffer<cl_float>(2);
  session.run(session.kernel(R"(
    void subtract(atomic_float* from, float x) { atomic_fetch_sub(from, x); }
    kernel void k(global atomic_float* out) {
      local atomic_double total;
      if (get_local_id(0) == 0) atomic_init(&total, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add_explicit(&total, 0.5, memory_order_relaxed, memory_scope_work_group);
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_fetch_add(out, (float)atomic_load(&total));
      subtract(out + 1, 0.25f);
    })",
                             "k", "-cl-std=CL3.0"),
              {{1024}, {64}}, out);
  EXPECT_EQ(session.read(out), (std::vector<cl_float>{1024 * 32, -256}));
}

TEST(FloatAtomics, SubnormalNumbersCount) {
  constexpr float kLeast = std::numeric_limits<float>::denorm_min();
  Session session;
  const auto sums = session.buffer(std::vector{0.0F, kLeast, kLeast, -0.0F});
  session.run(session.kernel(R"(kernel void k(global atomic_float* sums, global const float* terms) {
      for (int i = 0; i < 4; ++i) atomic_fetch_add_explicit(sums + i, terms[i], memory_order_relaxed);
    })",
                             "k", "-cl-std=CL3.0"),
              {{100}}, sums, session.buffer(std::vector{kLeast, 0.0F, 1.0F, 0.0F}));
  const std::vector<float> found = session.read(sums);
  EXPECT_EQ(found, (std::vector{100 * kLeast, kLeast, 100.0F, 0.0F}));
  EXPECT_FALSE(std::signbit(found[3]));
}

TEST(FloatAtomics, LanesThatShareAnAddressGetTheBitsOfSeparateUpdates) {
  constexpr size_t kItems = 4000;
  Session session;
  const Program program = session.build(R"(
    kernel void k(global atomic_float* sums, global atomic_double* bounds, global float* tickets, int share) {
      const int i = get_global_id(0);
      if (i % 4 != 1) atomic_fetch_add(sums, 0.1f);
      tickets[i] = atomic_fetch_sub(sums + 1 + i / share, 1.0f);
      if (i % 2) atomic_fetch_min(bounds, (double)i);
      atomic_fetch_max(bounds + 1, i % 3 ? -i : (double)NAN);
    })",
                                        "-cl-std=CL3.0");
  const auto sums = session.buffer<cl_float>(1 + kItems / 100), tickets = session.buffer<cl_float>(kItems);
  const auto bounds = session.buffer(std::vector<cl_double>{1e9, -1e9});
  session.run(Session::kernel(program, "k"), {{kItems}}, sums, bounds, tickets, 100);

  std::vector<cl_float> expected(sums.count, -100), taken = session.read(tickets);
  expected[0] = 0;
  for (size_t i = 0; i < kItems / 4 * 3; ++i) expected[0] += 0.1F;
  EXPECT_EQ(session.read(sums), expected);
  EXPECT_EQ(session.read(bounds), (std::vector<cl_double>{1, -1}));
  for (auto share = taken.begin(); share != taken.end(); share += 100) {
    std::sort(share, share + 100);
    for (int i = 0; i < 100; ++i) ASSERT_EQ(share[i], i - 99);
  }
}

TEST(Extensions, NeedNoLanguageOption) {
  Session session;
  const auto out = session.buffer<cl_uint>(1);
  session.run(
      session.kernel("kernel void k(global uint* out) { *out = bit_reverse(dot_4x8packed_uu_uint(1, 1)); }", "k"),
      {{1}}, out);
  EXPECT_EQ(session.read(out)[0], 0x80000000);
}

}  // namespace
}  // namespace claro::test
