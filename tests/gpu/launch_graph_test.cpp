// Kernels that are launched often go through graphs, alone or in batches, which must follow every change of a launch.

#include <gmock/gmock.h>

#include <span>
#include <thread>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"
#include "gpu/host_cuda.h"

namespace claro::test {
namespace {

using testing::HasSubstr;

constexpr std::string_view kMix = R"(kernel void k(global uint* v, uint step, local uint* slots) {
    slots[get_local_id(0)] = step;
    barrier(CLK_LOCAL_MEM_FENCE);
    v[get_global_id(0)] = v[get_global_id(0)] * 3 + slots[get_local_size(0) - 1] + get_local_size(0);
  })";

/// Nothing waits until the end, so the graph changes while its earlier launches are still to run.
void mix_and_check(const Session& session, const Program& program, cl_uint steps) {
  constexpr size_t kWords = 2048;
  const auto queue = session.make_queue(0);
  const Kernel kernel = Session::kernel(program, "k");
  std::vector<cl_uint> expected(2 * kWords);
  const std::array buffers{session.buffer<cl_uint>(kWords), session.buffer<cl_uint>(kWords)};
  for (cl_uint step = 0; step < steps; ++step) {
    const size_t which = step / 3 % 2, local = 32 << step / 5 % 3, global = 256 * (1 + step / 7 % 4);
    const size_t offset = step / 11 % 2 * 1024;
    const cl_uint value = step / 2;
    set_arguments(kernel, buffers[which], value);
    check(clSetKernelArg(kernel, 2, local * sizeof(cl_uint), nullptr));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, nullptr, nullptr));
    for (cl_uint& word : std::span(expected).subspan(which * kWords + offset, global)) word = word * 3 + value + local;
  }
  check(clFinish(queue));
  if (is_mock()) return;
  std::vector<cl_uint> got = session.read(buffers[0]);
  std::ranges::copy(session.read(buffers[1]), std::back_inserter(got));
  EXPECT_TRUE(got == expected);
}

TEST_IN_NEW_PROCESS(RepeatedLaunchesKeepTheirOwnArgumentsAndRanges) {
  const Session session(CL_DEVICE_TYPE_GPU);
  {
    const Program program = session.build(kMix);
    std::array<std::jthread, 12> more_queues_than_graphs;
    for (std::jthread& thread : more_queues_than_graphs)
      thread = std::jthread([&] { mix_and_check(session, program, is_mock() ? 100 : 5000); });
  }
  if (!is_mock()) return;
  EXPECT_GT(cuda("cuMockCountLoneGraphLaunches"), 0);
  while (cuda("cuMockCountGraphs") != 0) sched_yield();
}

TEST_ON_MOCK(OnlyAKernelThatIsLaunchedOftenGetsAGraph) {
  const ScopedVariable general("CLARO_GPU_TUNING", "0");
  const Session session(CL_DEVICE_TYPE_GPU);
  const Kernel empty = session.kernel("kernel void k() {}", "k");
  for (int launch = 0; launch < 20; ++launch) check(session.enqueue(empty, {{1}}));
  check(clFinish(session.queue()));
  EXPECT_EQ(cuda("cuMockCountLoneGraphLaunches"), 12);
}

/// Whether launches come quickly enough for a batch is up to the scheduler, so it tries until they have.
TEST_ON_MOCK(ATrainGoesInBatchesAndItsLastLaunchesNeedNoFlush) {
  const ScopedVariable general("CLARO_GPU_TUNING", "0");
  {
    const Session session(CL_DEVICE_TYPE_GPU);
    const std::array kernels{session.kernel("kernel void k() {}", "k"), session.kernel("kernel void j() {}", "j")};
    for (int launches = 0, round = 0; round < 3 || cuda("cuMockCountGraphLaunches") == 0; ++round) {
      for (int step = 0; step < 101; ++step, ++launches) check(session.enqueue(kernels.at(step % 2), {{1}}));
      while (cuda("cuMockCountLaunches") < launches) sched_yield();
      check(clFinish(session.queue()));
      EXPECT_EQ(cuda("cuMockCountLaunches"), launches);
    }
  }
  while (cuda("cuMockCountGraphs") != 0 || cuda("cuMockCountLibraries") != 0) sched_yield();
}

