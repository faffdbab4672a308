// cl_khr_command_buffer. The tests without `Kernel` in their names also run on the mock of libcuda.

#include <gmock/gmock.h>

#include <numeric>
#include <thread>

#include "common/environment.h"
#include "common/extensions.h"
#include "common/new_process.h"

namespace claro::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using Words = std::vector<cl_uint>;

constexpr std::string_view kAdvance =
    "kernel void k(global uint* v, uint step) { v[get_global_id(0)] = 3 * v[get_global_id(0)] + step; }";

struct CommandBuffers : testing::Test, Session {};

TEST_F(CommandBuffers, EachReplayRunsEveryStepInOrderOnWhatIsThereThen) {
  const auto a = buffer<cl_uint>(4), b = buffer<cl_uint>(4), c = buffer<cl_uint>(4), d = buffer<cl_uint>(4);
  const CommandBuffer commands(queue());
  commands.copy(a, b);
  commands.fill(a, cl_uint{0x01020304});
  commands.copy(a, c);
  commands.fill(a, std::array<cl_uint, 2>{5, 6});  // on a GPU, no graph holds this one
  check(commands.record(FETCHED(clCommandBarrierWithWaitListKHR)));
  commands.copy(a, d);
  commands.fill(a, cl_uchar{1});
  check(commands.finalize());
  EXPECT_THAT(read(a), Each(0)) << "recording runs nothing";
  for (const cl_uint before : {0, 0x01010101}) {
    check(commands.enqueue());
    EXPECT_THAT(read(b), Each(before));
    EXPECT_THAT(read(c), Each(0x01020304));
    EXPECT_THAT(read(d), ElementsAre(5, 6, 5, 6));
  }
}

TEST_F(CommandBuffers, ImagesAndRectanglesAreCopiedAndFilled) {
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2};
  const auto first = create(clCreateImage, context(), 0, &format, &shape, nullptr),
             second = create(clCreateImage, context(), 0, &format, &shape, nullptr);
  const auto words = buffer(Words{1, 2, 3, 4}), turned = buffer<cl_uint>(4);
  const size_t corner[] = {0, 0, 0}, right[] = {1, 0, 0}, whole[] = {2, 2, 1}, column[] = {1, 2, 1};
  const size_t left_bytes[] = {4, 2, 1}, right_bytes[] = {4, 0, 0};
  const cl_uint nine[4] = {9};
  const CommandBuffer commands(queue());
  check(commands.record(FETCHED(clCommandCopyBufferToImageKHR), words.get(), first.get(), 0, corner, whole));
  check(commands.record(FETCHED(clCommandFillImageKHR), first.get(), nine, right, column));
  check(commands.record(FETCHED(clCommandCopyImageKHR), first.get(), second.get(), corner, corner, whole));
  check(commands.record(FETCHED(clCommandCopyImageToBufferKHR), second.get(), words.get(), corner, whole, 0));
  check(commands.record(FETCHED(clCommandCopyBufferRectKHR), words.get(), turned.get(), corner, right_bytes, left_bytes,
                        8, 0, 8, 0));
  check(commands.finalize());
  check(commands.enqueue());
  EXPECT_THAT(read(words), ElementsAre(1, 9, 3, 9));
  EXPECT_THAT(read(turned), ElementsAre(0, 1, 0, 3));
}

TEST_F(CommandBuffers, HostMemoryIsReadAtEachReplay) {
  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 8, 0));
  std::array<cl_uint, 2> out{};
  cl_uint in = 0;
  const cl_uint seven = 7;
  const CommandBuffer commands(queue());
  check(commands.record(FETCHED(clCommandSVMMemFillKHR), shared, &seven, 4, 8));
  check(commands.record(FETCHED(clCommandSVMMemcpyKHR), shared, &in, 4));
  check(commands.record(FETCHED(clCommandSVMMemcpyKHR), out.data(), shared, 8));
  check(commands.finalize());
  for (in = 1; in < 3; ++in) {
    check(commands.enqueue());
    check(clFinish(queue()));
    EXPECT_THAT(out, ElementsAre(in, 7));
  }
  clSVMFree(context(), shared);
}

TEST_F(CommandBuffers, ASmallWriteWaitsForTheReplayThatFillsItsSource) {
  cl_uint source = 0;
  const cl_uint seven = 7;
  const auto target = buffer<cl_uint>(1);
  const CommandBuffer commands(queue());
  check(commands.record(FETCHED(clCommandSVMMemcpyKHR), &source, &seven, 4));
  check(commands.finalize());
  check(commands.enqueue());
  check(clEnqueueWriteBuffer(queue(), target, CL_FALSE, 0, 4, &source, 0, nullptr, nullptr));
  EXPECT_THAT(read(target), ElementsAre(7));
}

TEST_F(CommandBuffers, AReplayOutlivesItsBufferAndItsQueue) {
  const auto target = buffer<cl_uint>(4);
  const Event gate = user_event();
  const auto timed = make_queue(CL_QUEUE_PROFILING_ENABLE);
  cl_event replay = nullptr;
  {
    const CommandBuffer commands(make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE));
    commands.copy(buffer(Words{1, 2, 3, 4}), target);
    check(commands.finalize());
    check(commands.enqueue(timed, gate, &replay));
  }
  const Event owner(replay);
  EXPECT_THAT(read(target), Each(0));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clWaitForEvents(1, &replay));
  EXPECT_THAT(read(target), ElementsAre(1, 2, 3, 4));
  EXPECT_EQ(info<cl_command_type>(clGetEventInfo, replay, CL_EVENT_COMMAND_TYPE), CL_COMMAND_COMMAND_BUFFER_KHR);
  EXPECT_LE(info<cl_ulong>(clGetEventProfilingInfo, replay, CL_PROFILING_COMMAND_START),
            info<cl_ulong>(clGetEventProfilingInfo, replay, CL_PROFILING_COMMAND_END));
}

