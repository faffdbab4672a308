// How ranges become blocks, which needs no GPU.

#include <gmock/gmock.h>

#include "devices/cuda/launch_plan.h"
#include "devices/cuda/tuning.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

TEST(GpuPlan, PiecesCoverARangeOnceWithinTheGridsLimits) {
  const cuda::NdRange range{3, {5, 6, 7}, {23, 9, 4}, {4, 2, 3}};
  for (const bool observes_groups : {false, true}) {
    std::vector<int> visits(volume(range.global));
    cuda::for_each_piece(
        range, observes_groups, {3, 2, 1}, {}, [&](const abi::GpuPiece& piece, const cuda::Shape& threads) {
          for (size_t d = 0; d < 3; ++d) {
            EXPECT_LE(piece.groups[d], 3 - d);
            EXPECT_EQ(piece.origin[d], range.offset[d] + piece.first_group[d] * range.local[d]);
            EXPECT_EQ(observes_groups ? piece.items[d] : round_up(piece.items[d], threads[d]),
                      piece.groups[d] * threads[d]);
          }
          for (size_t i = 0; i < volume(piece.items); ++i) {
            const auto [width, height, depth] = piece.items;
            ++visits.at(((piece.origin[2] - 7 + i / width / height) * 9 + piece.origin[1] - 6 + i / width % height) *
                            23 +
                        piece.origin[0] - 5 + i % width);
          }
        });
    EXPECT_THAT(visits, testing::Each(1));
  }
}

TEST(GpuPlan, ALocalSizeDividesOnlyWhereItMust) {
  const abi::KernelInfo strict{}, blind{.observes_groups = false};
  EXPECT_THAT(cuda::choose_local_size({1 << 20, 1, 1}, strict, 1024, 100), ElementsAre(256, 1, 1));
  EXPECT_THAT(cuda::choose_local_size({1'000'003, 1, 1}, strict, 1024, 100), ElementsAre(1, 1, 1));
  EXPECT_THAT(cuda::choose_local_size({1'000'003, 1, 1}, blind, 128, 100), ElementsAre(128, 1, 1));
  EXPECT_THAT(cuda::choose_local_size({1024, 1024, 1}, strict, 1024, 100), ElementsAre(64, 4, 1));
  EXPECT_THAT(cuda::choose_local_size({1, 1, 1 << 20}, strict, 1024, 100), ElementsAre(1, 1, 64));
}

TEST(GpuPlan, GroupsThatAKernelCannotTellBecomeBlocksOfWholeWarps) {
  const auto blocks = [](cuda::Size3 global, cuda::Size3 local, bool has_loops) {
    return cuda::reshape_groups({.global = global, .local = local}, {.has_loops = has_loops}, 100);
  };
  EXPECT_THAT(blocks({4096, 1, 1}, {256, 1, 1}, true), ElementsAre(32, 1, 1));
  EXPECT_THAT(blocks({4096, 1, 1}, {256, 1, 1}, false), ElementsAre(256, 1, 1));
  EXPECT_THAT(blocks({64, 64, 1}, {16, 16, 1}, true), ElementsAre(16, 2, 1));
  EXPECT_THAT(blocks({1000, 1, 1}, {250, 1, 1}, true), ElementsAre(250, 1, 1));
  EXPECT_THAT(blocks({1 << 22, 1, 1}, {1, 1, 1}, false), ElementsAre(128, 1, 1));
  EXPECT_THAT(blocks({1000, 1, 1}, {1, 1, 1}, true), ElementsAre(1, 1, 1));
  EXPECT_THAT(blocks({2048, 2048, 1}, {8, 4, 1}, true), ElementsAre(8, 16, 1));
}

TEST(GpuPlan, TuningKeepsOnlyWhatLaunchesShare) {
  abi::GpuVariant common{0, {64, 1, 1}, true, {640, 1, 1}, true, {{0, 5}, {1, 6}}};
  cuda::weaken(common, {0, {32, 1, 1}, true, {640, 1, 1}, false, {{0, 5}, {1, 7}}});
  EXPECT_EQ(common, (abi::GpuVariant{.is_whole = true, .constants = {{0, 5}}}));
}

}  // namespace
}  // namespace claro::test
