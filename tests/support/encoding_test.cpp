#include "support/encoding.h"

#include <gtest/gtest.h>

namespace claro {
namespace {

struct Sample {
  std::vector<std::string> names;
  std::optional<uint32_t> limit;
  std::variant<bool, std::array<int16_t, 2>> choice;

  bool operator==(const Sample&) const = default;
  static auto fields(auto& self) { return std::tie(self.names, self.limit, self.choice); }
};

const Sample kSample{{"", std::string("a\0b", 3)}, 7, std::array<int16_t, 2>{-1, 2}};

TEST(Encoding, RoundTrips) { EXPECT_EQ(decode<Sample>(encode(kSample)), kSample); }

TEST(Encoding, RejectsEveryTruncationAndTrailingBytes) {
  const Bytes bytes = encode(kSample);
  for (size_t size = 0; size < bytes.size(); ++size) EXPECT_FALSE(decode<Sample>(bytes.substr(0, size))) << size;
  EXPECT_FALSE(decode<Sample>(bytes + 'x'));
}

TEST(Encoding, RejectsACountLargerThanTheInput) { EXPECT_FALSE(decode<std::vector<int>>(encode(UINT64_MAX))); }

}  // namespace
}  // namespace claro
