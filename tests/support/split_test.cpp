#include "support/split.h"

#include <gmock/gmock.h>

namespace claro {
namespace {

using testing::ElementsAre;

TEST(Split, KeepsEmptyParts) {
  EXPECT_THAT(split_at("a,bc", ','), ElementsAre("a", "bc"));
  EXPECT_THAT(split_at(",a,,", ','), ElementsAre("", "a", "", ""));
  EXPECT_THAT(split_at("", ','), ElementsAre(""));
}

}  // namespace
}  // namespace claro
