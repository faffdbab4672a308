// Code that counts on the 32 work-items of a warp to move in step, or on a GPU's way with barriers, on the CPU.

#include <gmock/gmock.h>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

constexpr size_t kGroups = 3, kItems = 64;
const Range kRow{{kGroups * kItems}, {kItems}}, kSquare{{kGroups * 8, 8}, {8, 8}};

/// `body` sets `is_right`. It has `t`, which is zeros: 128 words for the group, in the memory that `space` names.
void expect_right(Session& session, const std::string& space, const std::string& body, const Range& range = kRow) {
  const auto out = session.buffer<cl_int>(kGroups * kItems);
  const std::string memory = space.ends_with("local") ? "tile" : "words + 128 * get_group_id(0)";
  session.run(
      session.kernel("kernel void k(global int* out, global int* words) { local int tile[128];"
                     "int l = get_local_linear_id(), lane = l % 32, warp = l / 32; bool is_right = true;"
                     "tile[l] = tile[64 + l] = 0; barrier(CLK_LOCAL_MEM_FENCE);" +
                         space + " int* t = " + memory + ";" + body + "out[64 * get_group_id(0) + l] = is_right; }",
                     "k", "-cl-std=CL3.0"),
      range, out, session.buffer<cl_int>(128 * kGroups));
  EXPECT_THAT(session.read(out), testing::Each(1)) << space << " in rows of " << range.local[0] << ": " << body;
}

constexpr const char* kWithoutBarriers[] = {
    // A reduction's last steps, and a scan.
    "t[l] = lane; for (int d = 16; d; d >>= 1) if (lane < d) t[l] += t[l + d]; is_right = t[32 * warp] == 496;",
    "int at = 48 * warp + 16 + lane; t[at] = 1; t[at] += t[at - 1]; t[at] += t[at - 2]; t[at] += t[at - 4];"
    "t[at] += t[at - 8]; t[at] += t[at - 16]; is_right = t[at] == lane + 1;",
    // A broadcast, and a read that precedes the leader's write.
    "if (lane == 31) t[warp] = 7; is_right = t[warp] == 7;",
    "int old = t[warp]; if (lane == 0) t[warp] = 7; is_right = old == 0;",
    // Conditions that exclude each other still come in their order.
    "if (lane >= 16) t[l] = lane; if (lane < 16) is_right = t[l + 16] == lane + 16;"
    "if (lane < 16) t[l] = 5; if (lane >= 16) is_right = t[l - 16] == 5;",
    // Each work-item visits every slot of its warp in turn.
    "for (int j = 0; j < 32; ++j) t[32 * warp + (lane + j) % 32] += 1; is_right = t[l] == 32;",
    // Work-items leave a search, or a compare-and-swap loop, together.
    "t[l] = lane; int low = 0; while (t[32 * warp + low] < lane) ++low; t[l] = -low; is_right = t[l ^ 31] == lane - "
    "31;",
    "int seen = 0, old; do old = seen; while ((seen = atomic_cmpxchg(t + 64, old, old + 1)) != old);"
    "t[l] = lane; is_right = t[l ^ 31] == 31 - lane;",
    // The last writer wins a histogram's bin, and the others try again.
    "int count, bin = 4 * warp + lane % 4; do { count = (t[bin] & 255) + 1 | lane << 8; t[bin] = count; }"
    "while (t[bin] != count); is_right = (t[bin] & 255) == 8;",
    // So they do a long search, a loop that appends to a list, and one that probes a hash table.
    "int n = 0; while (n < 40 * lane && t[64 + n % 64] == 0) ++n; t[l] = n; is_right = t[l ^ 1] == 40 * (lane ^ 1);",
    "int n = 0; for (int j = l; j < 150; j += get_local_size(0) * get_local_size(1)) {"
    "  if (atomic_inc(t + 64) < 40) t[65] = 1; ++n; } t[l] = n; is_right = t[l ^ 31] == ((l ^ 31) < 22 ? 3 : 2);",
    "int at = lane % 3; while (atomic_cmpxchg(t + 32 * warp + at, 0, 1)) ++at; is_right = t[32 * warp + 31] == 1;",
    // A lock does not hang.
    "while (atomic_cmpxchg(t + 64, 0, 1)); ++t[0]; atomic_xchg(t + 64, 0); barrier(CLK_LOCAL_MEM_FENCE);"
    "is_right = t[0] == 64;",
    "t[l] = work_group_scan_exclusive_add(1); is_right = t[l ^ 31] == (l ^ 31);",
};

TEST_IN_NEW_PROCESS(VolatileLocalMemoryPutsAWarpInStep) {
  for (const auto& [target, range] : {std::pair{"x86-64", kRow}, {"x86-64-v4", kSquare}}) {
    const ScopedVariable highest("CLARO_CPU_TARGET", target);
    expect_clean_exit(fork_to([&] {
      Session session(CL_DEVICE_TYPE_CPU);
      for (const char* body : kWithoutBarriers) expect_right(session, "volatile local", body, range);
    }));
  }
}