/// Or nothing would end, and no buffer be freed, until the GPU is idle.
TEST_ON_MOCK(HeldLaunchesAmongOtherCommandsGetMarks) {
  const ScopedVariable general("CLARO_GPU_TUNING", "0");
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto word = session.buffer<cl_uint>(1);
  const Kernel empty = session.kernel("kernel void k() {}", "k");
  const auto fill = [&] {
    const cl_uint zero = 0;
    check(clEnqueueFillBuffer(session.queue(), word, &zero, sizeof zero, 0, sizeof zero, 0, nullptr, nullptr));
  };
  for (int parity = 0; parity < 2; ++parity) {
    fill();
    for (int step = 0; step < 1000; ++step) {
      fill();
      check(session.enqueue(empty, {{1}}));
    }
  }
  std::ignore = session.read(word);
  EXPECT_LE(cuda("cuMockMostLaunchesBetweenEvents"), 64);
}

TEST_ON_REAL_GPU(ATrainKeepsItsOrderAmongOtherCommands) {
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto words = session.buffer<cl_uint>(64), copy = session.buffer<cl_uint>(64);
  const std::array kernels{
      session.kernel("kernel void k(global uint* v, uint n) { v[get_global_id(0)] = v[get_global_id(0)] * 3 + n; }",
                     "k"),
      session.kernel("kernel void j(global uint* v, uint n) { v[get_global_id(0)] ^= n; }", "j")};
  std::vector<cl_uint> expected(words.count);
  for (cl_uint step = 1; step < 20000; ++step) {
    const bool multiplies = step % 3 != 0;
    const size_t items = 32 << step / 5 % 2;
    set_arguments(kernels.at(multiplies ? 0 : 1), words, step);
    check(session.enqueue(kernels.at(multiplies ? 0 : 1), {{items}, {32}}));
    for (cl_uint& word : std::span(expected).first(items)) word = multiplies ? word * 3 + step : word ^ step;
    if (step % 701 == 0) check(clFlush(session.queue()));
    if (step % 997 != 0) continue;
    check(clEnqueueCopyBuffer(session.queue(), words, copy, 0, 0, 4 * words.count, 0, nullptr, nullptr));
    ASSERT_EQ(session.read(step % 2 == 0 ? copy : words), expected) << step;
  }
  EXPECT_EQ(session.read(words), expected);
}

TEST_IN_NEW_PROCESS(AProfiledLaunchHasAGraphFromTheStart) {
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto queue = session.make_queue(CL_QUEUE_PROFILING_ENABLE);
  const Kernel empty = session.kernel("kernel void k() {}", "k");
  const size_t one = 1;
  cl_event launched = nullptr;
  check(clEnqueueNDRangeKernel(queue, empty, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
  check(clEnqueueNDRangeKernel(queue, empty, 1, nullptr, &one, nullptr, 0, nullptr, &launched));
  const Event event(launched);
  check(clFinish(queue));
  const auto time = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, launched, name); };
  EXPECT_LE(time(CL_PROFILING_COMMAND_SUBMIT), time(CL_PROFILING_COMMAND_START));
  EXPECT_LE(time(CL_PROFILING_COMMAND_START), time(CL_PROFILING_COMMAND_END));
  if (is_mock()) EXPECT_EQ(cuda("cuMockCountLoneGraphLaunches"), 1);
}

TEST_IN_NEW_PROCESS(BlockingLaunchesTellWhichGraphFaulted) {
  const ScopedVariable general("CLARO_GPU_TUNING", "0"), blocking("CUDA_LAUNCH_BLOCKING", "1");
  Session session(CL_DEVICE_TYPE_GPU);
  const auto word = session.buffer<cl_uint>(1);
  const Kernel sound = session.kernel("kernel void sound() {}", "sound");
  const Kernel store = session.kernel("kernel void faulty(global int* v, long i) { v[i] = 1; }", "faulty");
  for (cl_long step = 0; step < 40; ++step) {
    set_arguments(store, word, step == 30 ? cl_long{1} << 40 : 0);
    std::ignore = session.enqueue(sound, {{1}});
    std::ignore = session.enqueue(store, {{1}});
  }
  EXPECT_NE(clFinish(session.queue()), CL_SUCCESS);
  EXPECT_THAT(session.take_messages(), HasSubstr("faulted in kernel 'faulty'"));
}

}  // namespace
}  // namespace claro::test
