#include "devices/cpu/thread_sums.h"

#include <gtest/gtest.h>

namespace claro::cpu {
namespace {

constexpr double kMillisecond = 1e6;

TEST(ThreadSums, SmallOnesNeedNoForecast) {
  EXPECT_EQ(choose_sum_bytes(1000, 2, 0), 1024);
  EXPECT_EQ(choose_sum_bytes(1 << 20, 1, 0), 0);
}

TEST(ThreadSums, ThoseBeyondTheCacheNeedALongLaunch) {
  EXPECT_EQ(choose_sum_bytes(1 << 20, 1, 5 * kMillisecond), 1 << 20);
  EXPECT_EQ(choose_sum_bytes(1 << 20, 8, 5 * kMillisecond), 0);
  EXPECT_EQ(choose_sum_bytes(1 << 20, 8, 100 * kMillisecond), 1 << 20);
  EXPECT_EQ(choose_sum_bytes(1 << 20, 9, 10'000 * kMillisecond), 0);
}

}  // namespace
}  // namespace claro::cpu
