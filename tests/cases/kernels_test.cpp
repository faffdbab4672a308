// Valid programs of kinds that have broken shipped drivers.

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Kernels : testing::Test, Session {};

TEST_F(Kernels, WorkItemsLeaveALoopWithBarriersAtDifferentTimes) {
  constexpr cl_uint kGroup = 64, kItems = 4 * kGroup, kRounds = 3, kIdleGroup = 2;
  const auto out = buffer<cl_uint>(kItems);
  run(kernel(R"(
    kernel void blend(global uint* out, int rounds, int idle_group) {
      local uint tile[64];
      int l = get_local_id(0), g = get_global_id(0);
      if (get_group_id(0) == idle_group) return;
      uint acc = g;
      for (int i = 0; i < rounds + l % 5; i++) {
        if (i < rounds) {
          tile[l] = acc;
          barrier(CLK_LOCAL_MEM_FENCE);
          acc = acc * 3 + tile[(l + i + 1) % 64];
          barrier(CLK_LOCAL_MEM_FENCE);
        } else {
          acc = acc * 5 + 1;
          if (acc & 8) break;
        }
      }
      if (l & 1) { out[g] = acc; return; }
      out[g] = ~acc;
    })",
             "blend"),
      {{kItems}, {kGroup}}, out, kRounds, kIdleGroup);

  std::vector<cl_uint> wanted(kItems);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (cl_uint round = 0; round < kRounds; ++round) {
    const std::vector<cl_uint> old = wanted;
    for (cl_uint id = 0; id < kItems; ++id)
      wanted[id] = old[id] * 3 + old[id / kGroup * kGroup + (id + round + 1) % kGroup];
  }
  for (cl_uint id = 0; id < kItems; ++id) {
    cl_uint& value = wanted[id];
    for (cl_uint extra = 0; extra < id % kGroup % 5; ++extra) {
      value = value * 5 + 1;
      if (value & 8) break;
    }
    if (id % 2 == 0) value = ~value;
    if (id / kGroup == kIdleGroup) value = 0;
  }
  EXPECT_EQ(read(out), wanted);
}

TEST_F(Kernels, LargePrivateArraysCrossABarrierAtTheReportedGroupSize) {
  for (const cl_uint words : {1024, 64 * 1024}) {
    const Kernel walk = kernel(R"(
      kernel void walk(global uint* out, uint step) {
        uint table[WORDS], g = get_global_id(0);
        for (uint i = 0; i < WORDS; i++) table[i * step % WORDS] = g * 31 + i * i;
        barrier(CLK_GLOBAL_MEM_FENCE);
        out[g] = table[g % WORDS * step % WORDS];
      })",
                               "walk", "-DWORDS=" + std::to_string(words));
    const auto group = info<size_t>(clGetKernelWorkGroupInfo, walk.get(), device(), CL_KERNEL_WORK_GROUP_SIZE);
    const auto out = buffer<cl_uint>(2 * group);
    run(walk, {{out.count}, {group}}, out, 7);
    const std::vector<cl_uint> got = read(out);
    for (cl_uint id = 0; id < got.size(); ++id) ASSERT_EQ(got[id], id * 31 + id % words * (id % words)) << words;
  }
}

TEST_F(Kernels, APrivateArrayTooLargeForEveryLaneStillBuilds) {
  const Kernel pick = kernel(R"(
    kernel void pick(global uint* out, uint at) {
      uint table[1 << 27];
      table[at] = 5;
      table[at + 1] = 6;
      *out = table[at + *out];
    })",
                             "pick");
  const auto out = buffer(std::vector<cl_uint>{1});
  if (is_gpu()) {
    set_arguments(pick, out, cl_uint{1000});
    EXPECT_EQ(enqueue(pick, {{1}}), CL_OUT_OF_RESOURCES);
    EXPECT_NE(take_messages().find("bytes of private memory"), std::string::npos);
    return;
  }
  run(pick, {{1}}, out, cl_uint{1000});
  EXPECT_EQ(read(out)[0], 6);
}

TEST_F(Kernels, CallsThatWouldInlineToMillionsOfInstructionsStayCalls) {
  constexpr cl_uint kItems = 16, kSteps = 1 << 20;
  const auto out = buffer<cl_uint>(kItems);
  run(kernel(R"(
    #define FOUR(call) call; call; call; call
    #define LEVEL(name, below) void name(uint* x) { FOUR(FOUR(below(x))); }
    void a(uint* x) { *x = (*x ^ *x >> 7) * 5 + 1; }
    LEVEL(b, a) LEVEL(c, b) LEVEL(d, c) LEVEL(e, d) LEVEL(f, e)
    kernel void stir(global uint* out) {
      uint x = get_global_id(0);
      f(&x);
      out[get_global_id(0)] = x;
    })",
             "stir"),
      {{kItems}}, out);

  std::vector<cl_uint> wanted(kItems);
  std::iota(wanted.begin(), wanted.end(), 0);
  for (cl_uint& x : wanted)
    for (cl_uint step = 0; step < kSteps; ++step) x = (x ^ x >> 7) * 5 + 1;
  EXPECT_EQ(read(out), wanted);
}

