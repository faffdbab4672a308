// Blocks, and kernels that launch kernels.

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <numeric>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

constexpr cl_int kFailure = -101, kInvalidRange = -160, kQueueFull = -161;

constexpr std::string_view kPrelude = R"(
  #define QUEUE get_default_queue()
  #define NOW CLK_ENQUEUE_FLAGS_NO_WAIT
  #define ONE ndrange_1D(1)
)";

struct Enqueue : testing::TestWithParam<std::string>, Session {
  [[nodiscard]] Kernel parent(std::string_view source, const std::string& options = {}) const {
    return kernel(std::string(kPrelude).append(source), "parent", GetParam() + options);
  }
  Owned<cl_command_queue> children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
};
INSTANTIATE_TEST_SUITE_P(Versions, Enqueue, testing::Values("-cl-std=CL2.0", "-cl-std=CL3.0"));

using Ints = std::vector<cl_int>;

TEST_P(Enqueue, BlocksCanBeCalledDirectlyAndAreNoKernelsOfTheProgram) {
  const Program program = build(R"(
    int (^const twice)(int) = ^(int x) { return 2 * x; };
    kernel void parent(global int* out) {
      int i = get_global_id(0);
      int (^plus_id)(int) = ^(int x) { return x + i; };
      void (^again)(void) = ^{ out[i] += 1; };
      out[i] = twice(plus_id(10));
      again();
      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1), again);
    })",
                                GetParam());
  EXPECT_EQ(info_text(clGetProgramInfo, program.get(), CL_PROGRAM_KERNEL_NAMES), "parent");
  const auto out = buffer<cl_int>(3);
  run(kernel(program, "parent"), {{3}}, out);
  EXPECT_EQ(read(out), (Ints{22, 24, 26}));
}

TEST_P(Enqueue, EachWorkItemsChildHasItsOwnCapturesAndSize) {
  constexpr int kRows = 70, kWidth = 300;
  const auto out = buffer<cl_int>(size_t{kRows} * kWidth);
  run(parent(R"(
    typedef struct { char tag; long big; } Pair;
    kernel void parent(global int* out) {
      int row = get_global_id(0);
      global int* end = out + row * 300 + 299;
      Pair pair = {row, 1000};
      int16 wide = row;
      char last = 1;
      enqueue_kernel(QUEUE, NOW, ndrange_1D(row * 4), ^{
        int i = get_global_id(0);
        end[-i] = pair.tag * pair.big + wide.sf + last + i;
      });
    })"),
      {{kRows}}, out);
  Ints expected(out.count);
  for (int row = 0; row < kRows; ++row)
    for (int i = 0; i < row * 4; ++i) expected[row * kWidth + kWidth - 1 - i] = row * 1001 + 1 + i;
  EXPECT_EQ(read(out), expected);
}

TEST_P(Enqueue, AChildHasLocalMemoryOffsetsAndUnevenGroups) {
  const auto out = buffer<cl_int>(4);
  run(parent(R"(
    kernel void parent(global int* out) {
      size_t offset[] = {100, 0}, size[] = {10, 4}, group[] = {8, 2};
      enqueue_kernel(QUEUE, NOW, ndrange_2D(offset, size, group), ^(local void* a, local void* b) {
        local int *xs = a, *ones = b;
        xs[get_local_linear_id()] = get_global_id(0);
        ones[get_local_linear_id()] = 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        int sum = 0;
        for (int i = 0; i < get_local_size(0) * get_local_size(1); ++i) sum += xs[i] * ones[i];
        out[get_group_id(1) * 2 + get_group_id(0)] = sum;
      }, 64u, 64u);
    })"),
      {{1}}, out);
  EXPECT_EQ(read(out), (Ints{1656, 434, 1656, 434}));
}

TEST_P(Enqueue, AChildsGroupMayBeDeeperThanTheHostsMay) {
  const auto out = buffer<cl_int>(size_t{3} * 150);
  run(parent(R"(
    kernel void parent(global int* out) {
      size_t size[] = {1, 3, 150}, group[] = {1, 2, 100};
      enqueue_kernel(QUEUE, NOW, ndrange_3D(size, group), ^{
        out[get_global_linear_id()] = get_local_linear_id() * 1000 + get_local_size(2) + get_local_size(1);
      });
    })"),
      {{1}}, out);
  Ints expected;
  for (int z = 0; z < 150; ++z)
    for (int y = 0; y < 3; ++y) {
      const int rows = y < 2 ? 2 : 1;
      expected.push_back((z % 100 * rows + y % 2) * 1000 + (z < 100 ? 100 : 50) + rows);
    }
  EXPECT_EQ(read(out), expected);
}

