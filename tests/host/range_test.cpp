#include "claro/range.hpp"

#include <gtest/gtest.h>

#include <random>

#include "claro/selector.hpp"

namespace claro {
namespace {

LaunchLimits gpu() { return {"k", 1024, 1024, {1024, 1024, 64}, {}, 32, 48 << 10, 0}; }

/// The specification's conditions on a launch, written out afresh.
bool is_valid(const Range& range, const RangeRequest& request, const LaunchLimits& limits) {
  const size_t items = range.group_size();
  cl_ulong local_bytes = limits.fixed_local_bytes;
  for (const LocalArgument& argument : request.local_arguments) local_bytes += argument.bytes_per_item * items;
  bool valid = range.dimensions == request.global.size() && items >= 1 && items <= limits.device_group_size &&
               items <= limits.kernel_group_size && items <= request.max_group_size &&
               local_bytes <= limits.device_local_bytes &&
               (limits.required_size[0] == 0 || range.local == limits.required_size);
  for (size_t d = 0; valid && d < 3; ++d) {
    const bool used = d < range.dimensions;
    const size_t wanted = used ? request.global[d] : 1, slack = used && request.may_round_up ? range.local[d] - 1 : 0;
    valid = range.local[d] <= limits.item_sizes[d] && range.global[d] % range.local[d] == 0 &&
            range.global[d] >= wanted && range.global[d] <= wanted + slack;
  }
  return valid;
}

/// If any range is valid, this one is.
Range most_modest(const RangeRequest& request, const LaunchLimits& limits) {
  Range range{static_cast<cl_uint>(request.global.size())};
  if (limits.required_size[0] != 0) range.local = limits.required_size;
  for (size_t d = 0; d < range.dimensions; ++d)
    range.global[d] = (request.global[d] + range.local[d] - 1) / range.local[d] * range.local[d];
  return range;
}

TEST(PlanRange, EveryPlanIsValidAndEveryRefusalNecessary) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): a failure must be repeatable
  const auto below = [&](size_t end) { return random() % end; };
  const auto size = [&](size_t bits) { return below(2) ? size_t{1} << below(bits) : 1 + below(size_t{1} << bits); };
  int planned = 0, refused = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    LaunchLimits limits{"k", size(12), size(12), {size(11), size(11), size(7)},
                        {},  size(7),  size(17), below(2) * size(12)};
    if (below(4) == 0) limits.required_size = {size(6), size(2), size(1)};
    RangeRequest request{std::vector<size_t>(1 + below(3)), below(2) == 0};
    for (size_t& side : request.global) side = size(14);
    for (cl_uint index = below(3); index > 0; --index) request.local_arguments.push_back({index, size(8)});
    if (below(4) == 0) request.max_group_size = size(9);
    try {
      ASSERT_TRUE(is_valid(plan_range(request, limits), request, limits)) << "trial " << trial;
      ++planned;
    } catch (const Error& error) {
      ASSERT_FALSE(is_valid(most_modest(request, limits), request, limits))
          << "trial " << trial << ": " << error.what();
      ++refused;
    }
  }
  EXPECT_GT(planned, 10000);
  EXPECT_GT(refused, 1000);
}

TEST(PlanRange, ChoosesGroupsThatRunWell) {
  EXPECT_EQ(plan_range({{1 << 20}}, gpu()).local, (Size3{256, 1, 1}));
  EXPECT_EQ(plan_range({{1920, 1080}}, gpu()).local, (Size3{32, 8, 1}));
  EXPECT_EQ(plan_range({{2 * 509}}, gpu()).local, (Size3{1018, 1, 1}));
  EXPECT_EQ(plan_range({{100003}}, gpu()).local, (Size3{1, 1, 1}));
  EXPECT_EQ(plan_range({{100003}, true}, gpu()).global, (Size3{100096, 1, 1}));
  EXPECT_EQ(plan_range({{4096}, false, {{0, 512}}}, gpu()).local, (Size3{64, 1, 1}));
}

TEST(PlanRange, NamesTheLimitThatCannotBeKept) {
  LaunchLimits limits = gpu();
  limits.required_size = {32, 32, 1};
  limits.kernel_group_size = 256;
  try {
    plan_range({{64, 64}}, limits);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_STREQ(error.what(),
                 "CL_INVALID_WORK_GROUP_SIZE: kernel 'k' requires groups of {32, 32, 1}, but CL_KERNEL_WORK_GROUP_SIZE "
                 "allows 256 work-items\n  fix: lower its reqd_work_group_size");
  }
  for (const std::vector<size_t>& global : {std::vector<size_t>{}, {0}, {1, 1, 1, 1}, {SIZE_MAX}})
    EXPECT_THROW(plan_range({global}, gpu()), Error);
}

TEST(Selector, MatchesAndRanks) {
  const std::vector<DeviceFacts> all{
      {nullptr, nullptr, 0, 0, "Portable", "big cpu", "AMD", CL_DEVICE_TYPE_CPU, 128},
      {nullptr, nullptr, 1, 0, "Intel", "integrated", "Intel", CL_DEVICE_TYPE_GPU, 96, 1400, 1, CL_TRUE, CL_TRUE},
      {nullptr, nullptr, 2, 0, "Claro", "card", "NVIDIA", CL_DEVICE_TYPE_GPU, 20, 1400},
      {nullptr, nullptr, 2, 1, "Claro", "small cpu", "AMD", CL_DEVICE_TYPE_CPU, 4}};
  const auto positions = [&](std::string_view selector) {
    std::string text;
    for (const DeviceFacts& facts : select_devices(selector, all)) text += facts.position() + ' ';
    return text;
  };
  EXPECT_EQ(positions("best"), "2:0 1:0 0:0 2:1 ");
  EXPECT_EQ(positions("CPU"), "0:0 2:1 ");
  EXPECT_EQ(positions("claro"), "2:0 2:1 ");
  EXPECT_EQ(positions("2:1"), "2:1 ");
  EXPECT_EQ(positions("nvid"), "2:0 ");
  for (const char* none : {"", "3:0", "accelerator", "radeon"}) EXPECT_EQ(positions(none), "");
}

}  // namespace
}  // namespace claro
