#include "support/fork.h"

#include <gtest/gtest.h>

#include <latch>
#include <thread>

#include "common/new_process.h"

namespace claro::test {
namespace {

TEST(Fork, AChildFindsGuardedDataWhole) {
  ForkSafeMutex mutex;
  int changes = 0;
  std::latch begun(1);
  const std::jthread other([&] {
    const std::scoped_lock lock(mutex);
    ++changes;
    begun.count_down();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    const DeferFork nested;
    ++changes;
  });
  begun.wait();
  expect_clean_exit(fork_to([&] {
    const std::scoped_lock lock(mutex);
    EXPECT_EQ(changes, 2);
  }));
}

TEST(Fork, AChildFindsLongWorkUnlocked) {
  ForkResetMutex mutex;
  const std::scoped_lock lock(mutex);
  expect_clean_exit(fork_to([&] {
    EXPECT_TRUE(mutex.try_lock());
    EXPECT_FALSE(mutex.try_lock());
  }));
  EXPECT_FALSE(mutex.try_lock());
}

}  // namespace
}  // namespace claro::test
