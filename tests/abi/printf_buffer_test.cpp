#include "abi/printf_buffer.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/encoding.h"

namespace claro::abi {
namespace {

using Kind = PrintfOperand::Kind;

Bytes operand(Kind kind, uint16_t bits, uint32_t count, const Bytes& data) {
  return encode(kind, bits, count) + data + Bytes(-data.size() % kPrintfWord, '?');
}
Bytes text(const Bytes& characters) { return operand(Kind::text, 8, characters.size(), characters); }
Bytes integers(uint16_t bits, auto... values) {
  return operand(Kind::integer, bits, sizeof...(values), encode(static_cast<uint64_t>(values)...));
}
Bytes doubles(auto... values) { return operand(Kind::floating, 64, sizeof...(values), encode(double{values}...)); }

Bytes record(const Bytes& format, const Bytes& arguments = {}) {
  const Bytes body = text(format) + arguments;
  return encode(kPrintfWord + body.size()) + body;
}

struct Output {
  std::string text;
  bool overflowed = false;
};

Output output_of(const Bytes& records, uint64_t used) {
  const Bytes buffer = encode(used, records.size()) + records;
  Output output;
  output.overflowed =
      !format_printf_buffer(std::as_bytes(std::span(buffer)), [&](std::string_view piece) { output.text += piece; });
  return output;
}

std::string printed(const Bytes& format, const Bytes& arguments = {}) {
  const Bytes records = record(format, arguments);
  return output_of(records, records.size()).text;
}

TEST(Printf, IntegersFollowFlagsAndLengths) {
  const Bytes minus_one = integers(32, 0xffffffff);
  EXPECT_EQ(printed("%d %u %hhu %#hx %ld", minus_one + minus_one + minus_one + minus_one + minus_one),
            "-1 4294967295 255 0xffff -1");
  EXPECT_EQ(printed("%+05d|%-4o|%lu", integers(32, 7) + integers(32, 8) + integers(64, -1)),
            "+0007|10  |18446744073709551615");
  EXPECT_EQ(printed("%3c %p", integers(32, 'x') + integers(64, 0x123456789a)), "  x 0x123456789a");
}

TEST(Printf, VectorsAreSeparatedByCommas) {
  EXPECT_EQ(printed("%2.2v4hlf", doubles(1.0, 2.0, 3.0, 4.5)), "1.00,2.00,3.00,4.50");
  EXPECT_EQ(printed("%#v2hhx %v3hd", integers(8, 0xfa, 0xfb) + integers(16, 1, 0xfffe, 3)), "0xfa,0xfb 1,-2,3");
}

TEST(Printf, FloatsAndText) {
  EXPECT_EQ(printed("%e %G %a %F", doubles(1.5) + doubles(1e-9) + doubles(0.5) + doubles(HUGE_VAL)),
            "1.500000e+00 1E-09 0x1p-1 INF");
  EXPECT_EQ(printed("[%5s|%-5.2s|%.0s] 100%%", text("abc") + text("abc") + text("abc")), "[  abc|ab   |] 100%");
}

TEST(Printf, MisusedConversionsArePrintedAsWritten) {
  EXPECT_EQ(printed("%n %s %d %f %", integers(32, 1) + integers(32, 2)), "%n %s 2 %f %");
}

TEST(Printf, AnOverflowKeepsTheRecordsThatFitted) {
  const Bytes records = record("one\n") + record("two\n") + encode(uint64_t{0}) + record("stale\n");
  const Output output = output_of(records, records.size() + 1);
  EXPECT_EQ(output.text, "one\ntwo\n");
  EXPECT_TRUE(output.overflowed);
  EXPECT_FALSE(output_of(records, 0).overflowed);
}

TEST(Printf, TheCostliestCharactersFitWhatABufferHasForEach) {
  for (const Bytes& one :
       {record("%c", integers(32, 'x')), record("%s", text("x")), record("%-1.0000lf", doubles(1.0))})
    EXPECT_LE(one.size(), kPrintfRecordBytesPerCharacter);
}

TEST(Printf, DamageToOneRecordSparesThoseBeforeIt) {
  const Bytes intact = record("intact\n");
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): failures must repeat
  for (int round = 0; round < 2000; ++round) {
    Bytes damaged = record("%99999999999.99999999999f %s %v2hd", doubles(1e308) + text("abc") + integers(16, 1, 2));
    damaged[random() % damaged.size()] = static_cast<char>(random());
    EXPECT_TRUE(output_of(intact + damaged, UINT64_MAX).text.starts_with("intact\n"));
  }
  EXPECT_TRUE(format_printf_buffer({}, [](std::string_view piece) { EXPECT_EQ(piece, ""); }));
}

}  // namespace
}  // namespace claro::abi