TEST_P(Enqueue, ALargeChildIsSharedOutWhole) {
  const auto out = buffer<cl_int>(1 << 22);
  run(parent(R"(
    kernel void parent(global int* out) {
      size_t half_size = 1 << 21;
      enqueue_kernel(QUEUE, NOW, ndrange_1D(get_global_id(0) * half_size, half_size, 0),
                     ^{ out[get_global_id(0)] += get_global_id(0); });
    })"),
      {{2}}, out);
  Ints expected(out.count);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_TRUE(read(out) == expected);
}

TEST_P(Enqueue, AnEventCompletesOnlyAfterItsDescendants) {
  const auto out = buffer<cl_int>(3);
  const auto times = buffer<cl_ulong>(2);
  run(parent(R"(
    void count_down(global int* total, int depth) {
      atomic_inc(total);
      if (depth > 0) enqueue_kernel(QUEUE, NOW, ndrange_1D(2), ^{ count_down(total, depth - 1); });
    }
    kernel void parent(global int* out, global ulong* times) {
      clk_event_t gate = create_user_event(), tree, marker = CLK_NULL_EVENT;
      out[2] = !is_valid_event(marker) + (marker == CLK_NULL_EVENT) + (gate != marker) + (QUEUE != CLK_NULL_QUEUE);
      out[2] += (QUEUE != 0) + (0 == CLK_NULL_QUEUE);
      enqueue_kernel(QUEUE, NOW, ONE, 1, &gate, &tree, ^{ count_down(out, 10); });
      capture_event_profiling_info(tree, CLK_PROFILING_COMMAND_EXEC_TIME, times);
      enqueue_marker(QUEUE, 1, &tree, &marker);
      enqueue_kernel(QUEUE, NOW, ONE, 1, &marker, NULL, ^{ out[1] = out[0]; });
      enqueue_kernel(QUEUE, NOW, ONE, ^{ set_user_event_status(gate, CL_COMPLETE); release_event(gate); });
      release_event(tree);
      release_event(marker);
    })"),
      {{1}}, out, times);
  EXPECT_EQ(read(out), (Ints{2047, 2047, 6}));
  EXPECT_LT(read(times)[0], read(times)[1]);
}

TEST_P(Enqueue, TheHostsEventEndsBeforeItsChildrenAndCompletesAfter) {
  const auto profiled = make_queue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel launcher = parent("kernel void parent() { enqueue_kernel(QUEUE, NOW, ONE, ^{}); }");
  const size_t one = 1;
  cl_event event = nullptr;
  check(clEnqueueNDRangeKernel(profiled, launcher, 1, nullptr, &one, nullptr, 0, nullptr, &event));
  const Event owned(event);
  check(clWaitForEvents(1, &event));
  EXPECT_LT(info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END),
            info<cl_ulong>(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_COMPLETE));
}

TEST_P(Enqueue, AFailedOrForgottenEventFailsTheLaunchAndLeavesTheQueueEmpty) {
  children.reset();
  children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, 16);
  const Kernel gated = parent(R"(
    kernel void parent(global int* out, int status) {
      clk_event_t gate = create_user_event();
      enqueue_kernel(QUEUE, NOW, ONE, 1, &gate, NULL, ^{ ++*out; });
      if (status <= 0) set_user_event_status(gate, status);
    })");
  const auto out = buffer<cl_int>(1);
  for (const auto& [status, words] : {std::pair{-1, "whose status is an error"}, {1, "can never complete"}}) {
    set_arguments(gated, out, status);
    check(enqueue(gated, {{1}}));
    EXPECT_NE(clFinish(queue()), CL_SUCCESS);
    EXPECT_NE(take_messages().find(words), std::string::npos);
  }
  run(gated, {{1}}, out, CL_COMPLETE);
  EXPECT_EQ(read(out), Ints{1});
}

