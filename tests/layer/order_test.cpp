#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "layer/order/parameter_uses.h"
#include "layer/order/region.h"
#include "layer/order/timeline.h"

namespace claro::layer {
namespace {

TEST(Region, BoxesOverlapExactlyIfTheyShareAByte) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
  const auto make = [&](std::set<uint64_t>& bytes) {
    const Size3 origin{random() % 9, random() % 3, random() % 2},
        size{1 + random() % 4, 1 + random() % 3, 1 + random() % 3};
    const uint64_t row = size[0] + random() % 5, slice = row * (size[1] + random() % 3);
    for (uint64_t z = 0; z < size[2]; ++z)
      for (uint64_t y = 0; y < size[1]; ++y)
        for (uint64_t x = 0; x < size[0]; ++x)
          bytes.insert(origin[0] + x + (origin[1] + y) * row + (origin[2] + z) * slice);
    return Region::box(0, origin, size, row, slice);
  };
  for (int round = 0; round < 20'000; ++round) {
    std::set<uint64_t> first, second;
    const Region one = make(first), other = make(second);
    ASSERT_EQ(one.overlaps(other), std::ranges::any_of(first, [&](uint64_t byte) { return second.contains(byte); }));
    ASSERT_TRUE(!one.covers(other) || std::ranges::includes(first, second));
    ASSERT_EQ(one.end(), *first.rbegin() + 1);
  }
}

TEST(Timeline, AgreesWithReachabilityInRandomGraphs) {
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the same cases on every run
  Timeline timeline;
  std::vector<VectorClock> clocks;
  std::vector<Stamp> stamps;
  std::vector<std::set<size_t>> ancestors;
  std::set<size_t> awaited;
  for (size_t command = 0; command < 300; ++command) {
    VectorClock clock;
    std::set<size_t> before = awaited;
    for (size_t edges = command == 0 ? 0 : random() % 3; edges > 0; --edges) {
      const size_t earlier = command - 1 - random() % std::min<size_t>(command, 20);
      timeline.merge(clock, clocks[earlier]);
      before.insert(ancestors[earlier].begin(), ancestors[earlier].end());
    }
    stamps.push_back(timeline.append(clock).stamp);
    for (size_t earlier = 0; earlier < command; ++earlier)
      ASSERT_EQ(timeline.precedes(stamps[earlier], clock), before.contains(earlier)) << earlier << ' ' << command;
    before.insert(command);
    clocks.push_back(clock);
    ancestors.push_back(before);
    if (random() % 10 != 0) continue;
    timeline.learn_ended(clock);
    awaited = before;
  }
}

std::string uses_in(const std::string& body, const std::string& before = "") {
  const ParameterUse use =
      read_parameter_uses(before + "\nkernel void k(global float* p, int n) {" + body + "}", "k").at(0);
  return std::string(use.reads ? "r" : "") + (use.writes ? "w" : "") + (use.is_atomic ? "a" : "") +
         (use.escapes ? "?" : "");
}

TEST(ParameterUses, TellReadsFromWrites) {
  for (const char* body :
       {"x = p[i];", "if (p[i] == 1) x = 2;", "x = n * p[i] - -1;", "x = n & p[0];", "q[p[i]] = 1;", "x = *p;",
        "x = vload4(i, p + 1);", "p += n; x = p[0] <= 1; /* p[0] = 1; */", "global float* row = p + n; x = row[1];"})
    EXPECT_EQ(uses_in(body), "r") << body;
  for (const char* body : {"p[i] = 1;", "p[q[i]] += 1;", "++p[i];", "p[i]--;", "p[i].x = 1;", "*p = 1;", "*p++ = 1;",
                           "p->x <<= 1;", "vstore4(v, f(i, 1), &p[2]);", "global int* q = (global int*)p; q[0] = 1;"})
    EXPECT_EQ(uses_in(body), "w") << body;
  EXPECT_EQ(uses_in("atomic_inc(&p[i]);"), "a");
  EXPECT_EQ(uses_in("s.p = 1; if (p) return;"), "");
}

TEST(ParameterUses, FollowFunctionsAndGiveUpOnTheRest) {
  EXPECT_EQ(uses_in("f(g(1, 2), p + n);", "void f(int i, global float* to) { to[i] = 0; }"), "w");
  EXPECT_EQ(uses_in("unknown(p);"), "?");
  EXPECT_EQ(uses_in("*(p + 1) = 0;"), "?");
  EXPECT_EQ(uses_in("AT(1) = 0;", "#define AT(i) p[i]"), "?");
  EXPECT_EQ(uses_in("f(p);", "void f(global float* q) { f(q); }"), "?");
  for (const char* source : {"", "kernel void k(", "kernel void k(global int* p) {} kernel void k(global int* p) {}"})
    EXPECT_TRUE(read_parameter_uses(source, "k").empty()) << source;
}

TEST(ParameterUses, TakeNoTypedefForAVector) {
  const auto uses = read_parameter_uses(
      "typedef int int32; typedef double float64; kernel void k(global int32* a, global float64* b, global uint64* c, "
      "global uint8* d) {}",
      "k");
  std::vector<uint32_t> bytes(uses.size());
  std::ranges::transform(uses, bytes.begin(), &ParameterUse::element_bytes);
  EXPECT_EQ(bytes, (std::vector<uint32_t>{4, 8, 0, 32}));
}

TEST(ParameterUses, KnowAnIndexThatIsTheGlobalId) {
  using enum ParameterUse::Index;
  const auto index = [](const std::string& rest) {
    const auto uses = read_parameter_uses(
        "typedef double2 T; kernel void k(global T* p) { int i = get_global_id(0); " + rest + "}", "k");
    EXPECT_EQ(uses.at(0).element_bytes, 16U);
    return uses.at(0).index;
  };
  EXPECT_EQ(index("if (i < n) p[i] = 0;"), every_global_id);
  EXPECT_EQ(index("if (i >= n) return; p[i] = 0;"), every_global_id);
  EXPECT_EQ(index("if (i > 0) p[i] = 0;"), global_id);
  EXPECT_EQ(index("if (i % 2 == n) p[i] = 0;"), some_global_ids);
  EXPECT_EQ(index("i += n; p[i] = 0;"), any);
  EXPECT_EQ(index("p[i] = p[i + 1];"), any);
  EXPECT_EQ(index("p[i].x = 0;"), part_of_elements);
}

}  // namespace
}  // namespace claro::layer
