#include <gmock/gmock.h>

#include "bench/catalog.h"

namespace claro::bench {
namespace {

TEST(Workloads, CheckMemoryHasAnItemForEachElementOfFourGiB) {
  Workload w(6);
  launch_for_each_size(w, w.scratch<uint32_t>(1), w.scaled(1 << 24));
  std::vector<int64_t> items;
  for (const Launch& launch : w.launches()) items.push_back(launch.global.at(0));
  EXPECT_THAT(items, testing::ElementsAre(1L << 28, 1L << 29, 1L << 31, 1L << 32, 1L << 30));
}

}  // namespace
}  // namespace claro::bench