TEST_P(Enqueue, AKernelThatRunsOutOfStackSaysSoAndLeavesTheQueueEmpty) {
  if (is_gpu()) GTEST_SKIP() << "the GPU has no recursion";
  children.reset();
  children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, 1024);
  const Kernel flood = parent(R"(
    int deep(global int* out, int depth) { return depth == 0 ? 0 : out[deep(out, depth - 1) & 1] + 1; }
    void flood(global int* out, int depth) {
      while (enqueue_kernel(QUEUE, NOW, ONE, ^{ atomic_inc(out + 2); }) == CLK_SUCCESS);
      out[1] = deep(out, depth);
    }
    kernel void parent(global int* out, int depth, int in_child) {
      if (in_child) enqueue_kernel(QUEUE, NOW, ONE, ^{ flood(out, depth); }); else flood(out, depth);
    })");
  const auto children_that_fit = [&] {
    const auto out = buffer(Ints(3));
    run(flood, {{1}}, out, 1, 0);
    return read(out)[2];
  };
  const cl_int at_first = children_that_fit();
  ASSERT_GT(at_first, 0);
  for (const cl_int in_child : {0, 1}) {
    const auto out = buffer(Ints(3));
    set_arguments(flood, out, 1 << 30, in_child);
    check(enqueue(flood, {{1}}));
    EXPECT_NE(clFinish(queue()), CL_SUCCESS);
    EXPECT_NE(take_messages().find("recursed deeper"), std::string::npos);
    EXPECT_EQ(children_that_fit(), at_first);
  }
}

long peak_kibibytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss;
}

TEST_P(Enqueue, AMillionChildrenNeedMemoryOnlyWhilePending) {
  children.reset();
  children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT, 256 * 1024);
  const Kernel tree = parent(R"(
    void grow(global int* count, int depth, int branches, int with_events) {
      atomic_inc(count);
      for (int i = 0; depth > 0 && i < branches; ++i) {
        clk_event_t done;
        enqueue_kernel(QUEUE, NOW, ONE, 0, NULL, with_events ? &done : NULL,
                       ^{ grow(count, depth - 1, branches, with_events); });
        if (with_events) release_event(done);
      }
    }
    kernel void parent(global int* count, int depth, int branches, int with_events) {
      grow(count, depth, branches, with_events);
    })");
  const auto count = buffer<cl_int>(1);
  run(tree, {{1}}, count, 1, 1, 0);
  const long before = peak_kibibytes();
  run(tree, {{1}}, count, 19, 2, 0);
  run(tree, {{1}}, count, 19, 2, 1);
  const int chain = is_gpu() ? 1 << 14 : 1 << 20;  // there, each link is a round trip
  run(tree, {{1}}, count, chain - 1, 1, 0);
  EXPECT_EQ(read(count), Ints{(2 << 20) + chain});
  EXPECT_LT(peak_kibibytes() - before, 16 * 1024);
}

TEST_P(Enqueue, AFullQueueRefusesAndRecovers) {
  const auto small = device_queue(0, 1024);
  const Kernel flood = parent(R"(
    kernel void parent(global int* out, queue_t queue) {
      int status = enqueue_kernel(queue, NOW, ONE, ^{ atomic_inc(out); });
      if (status == CLK_SUCCESS) atomic_inc(out + 1); else out[2] = status;
    })",
                              " -g");
  for (int round = 0; round < 2; ++round) {
    const auto out = buffer<cl_int>(3);
    run(flood, {{10000}}, out, small.get());
    const Ints counts = read(out);
    EXPECT_GT(counts[0], 100);
    EXPECT_EQ(counts, (Ints{counts[0], counts[0], kQueueFull}));
    EXPECT_NE(take_messages().find("[device-queue-full]"), std::string::npos);
  }
}