TEST(Warps, CodeForSubGroupsKeepsTheirSize) {
  Session session(CL_DEVICE_TYPE_CPU);
  expect_right(session, "volatile local",
               "t[l] = sub_group_scan_exclusive_add(1); is_right = t[l ^ 15] == 15 - l % 16;");
}

TEST(Warps, AFenceInPlaceOfABarrierPutsAWarpInStep) {
  Session session(CL_DEVICE_TYPE_CPU);
  expect_right(session, "local", "t[l] = lane; mem_fence(CLK_LOCAL_MEM_FENCE); is_right = t[l ^ 31] == 31 - lane;");
}

TEST_IN_NEW_PROCESS(AsAGpuEveryKernelIsInStep) {
  const ScopedVariable as("CLARO_AS", "gpu");
  Session session(CL_DEVICE_TYPE_GPU);
  expect_right(session, "local", "t[l] = sub_group_scan_exclusive_add(1); is_right = t[l ^ 31] == 31 - lane;");
  for (const char* body : kWithoutBarriers) {
    expect_right(session, "local", body, kSquare);
    expect_right(session, "global", body);
  }
  // This one never asks about its group.
  const auto words = session.buffer(std::vector<cl_int>{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18});
  session.run(session.kernel("kernel void k(global int* a) { int i = get_global_id(0); a[i + 1] = a[i]; }", "k"),
              {{17}}, words);
  EXPECT_THAT(session.read(words), testing::ElementsAre(1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17));
}

TEST_IN_NEW_PROCESS(AsAGpuTheCpuHasClarosVendorAndWarps) {
  const ScopedVariable as("CLARO_AS", "gpu");
  const Session session(CL_DEVICE_TYPE_GPU);
  cl_uint count = 0;
  EXPECT_EQ(clGetDeviceIDs(session.platform(), CL_DEVICE_TYPE_CPU, 0, nullptr, &count), CL_DEVICE_NOT_FOUND);
  check(clGetDeviceIDs(session.platform(), CL_DEVICE_TYPE_ALL, 0, nullptr, &count));
  EXPECT_EQ(count, 1);
  EXPECT_TRUE(session.is_gpu());
  EXPECT_EQ(info_text(clGetDeviceInfo, session.device(), CL_DEVICE_VENDOR), "The Claro project");
  const Kernel kernel = session.kernel("kernel void k() {}", "k");
  EXPECT_EQ(info<size_t>(clGetKernelWorkGroupInfo, kernel.get(), session.device(),
                         CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE),
            32);
}

TEST(Warps, WorkItemsMaySkipABarrier) {
  Session session(CL_DEVICE_TYPE_CPU);
  for (const std::string body : {
           // Those that pass it by wait at the next.
           "t[l] = 1; SYNC; for (int d = 32; d; d >>= 1) if (l < d) { t[l] += t[l + d]; SYNC; } SYNC;"
           "is_right = t[0] == 64;",
           "for (int round = 1; round < 4 + t[100]; ++round) { int kept = t[64]; SYNC;"
           "  if (l % 3 == 0) { t[l] = round; SYNC; t[64] = t[63 - l]; SYNC; is_right &= kept == round - 1; } SYNC; }",
           "int sum = 0; for (int i = l; i < 100; i += 64) { t[i] = i; SYNC; sum += t[i ^ 1]; SYNC; } SYNC;"
           "is_right = sum == (l ^ 1) + (l < 36 ? l + 64 ^ 1 : 0) && t[99] == 99;",
           "int n = 0; do { ++n; SYNC; } while (n < (l < 36 ? 2 : 1)); t[l] = n; SYNC;"
           "is_right = t[63 - l] == (l > 27 ? 2 : 1);",
           // Work-items that come to a loop at different times each have their own counter.
           "int sum = 0, n = l % 4 + t[100]; if (l & 4) for (int j = 1; j <= n; ++j) SYNC;"
           "for (int j = 1; j <= n; ++j) { sum += j; SYNC; } if (l & 8) SYNC; is_right = sum == n * (n + 1) / 2;",
           // Barriers on the two sides of a branch meet.
           "if (warp == 0) { t[l] = 1; SYNC; t[64 + l] = t[32 + l]; SYNC; is_right = t[96 + l] == 1; }"
           "else { t[l] = 2; SYNC; t[64 + l] = t[lane]; SYNC; is_right = t[64 + lane] == 2; }",
           "if (warp == 0) { SYNC; t[l] = t[32 + l]; SYNC; out[get_global_id(0)] = 1; return; }"
           "t[l] = 3; SYNC; SYNC; is_right = t[lane] == 3;",
           "if (warp == 1) { t[l] = 3; SYNC; SYNC; out[get_global_id(0)] = t[lane] == 3; return; }"
           "SYNC; t[l] = t[32 + l]; SYNC;",
       })
    expect_right(session, "local", "\n#define SYNC barrier(CLK_LOCAL_MEM_FENCE)\n" + body);
}

}  // namespace
}  // namespace claro::test
