#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "devices/cpu/executor.h"

namespace claro::cpu {
namespace {

Crew crew() {
  static auto* const executor = new Executor(5);
  return executor->guest_crew();
}

TEST(ParallelLoop, EachIndexRunsOnceWhileOwnersCompete) {
  const auto own_loops = [] {
    for (uint64_t count = 1; count < 1500; ++count) {
      std::vector<int> runs(count);
      crew().share(count, {.worth_sharing = count % 3 != 0, .grain = 1 + count % 4}, [&](Share& share) {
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
  crew().share(5, {.worth_sharing = false, .grain = 1}, [&](Share& share) {
    while (share.next())
      for (++arrived; arrived < 5;) std::this_thread::yield();
  });
  EXPECT_EQ(arrived, 5);
}

}  // namespace
}  // namespace claro::cpu