TEST_F(CommandBuffers, QueriesTellWhatItWasMadeWith) {
  const std::array<cl_properties, 3> properties{CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0};
  const CommandBuffer commands(queue(), properties.data());
  const auto query = FETCHED(clGetCommandBufferInfoKHR);
  cl_command_buffer_khr handle = commands;
  EXPECT_TRUE(rules::has_command_buffers(clGetDeviceInfo, device()));
  EXPECT_EQ((info<std::array<cl_properties, 3>>(query, handle, CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR)), properties);
  EXPECT_EQ(info<cl_command_queue>(query, handle, CL_COMMAND_BUFFER_QUEUES_KHR), queue());
  EXPECT_EQ(info<cl_context>(query, handle, CL_COMMAND_BUFFER_CONTEXT_KHR), context());
  EXPECT_EQ(info<cl_uint>(query, handle, CL_COMMAND_BUFFER_STATE_KHR), CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
  check(commands.finalize());
  EXPECT_EQ(info<cl_uint>(query, handle, CL_COMMAND_BUFFER_STATE_KHR), CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR);
  check(commands.enqueue());
  EXPECT_EQ(clFinish(queue()), CL_SUCCESS) << "an empty one replays too";
}

TEST_F(CommandBuffers, KernelsKeepTheArgumentsThatTheyWereRecordedWith) {
  Words expected(1000);
  std::iota(expected.begin(), expected.end(), 0);
  const auto values = buffer(expected);
  const CommandBuffer commands(queue());
  {
    const Kernel advance = kernel(kAdvance, "k");
    for (cl_uint step = 0; step < 20; ++step) commands.launch(advance, values.count, values, step);
  }
  check(commands.finalize());
  for (int round = 0; round < 50; ++round) {
    check(commands.enqueue());
    for (cl_uint step = 0; step < 20; ++step)
      for (cl_uint& value : expected) value = 3 * value + step;
  }
  EXPECT_EQ(read(values), expected);
}

TEST_F(CommandBuffers, KernelsAreReplayedByManyThreadsAtOnce) {
  const auto count = buffer<cl_uint>(1);
  const cl_properties simultaneous[] = {CL_COMMAND_BUFFER_FLAGS_KHR, CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, 0};
  const CommandBuffer commands(queue(), simultaneous);
  const Kernel add = kernel("kernel void k(global uint* count) { atomic_inc(count); }", "k");
  for (int step = 0; step < 3; ++step) commands.launch(add, 100, count);
  check(commands.finalize());
  {
    std::array<std::jthread, 4> threads;
    for (std::jthread& thread : threads)
      thread = std::jthread([&] {
        const auto own = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
        for (int round = 0; round < 50; ++round) check(commands.enqueue(own));
        check(clFinish(own));
      });
  }
  EXPECT_THAT(read(count), ElementsAre(4 * 50 * 3 * 100));
}

TEST_F(CommandBuffers, KernelsPrintEnqueueAndRecurseAtEachReplay) {
  const auto children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const Program program = build(R"(
    uint depth(uint n) { return n == 0 ? 0 : depth(n - 1) * 2 + 1; }
    kernel void add(global uint* v) { ++*v; }
    kernel void parent(global uint* v) { enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ *v += 10; }); }
    kernel void deep(global uint* v, uint n) { *v += depth(n); }
    kernel void say(global uint* v) { printf("%u,", *v); })",
                                "-cl-std=CL2.0 -w");
  const auto value = buffer<cl_uint>(1);
  const CommandBuffer commands(queue());
  for (const char* name : {"add", "add", "parent", "add", "add"}) commands.launch(kernel(program, name), 1, value);
  commands.launch(kernel(program, "deep"), 1, value, 3);
  commands.launch(kernel(program, "say"), 1, value);
  check(commands.finalize());
  testing::internal::CaptureStdout();
  check(commands.enqueue());
  check(commands.enqueue());
  check(clFinish(queue()));
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "21,42,");
}

TEST_IN_NEW_PROCESS(ACheckedKernelAndACopyFindMemoryFreedSinceTheRecording) {
  const ScopedVariable checks("CLARO_CHECK", "memory");
  Session session;
  void* memory = FETCHED(clDeviceMemAllocINTEL)(session.context(), session.device(), nullptr, 4, 0, nullptr);
  const Kernel kernel = session.kernel("kernel void k(global int* v) { *v = 1; }", "k");
  check(FETCHED(clSetKernelArgMemPointerINTEL)(kernel, 0, memory));
  const CommandBuffer commands(session.queue());
  commands.launch(kernel, 1);
  check(commands.finalize());
  const auto heard_of_replay = [&] {
    check(commands.enqueue());
    check(clFinish(session.queue()));
    return session.take_messages();
  };
  EXPECT_EQ(heard_of_replay(), "");
  check(FETCHED(clMemFreeINTEL)(session.context(), memory));
  EXPECT_THAT(heard_of_replay(), testing::HasSubstr("[kernel-use-after-free]"));
  cl_int value = 0;
  EXPECT_EQ(FETCHED(clEnqueueMemcpyINTEL)(session.queue(), CL_TRUE, &value, memory, 4, 0, nullptr, nullptr),
            CL_INVALID_VALUE);
  EXPECT_THAT(session.take_messages(), testing::HasSubstr("[command-use-after-free]"));
}

}  // namespace
}  // namespace claro::test