TEST_P(Enqueue, BadRequestsGetTheirCodesOnlyWhenDebugging) {
  const auto out = buffer<cl_int>(7);
  constexpr std::string_view kSource = R"(
    kernel void parent(global int* out) {
      void (^nothing)(void) = ^{};
      clk_event_t none = CLK_NULL_EVENT;
      out[0] = enqueue_kernel(QUEUE, NOW, ndrange_1D(1 << 20, 2 * get_kernel_work_group_size(nothing)), nothing);
      out[1] = enqueue_kernel(QUEUE, NOW, ndrange_1D(10, 4), nothing);
      out[2] = enqueue_kernel(QUEUE, NOW, ONE, 1, &none, NULL, nothing);
      out[3] = enqueue_kernel(QUEUE, NOW, ONE, ^(local void* p) {}, 0u);
      out[4] = enqueue_kernel(QUEUE, NOW, ONE, ^(local void* p) {}, 1u << 30);
      out[5] = enqueue_marker(QUEUE, 0, NULL, NULL);
      out[6] = enqueue_kernel(QUEUE, NOW, ONE, nothing);
    })";
  run(parent(kSource, " -cl-uniform-work-group-size"), {{1}}, out);
  EXPECT_EQ(read(out), (Ints{kFailure, kFailure, kFailure, kFailure, kFailure, kFailure, CL_SUCCESS}));
  EXPECT_NE(take_messages().find("CLK_INVALID_NDRANGE"), std::string::npos);
  run(parent(kSource, " -cl-uniform-work-group-size -g"), {{1}}, out);
  EXPECT_EQ(read(out), (Ints{kInvalidRange, kInvalidRange, CL_INVALID_EVENT_WAIT_LIST, CL_INVALID_ARG_SIZE,
                             CL_OUT_OF_RESOURCES, CL_INVALID_EVENT_WAIT_LIST, CL_SUCCESS}));
}

TEST_P(Enqueue, TheDefaultQueueIsSharedReplacedAndMissed) {
  const auto current = [&] { return info<cl_command_queue>(clGetCommandQueueInfo, queue(), CL_QUEUE_DEVICE_DEFAULT); };
  EXPECT_EQ(device_queue(CL_QUEUE_ON_DEVICE_DEFAULT).get(), children.get());
  EXPECT_EQ(clSetDefaultDeviceCommandQueue(context(), device(), queue()), CL_INVALID_COMMAND_QUEUE);
  auto other = device_queue(0);
  check(clSetDefaultDeviceCommandQueue(context(), device(), other));
  EXPECT_EQ(current(), other.get());
  other.reset();
  EXPECT_EQ(current(), nullptr);

  const auto out = buffer<cl_int>(1);
  run(parent("kernel void parent(global int* out) { *out = enqueue_kernel(QUEUE, NOW, ONE, ^{}); }"), {{1}}, out);
  EXPECT_EQ(read(out), Ints{kFailure});
  EXPECT_NE(take_messages().find("[default-queue-missing]: kernel 'parent'"), std::string::npos);
}

TEST_P(Enqueue, ChildrenPrintAfterTheirParent) {
  const Kernel talker = parent(R"(
    kernel void parent() {
      int n = 7;
      enqueue_kernel(QUEUE, NOW, ONE, ^{ printf("child %d\n", n); });
      printf("parent\n");
    })");
  testing::internal::CaptureStdout();
  run(talker, {{1}});
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "parent\nchild 7\n");
}

TEST_P(Enqueue, BlocksOfTheSameNameLinkAndSurviveInABinary) {
  const std::string helper =
      "static void add(global int* p) { enqueue_kernel(QUEUE, NOW, ONE, ^{ atomic_add(p, N); }); }";
  std::vector<Program> objects;
  for (const auto& [amount, rest] :
       {std::pair{" -DN=1", "void other(global int* p) { add(p); }"},
        {" -DN=10", "void other(global int* p); kernel void parent(global int* p) { add(p); other(p); }"}}) {
    objects.push_back(program(std::string(kPrelude) + helper + rest));
    check(clCompileProgram(objects.back(), 0, nullptr, (GetParam() + amount).c_str(), 0, nullptr, nullptr, nullptr,
                           nullptr));
  }
  const cl_program inputs[] = {objects[0], objects[1]};
  const Program linked(clLinkProgram(context(), 0, nullptr, "", 2, inputs, nullptr, nullptr, nullptr));
  const auto size = info<size_t>(clGetProgramInfo, linked.get(), CL_PROGRAM_BINARY_SIZES);
  std::vector<unsigned char> binary(size);
  const unsigned char* bytes = binary.data();
  check(clGetProgramInfo(linked, CL_PROGRAM_BINARIES, sizeof bytes, static_cast<void*>(&bytes), nullptr));
  cl_device_id target = device();
  const Program loaded(clCreateProgramWithBinary(context(), 1, &target, &size, &bytes, nullptr, nullptr));
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  const auto out = buffer<cl_int>(1);
  run(kernel(loaded, "parent"), {{1}}, out);
  EXPECT_EQ(read(out), Ints{11});
}

}  // namespace
}  // namespace claro::test
