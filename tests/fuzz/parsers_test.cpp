// The fuzz targets on a fixed series of mutations of their seeds.

#include "fuzz/parsers.h"

#include <gtest/gtest.h>

#include "differential/generator/random.h"

namespace claro::test {
namespace {

void mutate(std::string& input, differential::Random& random) {
  const size_t at = random.below(std::ssize(input) + 1), length = random.between(1, 12);
  const size_t digits = input.find_first_of("0123456789", at);
  switch (random.below(5)) {
    case 0:
      input.replace(at, 1, 1, static_cast<char>(random.bits()));
      break;
    case 1:
      input.erase(at, length);
      break;
    case 2:
      input.insert(at, input.substr(random.below(std::ssize(input) + 1), length));
      break;
    case 3:
      input.replace(at, length, length, random.pick({'\0', '\xff'}));
      break;
    default:
      if (digits == std::string::npos) break;
      input.replace(digits, input.find_first_not_of("0123456789", digits) - digits,
                    random.pick({"0", "-1", "4294967295", "4294967296", "999999999999999", "9223372036854775807",
                                 "18446744073709551615", "1e308"}));
  }
}

class Parsers : public testing::TestWithParam<Parser> {};

TEST_P(Parsers, KeepTheirPropertiesUnderMutation) {
  const Parser& parser = GetParam();
  const int inputs = parser.seeds.front().size() > 1000 ? 400 : 2000;
  for (const std::string& seed : parser.seeds) EXPECT_TRUE(parser.check(seed)) << seed;
  differential::Random random(1);
  int accepted = 0;
  for (int made = 0; made < inputs; ++made) {
    std::string input = random.pick(parser.seeds);
    for (int left = random.between(1, 1 + std::ssize(input) / 300); left > 0; --left) mutate(input, random);
    ASSERT_NO_THROW(accepted += parser.check(input)) << testing::PrintToString(input);
  }
  EXPECT_GT(accepted, inputs / parser.accepts_one_in) << "the mutations do not get far";
  EXPECT_LT(accepted, inputs);
}

INSTANTIATE_TEST_SUITE_P(, Parsers, testing::ValuesIn(parsers()), [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace claro::test
