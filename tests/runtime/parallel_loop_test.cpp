#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "devices/cpu/executor.h"

#include "common/environment.h"
#include "devices/cpu/machine.h"
#include "support/text.h"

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

TEST(Machine, ProcessorsAreGroupedByWhatTheyShare) {
  const test::ScratchFolder system;
  cpu_set_t all{};
  for (unsigned processor = 0; processor < 8; ++processor) {
    CPU_SET(processor, &all);
    const std::string folder = cat("cpu/cpu", processor);
    system.write(cat(folder, "/node", processor / 4, "/cpulist"), "");
    for (const auto [index, level] : {std::pair{0, 1}, {1, 1}, {2, 2}}) {
      system.write(cat(folder, "/cache/index", index, "/level"), cat(level, "\n"));
      system.write(cat(folder, "/cache/index", index, "/shared_cpu_list"), cat(processor / level));
    }
  }
  const auto groups = [&](cl_device_affinity_domain domain) { return group_by_domain(all, domain, system.path()); };
  EXPECT_EQ(groups(CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE).size(), 8);
  EXPECT_EQ(groups(CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE).size(), 4);
  EXPECT_TRUE(groups(CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE).empty());
  const std::vector<cpu_set_t> nodes = groups(CL_DEVICE_AFFINITY_DOMAIN_NUMA);
  ASSERT_EQ(nodes.size(), 2);
  EXPECT_TRUE(CPU_COUNT(&nodes[1]) == 4 && CPU_ISSET(4, &nodes[1]));
}

}  // namespace
}  // namespace claro::cpu
