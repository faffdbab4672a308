#include "devices/cpu/launch_plan.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "support/arithmetic.h"

namespace claro::cpu {
namespace {

using abi::CpuVariant;
using abi::Lanes;
using runtime::NdRange;
using runtime::Size3;

CpuVariant for_groups(const Size3& local, size_t offset = 0) {
  return choose_variant({3, {offset, 0, 0}, local, local}, true, abi::kMaxVectorWidth);
}

TEST(LaunchPlan, VariantSuitsTheGroup) {
  EXPECT_EQ(for_groups({256, 1, 1}), CpuVariant{});
  EXPECT_EQ(for_groups({1, 1, 1}), CpuVariant{.max_width = 1});
  EXPECT_EQ(for_groups({16, 16, 1}), CpuVariant{.max_width = 16});
  EXPECT_EQ(for_groups({64, 1, 1}, 3), (CpuVariant{.max_width = 64, .partial_vectors = true}));
  EXPECT_EQ(for_groups({2, 32, 1}).lanes, Lanes::flat);
}

TEST(LaunchPlan, LaneUseCountsTheLastVectorOfEachRow) {
  const auto use = [](const Size3& global, const Size3& local, Lanes lanes) {
    const NdRange range{3, {}, global, local};
    return lane_use(range, make_grid(range, true, lanes, {}), lanes, 16);
  };
  EXPECT_EQ(use({640, 1, 1}, {64, 1, 1}, Lanes::rows), 1.0);
  EXPECT_EQ(use({200, 4, 1}, {20, 2, 1}, Lanes::rows), 20.0 / 32);
  EXPECT_EQ(use({33, 1, 1}, {32, 1, 1}, Lanes::rows), 33.0 / 48);
  EXPECT_EQ(use({30, 30, 1}, {3, 3, 1}, Lanes::flat), 9.0 / 16);
}

TEST(LaunchPlan, CodeServesOnlyWhatItWouldHaveBeenMadeFor) {
  EXPECT_TRUE(serves({}, 16, {.max_width = 16}));
  EXPECT_FALSE(serves({}, 16, {.max_width = 8}));
  EXPECT_FALSE(serves({.max_width = 8}, 8, {}));
  EXPECT_FALSE(serves({}, 16, {.partial_vectors = true}));
  EXPECT_TRUE(serves({.partial_vectors = true, .whole_up_to = 8}, 16, {.partial_vectors = true}));
  EXPECT_TRUE(serves({.partial_vectors = true, .whole_up_to = 32}, 16, {.partial_vectors = true, .whole_up_to = 16}));
  EXPECT_FALSE(serves({.partial_vectors = true, .whole_up_to = 32}, 16, {.partial_vectors = true, .whole_up_to = 8}));
  EXPECT_TRUE(serves({}, 16, {.is_short_row = true}));
  EXPECT_FALSE(serves({.is_short_row = true}, 16, {}));
  EXPECT_FALSE(serves({}, 16, {.overlapping_buffers = true}));
  EXPECT_FALSE(serves({}, 16, {.group_size = {64, 1, 1}}));
  EXPECT_FALSE(serves({.group_size = {64, 1, 1}}, 16, {}));
  EXPECT_FALSE(serves({.group_size = {64, 1, 1}}, 16, {.group_size = {128, 1, 1}}));
}

TEST(LaunchPlan, GroupsShrinkAsPrivateMemoryGrows) {
  EXPECT_EQ(max_group_size({.private_bytes = 4096}), kMaxGroupSize);
  EXPECT_EQ(max_group_size({.private_bytes = kMiB}), 32);
  EXPECT_EQ(max_group_size({.private_bytes = 1024 * kMiB}), 1);
  EXPECT_EQ(max_group_size({.required_group_size = {8, 8, 1}, .private_bytes = kMiB}), 64);
}

TEST(LaunchPlan, ChosenLocalSizeFillsVectors) {
  EXPECT_EQ(choose_local_size({1 << 20, 1, 1}, kMaxGroupSize, 16), (Size3{256, 1, 1}));
  EXPECT_EQ(choose_local_size({1009, 1, 1}, kMaxGroupSize, 16), (Size3{1009, 1, 1}));
  EXPECT_EQ(choose_local_size({2 * 1009, 1, 1}, kMaxGroupSize, 16), (Size3{1009, 1, 1}));
  EXPECT_EQ(choose_local_size({2, 4096, 1}, kMaxGroupSize, 2), (Size3{2, 128, 1}));
}

/// Counts a visit to each of the task's work-items, and checks what the variant promises the code.
void visit(const NdRange& range, const CpuVariant& variant, const abi::CpuTask& task, std::vector<int>& visits) {
  if (!variant.partial_vectors && variant.lanes == Lanes::rows)
    ASSERT_EQ((task.size[0] | task.origin[0]) % variant.max_width, 0);
  if (!variant.partial_vectors) ASSERT_EQ(volume(task.size) % variant.max_width, 0);
  const auto first = [&](size_t axis) { return task.origin[axis] - range.offset[axis]; };
  const size_t length = size_t{task.size[0]} * task.count;
  ASSERT_LE(first(0) + length, range.global[0]);
  ASSERT_LE(first(1) + task.size[1], range.global[1]);
  for (size_t z = first(2); z < first(2) + task.size[2]; ++z)
    for (size_t y = first(1); y < first(1) + task.size[1]; ++y)
      for (size_t x = first(0); x < first(0) + length; ++x)
        ++visits.at((z * range.global[1] + y) * range.global[0] + x);
}

TEST(LaunchPlan, TasksCoverEveryWorkItemOnce) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 600; ++round) {
    const size_t unit = size_t{1} << random() % 7, max_group = 1 + random() % 300;
    NdRange range{
        3, {random() % 3 * unit, random() % 5, 1}, {(1 + random() % 6) * unit, 1 + random() % 90, 1 + random() % 4}};
    range.local = choose_local_size(range.global, max_group, 1 + random() % 16);
    ASSERT_LE(volume(range.local), max_group);

    const bool observes_groups = round % 2 == 0;
    const CpuVariant variant = choose_variant(range, observes_groups, abi::kMaxVectorWidth);
    const abi::CpuCode code{.width = variant.max_width,
                            .arena_bytes_per_vector = round % 3 == 0 ? 64U : 0U,
                            .traversal = {.tile_width = 8, .tile_height = round % 5 == 0 ? 32U : 0U}};
    const Grid grid = make_grid(range, observes_groups, variant.lanes, code);
    std::vector<int> visits(volume(range.global));
    for (uint64_t cell = 0; cell < grid.cell_count();) {
      const Slice slice = first_task(range, grid, cell, cell + 1 + random() % (grid.cell_count() - cell));
      ASSERT_NO_FATAL_FAILURE(visit(range, variant, slice.task, visits)) << round;
      cell += slice.cells;
    }
    ASSERT_EQ(std::ranges::count(visits, 1), std::ssize(visits)) << round;
  }
}

}  // namespace
}  // namespace claro::cpu
