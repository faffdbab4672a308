// What the table in tests/api cannot reach through one device, and properties that hold for all facts.

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>
#include <set>

#include "rules/calls.h"
#include "rules/kernel.h"
#include "rules/launch.h"
#include "rules/memory.h"
#include "rules/program.h"

namespace claro::rules {
namespace {

TEST(Catalogue, IdsAreUniqueAndCodesHaveNames) {
  std::set<std::string_view> ids;
  for (const Rule& rule : kCatalogue) {
    EXPECT_TRUE(ids.insert(rule.id).second) << rule.id;
    EXPECT_TRUE(code_name(rule.code).starts_with("CL_")) << rule.id;
    EXPECT_TRUE(rule.summary.ends_with('.')) << rule.id;
  }
}

TEST(Rules, ThatNeedTwoDevicesOrARace) {
  EXPECT_EQ(device_not_listed("other", ObjectType::context).rule, "device-not-listed");
  EXPECT_EQ(device_not_named(2).code, CL_INVALID_DEVICE);
  EXPECT_EQ(kernel_definitions_differ("k").code, CL_INVALID_KERNEL_DEFINITION);
  EXPECT_EQ(program_can_build({.has_source = true, .in_progress = true})->rule, "program-busy");
  EXPECT_EQ(host_out_of_memory().code, CL_OUT_OF_HOST_MEMORY);
}

LaunchFacts small_device(std::span<const size_t> global, std::span<const size_t> local) {
  return {.kernel = "add",
          .global = global,
          .local = local,
          .kernel_group_limit = 128,
          .uniform_only = true,
          .device_group_limit = 256,
          .item_limits = {1024, 1024, 64}};
}

TEST(Launch, MessageHasTheCallersNumbersAndAFix) {
  const std::array<size_t, 1> global{1000}, local{64};
  EXPECT_EQ(explain("clEnqueueNDRangeKernel", *launch_valid(small_device(global, local))),
            "clEnqueueNDRangeKernel: CL_INVALID_WORK_GROUP_SIZE [launch-not-divisible]: kernel 'add': "
            "global_work_size[0] is 1000, which is not a multiple of local_work_size[0] (64)\n"
            "  fix: pass NULL as local_work_size, or launch 1024 items and return early when get_global_id(0) >= 1000");
}

TEST(Launch, SuggestedLocalSizeIsValid) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  for (int round = 0; round < 500; ++round) {
    const std::array<size_t, 3> global{1 + random() % 5000, 1 + random() % 300, 1 + random() % 100};
    const std::array<size_t, 3> local{129 + random() % 2000, 1 + random() % 40, 1 + random() % 100};
    const Verdict refused = launch_valid(small_device(global, local));
    ASSERT_TRUE(refused);
    std::array<size_t, 3> better{};
    char* rest = const_cast<char*>(refused->fix.c_str()) + refused->fix.find('{');
    for (size_t& size : better) size = std::strtoul(rest + 1, &rest, 10);
    EXPECT_FALSE(launch_valid(small_device(global, better))) << refused->fix;
  }
}

std::set<size_t> bytes_of(size_t base, const Rectangle& box) {
  std::set<size_t> bytes;
  for (size_t z = 0; z < box.region[2]; ++z)
    for (size_t y = 0; y < box.region[1]; ++y)
      for (size_t x = 0; x < box.region[0]; ++x)
        bytes.insert(base + (box.origin[2] + z) * box.slice_pitch + (box.origin[1] + y) * box.row_pitch +
                     box.origin[0] + x);
  return bytes;
}

TEST(Copy, OverlapIsExact) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  const int parent = 0, first = 0, second = 0;
  for (int round = 0; round < 2000; ++round) {
    const std::array<size_t, 3> region{1 + random() % 3, 1 + random() % 3, 1 + random() % 3};
    const auto any_box = [&] {
      const size_t row = region[0] + random() % 6;
      return Rectangle{{random() % 8, random() % 3, random() % 2}, region, row, row * (region[1] + random() % 3)};
    };
    const Rectangle from = any_box(), to = any_box();
    const BufferFacts source{.handle = &first, .storage = &parent, .origin = random() % 16};
    const BufferFacts destination{.handle = &second, .storage = &parent, .origin = random() % 16};
    const std::set<size_t> read = bytes_of(source.origin, from);
    const bool overlap =
        std::ranges::any_of(bytes_of(destination.origin, to), [&](size_t byte) { return read.contains(byte); });
    ASSERT_EQ(copy_valid(source, from, destination, to).has_value(), overlap) << round;
  }
}

TEST(Bounds, OverflowDoesNotWrapIntoRange) {
  const BufferFacts buffer{.size = 64};
  EXPECT_TRUE(range_in_bounds("buffer", buffer, SIZE_MAX, 2));
  EXPECT_TRUE(range_in_bounds("buffer", buffer, 2, SIZE_MAX));
  EXPECT_FALSE(range_in_bounds("buffer", buffer, 64, 0));
  EXPECT_TRUE(rectangle_valid("src", {{0, size_t{1} << 60, 0}, {1, 1, 1}, 16}, &buffer));
  EXPECT_TRUE(rectangle_valid("host", {{0, 0, 0}, {size_t{1} << 32, size_t{1} << 32, 2}}, nullptr));
  EXPECT_FALSE(rectangle_valid("src", {{12, 3, 0}, {4, 1, 1}, 16}, &buffer));
}

}  // namespace
}  // namespace claro::rules