TEST_F(Kernels, HostMemoryNeedNotBeAlignedForWideVectors) {
  const Kernel twice = kernel("kernel void twice(global float8* v) { v[get_global_id(0)] *= 2; }", "twice");
  alignas(32) std::array<float, 9> storage{0, 1, 2, 3, 4, 5, 6, 7, 8};
  const Owned<cl_mem> floats(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR, 32, &storage[1], nullptr));
  run(twice, {{1}}, floats);
  check(clEnqueueReadBuffer(queue(), floats, CL_TRUE, 0, 32, &storage[1], 0, nullptr, nullptr));
  EXPECT_EQ(storage, (std::array<float, 9>{0, 2, 4, 6, 8, 10, 12, 14, 16}));
}

TEST_F(Kernels, WorkItemsThatReturnBeforeABarrierAreLeftOut) {
  const Kernel rotate = kernel(R"(
    kernel void shift(global int* out, int n) {
      local int tile[64];
      int i = get_local_id(0);
      if (i >= n) return;
      tile[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[i] = 1 + tile[(i + 1) % n];
    })",
                               "shift");
  const auto out = buffer<cl_int>(64);
  run(rotate, {{64}, {64}}, out, 37);
  std::vector<cl_int> wanted(64);
  for (int i = 0; i < 37; ++i) wanted[i] = 1 + (i + 1) % 37;
  EXPECT_EQ(read(out), wanted);
}

TEST_F(Kernels, PrimeGlobalSizesLaunchWithoutALocalSize) {
  constexpr std::string_view kSource = R"(
    kernel void visit(global uint* count, global uint* group) {
      size_t at = 0;
      for (int d = 2; d >= 0; d--) at = at * get_global_size(d) + get_global_id(d) - get_global_offset(d);
      atomic_add(&count[at], (uint)(1 + get_global_id(0) + 3 * get_global_id(1) + 5 * get_global_id(2)));
      if (at == 0) *group = GROUP;
    })";
  for (const char* options : {"-DGROUP=get_local_size(0)*get_local_size(1)*get_local_size(2)", "-DGROUP=1"}) {
    const Kernel visit = kernel(kSource, "visit", options);
    const auto limit = info<size_t>(clGetKernelWorkGroupInfo, visit.get(), device(), CL_KERNEL_WORK_GROUP_SIZE);
    for (Range range : {Range{{100003}, {}, {13}}, Range{{211, 307}, {}, {0, 5}}, Range{{7, 1, 4099}, {}, {1, 2, 3}}}) {
      const size_t items = std::accumulate(range.global.begin(), range.global.end(), size_t{1}, std::multiplies{});
      const auto count = buffer<cl_uint>(items + 64), group = buffer<cl_uint>(1);
      run(visit, range, count, group);
      EXPECT_LT(read(group)[0] - 1, limit);

      range.global.resize(3, 1);
      range.offset.resize(3, 0);
      std::vector<cl_uint> wanted(count.count);
      const size_t width = range.global[0], height = range.global[1];
      for (size_t at = 0; at < items; ++at)
        wanted[at] = 1 + at % width + range.offset[0] + 3 * (at / width % height + range.offset[1]) +
                     5 * (at / width / height + range.offset[2]);
      EXPECT_TRUE(read(count) == wanted) << options << " " << items;
    }
  }
}

TEST_F(Kernels, PrintfOfVectorsIsOutWhenTheLaunchHasFinished) {
  const Kernel show = kernel(R"(
    kernel void show(int n) {
      printf("%v2hhd|%v3hu|%d\n", (char2)(-n, n), (ushort3)(n, 2 * n, 65535), n);
      printf("%.2v4hlf|%s|%6.1f\n", (float4)(0.25f, -1.5f, n, 100), "text", n + 0.5f);
      printf("%v2lx|%ld\n", (ulong2)(0, 1) + ((ulong)n << 40), -((long)n << 33));
      printf("%v16hld|%c|100%%\n", (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15) * n, 'z');
    })",
                             "show");
  testing::internal::CaptureStdout();
  EXPECT_NO_THROW(run(show, {{1}}, 3));
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-3,3|3,6,65535|3\n"
            "0.25,-1.50,3.00,100.00|text|   3.5\n"
            "30000000000,30000000001|-25769803776\n"
            "0,3,6,9,12,15,18,21,24,27,30,33,36,39,42,45|z|100%\n");
}

