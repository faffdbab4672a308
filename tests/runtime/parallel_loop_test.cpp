#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "devices/cpu/executor.h"

namespace claro::cpu {
namespace {

CommandThread caller() {
  static auto* const executor = new Executor(5, nullptr, true);
  return executor->guest_thread();
}

TEST(ParallelLoop, EachIndexRunsOnceWhileOwnersCompete) {
  const auto own_loops = [] {
    for (uint64_t count = 1; count < 1500; ++count) {
      std::vector<int> runs(count);
      caller().share(count, {.worth_sharing = count % 3 != 0, .grain = 1 + count % 4}, [&](Share& share) {
        while (const auto chunk = share.next())
          for (uint64_t index = chunk->begin; index < chunk->end; ++index) ++runs[index];
      });
      ASSERT_EQ(std::ranges::count(runs, 1), std::ssize(runs));
    }
  };
  const std::jthread first(own_loops), second(own_loops);
}

TEST(ParallelLoop, ALoopThatWasExpectedToBeShortStillGetsEveryThread) {
  std::atomic<unsigned> arrived = 0;
  caller().share(5, {.worth_sharing = false, .grain = 1}, [&](Share& share) {
    while (share.next())
      for (++arrived; arrived < 5;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 5);
}

TEST(ParallelLoop, InOrderEachIndexMayWaitForTheOneBeforeWhileOwnersCompete) {
  const auto own_loops = [] {
    for (uint64_t count = 1; count < 200; ++count) {
      std::atomic<uint64_t> done = 0;
      caller().share(count, {.worth_sharing = true, .grain = 1 + count % 4, .in_order = true}, [&](Share& share) {
        while (const auto chunk = share.next()) {
          while (done != chunk->begin) std::this_thread::yield();
          done = chunk->end;
        }
      });
      ASSERT_EQ(done, count);
    }
  };
  const std::jthread first(own_loops), second(own_loops);
}

}  // namespace
}  // namespace claro::cpu