TEST_F(Kernels, PrintfLosesNothingUpToItsLimitAndSpeaksAboveIt) {
  const Kernel show = kernel(R"(
    kernel void show(int n) {
      for (int i = 0; i < n; i++) printf("%c", 'a' + i % 26);
      for (int i = n; i < 1024; i += 8) printf("%07d\n", i);
    })",
                             "show");
  const size_t limit = info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_PRINTF_BUFFER_SIZE);
  const auto print_kib = [&](size_t kib, int one_by_one) {
    testing::internal::CaptureStdout();
    testing::internal::CaptureStderr();
    EXPECT_NO_THROW(run(show, {{kib}}, one_by_one));
    return std::pair(testing::internal::GetCapturedStdout().size(), testing::internal::GetCapturedStderr());
  };
  EXPECT_EQ(print_kib(limit / 1024, 128), std::pair(limit, std::string()));
  EXPECT_NE(print_kib(limit / 1024 + 1, 0).second.find("kernel 'show' printed"), std::string::npos);
}

TEST_F(Kernels, StructsArriveIntactAndEachWorkItemHasItsOwnCopy) {
  struct Padded {
    cl_int count;
    cl_char tag;
  };
  struct Wide {
    cl_char tag;
    cl_float4 v;
    cl_short s;
  };
  std::array<cl_long, 20> big{};
  std::iota(big.begin(), big.end(), cl_long{1} << 40);
  const auto out = buffer<std::array<cl_long, 5>>(32);
  run(kernel(R"(
    typedef struct { int count; char tag; } Padded;
    typedef struct { char tag; float4 v; short s; } Wide;
    typedef struct { long w[20]; } Big;
    kernel void unpack(char c, Padded d, ushort u, Wide w, float3 f, Big b, global long* out) {
      int g = get_global_id(0);
      global long* o = out + g * 5;
      b.w[g % 20] += g;
      d.count += g;
      o[0] = c * 100000L + u;
      o[1] = d.count * 1000L + d.tag;
      o[2] = w.tag + (long)(w.v.x * 10 + w.v.w * 100) + w.s * 1000L;
      o[3] = (long)(f.x + f.y * 10 + f.z * 100);
      o[4] = b.w[g % 20] + b.w[(g + 19) % 20];
    })",
             "unpack"),
      {{32}, {16}}, cl_char{-5}, Padded{77, -9}, cl_ushort{65000}, Wide{1, {{2, 0, 0, 3}}, -4}, cl_float3{{5, 6, 7}},
      big, out);
  const auto got = read(out);
  for (cl_long id = 0; id < 32; ++id)
    EXPECT_EQ(got[id], (std::array<cl_long, 5>{-435000, (77 + id) * 1000 - 9, -3679, 765,
                                               big[id % 20] + id + big[(id + 19) % 20]}));
}

TEST_F(Kernels, ACallbackMayOpenTheNextGateAndReleaseItsOwnEvent) {
  constexpr cl_uint kLinks = 100;
  static std::atomic<cl_uint> clean_calls;
  clean_calls = 0;
  const auto open_next = [](cl_event self, cl_int status, void* gate) {
    auto* next = static_cast<cl_event>(gate);
    if (next) EXPECT_EQ(clSetUserEventStatus(next, CL_COMPLETE) | clReleaseEvent(next), CL_SUCCESS);
    EXPECT_EQ(status | clReleaseEvent(self), CL_SUCCESS);
    ++clean_calls;
  };

  const Kernel fold = kernel("kernel void fold(global uint* v, uint i) { *v = *v * 3 + i; }", "fold");
  const auto value = buffer<cl_uint>(1);
  const size_t one = 1;
  cl_uint wanted = 0;
  cl_event start = clCreateUserEvent(context(), nullptr), previous = start;
  for (cl_uint link = 0; link < kLinks; ++link) {
    cl_event gate = clCreateUserEvent(context(), nullptr);
    check(clSetEventCallback(previous, CL_COMPLETE, open_next, gate));
    set_arguments(fold, value, link);
    check(clEnqueueNDRangeKernel(queue(), fold, 1, nullptr, &one, nullptr, 1, &gate, &previous));
    wanted = wanted * 3 + link;
  }
  check(clSetEventCallback(previous, CL_COMPLETE, open_next, nullptr));
  check(clSetUserEventStatus(start, CL_COMPLETE));
  EXPECT_EQ(read(value)[0], wanted);
  while (clean_calls <= kLinks) std::this_thread::yield();
}

}  // namespace
}  // namespace claro::test
