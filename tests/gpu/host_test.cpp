// What the NVIDIA device does around its kernels. These also run on the mock, so none looks at a GPU kernel's result.

#include <gmock/gmock.h>
#include <sys/wait.h>

#include <numeric>
#include <thread>

#include "common/counting.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<cl_uint>;

void* map_buffer(auto... arguments) {
  cl_int status = CL_SUCCESS;
  void* pointer = clEnqueueMapBuffer(arguments..., &status);
  check(status);
  return pointer;
}

class GpuHost : public testing::Test, protected Session {
 protected:
  GpuHost() : Session(CL_DEVICE_TYPE_GPU) {}

  cl_uint* map(cl_mem buffer, cl_map_flags flags, size_t first, size_t count) const {
    return static_cast<cl_uint*>(
        map_buffer(queue(), buffer, CL_TRUE, flags, 4 * first, 4 * count, 0, nullptr, nullptr));
  }
};

TEST_F(GpuHost, ComesBeforeTheCpuAndAnswersNvidiasQueries) {
  std::array<cl_device_id, 16> all{};
  cl_uint count = 0;
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_ALL, all.size(), all.data(), &count));
  EXPECT_EQ(all[0], device());
  EXPECT_EQ(info<cl_uint>(clGetDeviceInfo, device(), 0x4003), 32U);
  EXPECT_EQ(info<size_t>(clGetDeviceInfo, device(), CL_DEVICE_PROFILING_TIMER_RESOLUTION), 500U);
  EXPECT_EQ(info<cl_device_type>(clGetDeviceInfo, all.at(count - 1), CL_DEVICE_TYPE), CL_DEVICE_TYPE_CPU);
  EXPECT_EQ(clGetDeviceInfo(all.at(count - 1), 0x4003, sizeof count, &count, nullptr), CL_INVALID_VALUE);
}

TEST_F(GpuHost, PageableMemoryOfAnySizeMakesTheRoundTrip) {
  for (const size_t count : {1, 16'384, 16'385, 70'001, 5'000'011}) {
    const Words words = counting(count, count);
    const auto target = buffer<cl_uint>(count);
    check(clEnqueueWriteBuffer(queue(), target, CL_FALSE, 0, 4 * count, words.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(read(target) == words) << count;
  }
}

TEST_F(GpuHost, RectanglesOfManyCellsKeepTheirGaps) {
  constexpr size_t kRow = 301, kRows = 300, kSlices = 9;
  const Words source = counting(kRow * kRows * kSlices, 1);
  const auto target = buffer<cl_uint>(source.size());
  const size_t origin[] = {4, 2, 1}, region[] = {4 * (kRow - 3), kRows - 5, kSlices - 2};
  check(clEnqueueWriteBufferRect(queue(), target, CL_FALSE, origin, origin, region, 4 * kRow, 4 * kRow * kRows,
                                 4 * kRow, 4 * kRow * kRows, source.data(), 0, nullptr, nullptr));
  Words expected(source.size()), back(source.size());
  for (size_t i = 0; i < source.size(); ++i)
    if (i % kRow - 1 < kRow - 3 && i / kRow % kRows - 2 < region[1] && i / kRow / kRows - 1 < region[2])
      expected[i] = source[i];
  EXPECT_TRUE(read(target) == expected);
  check(clEnqueueReadBufferRect(queue(), target, CL_TRUE, origin, origin, region, 4 * kRow, 4 * kRow * kRows, 4 * kRow,
                                4 * kRow * kRows, back.data(), 0, nullptr, nullptr));
  EXPECT_TRUE(back == expected);
}

TEST_F(GpuHost, FillsRepeatPatternsOfEverySize) {
  for (size_t bytes = 1; bytes <= 128; bytes *= 2) {
    std::vector<cl_uchar> pattern(bytes), expected(bytes * 5003);
    std::iota(pattern.begin(), pattern.end(), 1);
    const auto target = buffer(expected);
    check(clEnqueueFillBuffer(queue(), target, pattern.data(), bytes, bytes, 5001 * bytes, 0, nullptr, nullptr));
    for (size_t i = bytes; i < 5002 * bytes; ++i) expected[i] = pattern[i % bytes];
    EXPECT_TRUE(read(target) == expected) << bytes;
  }
}

TEST_F(GpuHost, MappingCopiesOnlyWhatItsFlagsAsk) {
  for (const cl_mem_flags host : {0, CL_MEM_ALLOC_HOST_PTR, CL_MEM_USE_HOST_PTR}) {
    Words contents = counting(8);
    const Buffer<cl_uint> target{
        create(clCreateBuffer, context(), host == CL_MEM_USE_HOST_PTR ? host : host | CL_MEM_COPY_HOST_PTR, 32,
               contents.data()),
        8};
    cl_uint *looked_at = map(target, CL_MAP_READ, 0, 2), *changed = map(target, CL_MAP_WRITE, 4, 2);
    EXPECT_EQ(looked_at[1], 1U);
    looked_at[1] = changed[1] = 99;
    for (cl_uint* pointer : {changed, looked_at})
      check(clEnqueueUnmapMemObject(queue(), target, pointer, 0, nullptr, nullptr));
    EXPECT_THAT(read(target), ElementsAre(0, 1, 2, 3, 4, 99, 6, 7));
  }
}

TEST_F(GpuHost, ASecondMapKeepsWhatTheHostWroteThroughTheFirst) {
  for (const cl_map_flags second_flags : {CL_MAP_READ, CL_MAP_WRITE}) {
    const auto whole = buffer(counting(64));
    const cl_buffer_region region{128, 128};
    const auto half = create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
    cl_uint* first = map(half, CL_MAP_WRITE, 0, 4);
    first[1] = 99;
    cl_uint *second = map(whole, second_flags, 30, 8), *third = map(half, CL_MAP_READ, 0, 1);
    EXPECT_THAT(Words(second, second + 8), ElementsAre(30, 31, 32, 99, 34, 35, 36, 37));
    check(clEnqueueUnmapMemObject(queue(), half, third, 0, nullptr, nullptr));
    check(clEnqueueUnmapMemObject(queue(), whole, second, 0, nullptr, nullptr));
    first[2] = 98;
    check(clEnqueueUnmapMemObject(queue(), half, first, 0, nullptr, nullptr));
    Words expected = counting(64);
    expected[33] = 99;
    expected[34] = 98;
    EXPECT_EQ(read(whole), expected);
  }

  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 16, 0));
  const cl_uint seven = 7;
  check(clEnqueueSVMMemFill(queue(), shared, &seven, 4, 16, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_WRITE, shared + 1, 4, 0, nullptr, nullptr));
  shared[1] = 42;
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ, shared, 16, 0, nullptr, nullptr));
  EXPECT_THAT(Words(shared, shared + 4), ElementsAre(7, 42, 7, 7));
  clSVMFree(context(), shared);
}

TEST_F(GpuHost, MappingsWithOnePointerMayEndInAnyOrder) {
  for (const cl_map_flags first_flags : {CL_MAP_READ, CL_MAP_WRITE}) {
    const auto words = buffer(counting(64));
    cl_uint *first = map(words, first_flags, 0, 4), *second = map(words, CL_MAP_WRITE, 0, 64);
    check(clEnqueueUnmapMemObject(queue(), words, first, 0, nullptr, nullptr));
    check(clFinish(queue()));
    second[60] = 99;
    check(clEnqueueUnmapMemObject(queue(), words, second, 0, nullptr, nullptr));
    EXPECT_EQ(read(words)[60], 99U);
  }
}

TEST_F(GpuHost, MapsAndUnmapsCountFromWhenTheyRun) {
  const auto words = buffer(counting(4));
  const auto other = create(clCreateCommandQueueWithProperties, context(), device(), nullptr);
  const auto before_map = create(clCreateUserEvent, context());
  const auto before_unmap = create(clCreateUserEvent, context());
  cl_event gate = before_map;
  auto* late = static_cast<cl_uint*>(
      clEnqueueMapBuffer(other, words, CL_FALSE, CL_MAP_WRITE, 0, 16, 1, &gate, nullptr, nullptr));
  EXPECT_EQ(*map(words, CL_MAP_READ, 2, 1), 2U);
  check(clSetUserEventStatus(before_map, CL_COMPLETE));
  check(clFinish(other));

  late[1] = 42;
  gate = before_unmap;
  check(clEnqueueUnmapMemObject(other, words, late, 1, &gate, nullptr));
  EXPECT_EQ(*map(words, CL_MAP_READ, 1, 1), 42U);
  check(clSetUserEventStatus(before_unmap, CL_COMPLETE));
  check(clFinish(other));
  EXPECT_THAT(read(words), ElementsAre(0, 42, 2, 3));
}

TEST_F(GpuHost, AProgramThatNeverUnmapsSeesWhatCommandsWrite) {
  const auto words = buffer<cl_uint>(4);
  for (cl_uint round = 1; round < 3; ++round) {
    check(clEnqueueFillBuffer(queue(), words, &round, 4, 0, 16, 0, nullptr, nullptr));
    EXPECT_EQ(map(words, CL_MAP_READ | CL_MAP_WRITE, 0, 4)[3], round);
  }
}

TEST_F(GpuHost, LocalArgumentsLaunchUpToTheLimitThatTheKernelReports) {
  const auto limit = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_LOCAL_MEM_SIZE);
  const Kernel subject = kernel("kernel void k(local int* a, local int* b, local int* c) { *a = *b = *c = 1; }", "k");
  set_arguments(subject, Local{4}, Local{4}, Local{4});
  const size_t rest =
      4 + limit - info<cl_ulong>(clGetKernelWorkGroupInfo, subject.get(), device(), CL_KERNEL_LOCAL_MEM_SIZE);
  run(subject, {{1}}, Local{4}, Local{4}, Local{rest});
  set_argument(subject, 2, Local{rest + 1});
  EXPECT_EQ(enqueue(subject, {{1}}), CL_OUT_OF_RESOURCES);
}

TEST_F(GpuHost, PrivateMemoryRunsOrIsRefusedByTheEnqueue) {
  const auto out = buffer<cl_int>(2);
  const auto enqueue_with = [&](int kib) {
    const Kernel subject = kernel(
        "kernel void k(global int* p) { int a[N]; for (int i = 0; i < N; ++i) a[i] = i ^ p[1]; p[0] = a[p[1]]; }", "k",
        "-DN=" + std::to_string(kib * 256));
    set_arguments(subject, out);
    const cl_int status = enqueue(subject, {{1}});
    check(clFinish(queue()));
    if (status != CL_SUCCESS) EXPECT_THAT(take_messages(), HasSubstr("bytes of private memory"));
    return status;
  };
  EXPECT_EQ(enqueue_with(600), CL_OUT_OF_RESOURCES);
  enqueue_with(400);
  EXPECT_EQ(enqueue_with(100), CL_SUCCESS);
  // What CUDA set aside for them is not lost to buffers.
  create(clCreateBuffer, context(), 0, info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE),
         nullptr);
}

TEST_F(GpuHost, InvalidInlinePtxFailsTheBuildAtItsLine) {
  const Program subject = program(R"(kernel void k(global int* p) {
    asm volatile("mov.u32 %0, %%laneid;" : "=r"(p[0]));
    asm volatile("no_such_instruction.u32 %0;" : "=r"(p[1]));
  })");
  EXPECT_EQ(clBuildProgram(subject, 0, nullptr, "", nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(build_log(subject), testing::ContainsRegex(":3:5: error: .*no_such_instruction"));
}

TEST_F(GpuHost, SharedMemoryHasOneAddressAndMovesWhenMapped) {
  auto* shared = static_cast<cl_uint*>(clSVMAlloc(context(), CL_MEM_READ_WRITE, 16, 0));
  ASSERT_NE(shared, nullptr);
  const cl_uint seven = 7;
  check(clEnqueueSVMMemFill(queue(), shared, &seven, 4, 16, 0, nullptr, nullptr));
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, shared, 16, 0, nullptr, nullptr));
  shared[2] += shared[0];
  const auto copy = buffer<cl_uint>(4);
  check(clEnqueueWriteBuffer(queue(), copy, CL_TRUE, 0, 16, shared, 0, nullptr, nullptr));
  check(clEnqueueSVMUnmap(queue(), shared, 0, nullptr, nullptr));
  Buffer<cl_uint> view{create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, 16, shared), 4};
  EXPECT_THAT(read(copy), ElementsAre(7, 7, 14, 7));
  EXPECT_THAT(read(view), ElementsAre(7, 7, 14, 7));
  view.reset();
  clSVMFree(context(), shared);
}

TEST_F(GpuHost, BuffersFollowTheirCommandsBetweenGpuAndCpu) {
  std::array<cl_device_id, 2> devices{device()};
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &devices[1], nullptr));
  const auto both = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  const auto gpu = create(clCreateCommandQueueWithProperties, both.get(), devices[0], nullptr);
  const auto cpu = create(clCreateCommandQueueWithProperties, both.get(), devices[1], nullptr);
  const char* source = "kernel void twice(global uint* p) { p[get_global_id(0)] *= 2; }";
  const auto program = create(clCreateProgramWithSource, both.get(), 1, &source, nullptr);
  check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel twice = kernel(program, "twice");

  Words words = counting(96), expected = words;
  const auto whole = create(clCreateBuffer, both.get(), CL_MEM_COPY_HOST_PTR, 4 * words.size(), words.data());
  const cl_buffer_region region{128, 128};
  const auto middle = create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  // The two devices write to different parts, in no order.
  const size_t count = 32;
  const cl_uint five = 5;
  cl_event doubled = nullptr;
  set_arguments(twice, middle);
  check(clEnqueueNDRangeKernel(cpu, twice, 1, nullptr, &count, nullptr, 0, nullptr, &doubled));
  const Event owner(doubled);
  check(clEnqueueFillBuffer(gpu, whole, &five, 4, 0, 128, 0, nullptr, nullptr));
  for (size_t i = 0; i < 64; ++i) expected[i] = i < 32 ? 5 : 2 * i;
  auto* mapped = static_cast<cl_uint*>(
      map_buffer(gpu.get(), whole.get(), CL_TRUE, CL_MAP_WRITE, 0, 4 * words.size(), 1, &doubled, nullptr));
  EXPECT_EQ(Words(mapped, mapped + words.size()), expected);

  mapped[95] = expected[95] = 1000;
  check(clEnqueueUnmapMemObject(cpu, whole, mapped, 0, nullptr, nullptr));
  check(clEnqueueReadBuffer(cpu, whole, CL_TRUE, 0, 4 * words.size(), words.data(), 0, nullptr, nullptr));
  EXPECT_EQ(words, expected);
}

TEST_F(GpuHost, NewMemoryIsZerosOnBothDevices) {
  std::array<cl_device_id, 2> devices{device()};
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &devices[1], nullptr));
  const auto both = create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr);
  const auto gpu = create(clCreateCommandQueueWithProperties, both.get(), devices[0], nullptr);
  const auto cpu = create(clCreateCommandQueueWithProperties, both.get(), devices[1], nullptr);
  for (const auto& [first, second] : {std::pair(gpu.get(), cpu.get()), std::pair(cpu.get(), gpu.get())}) {
    Words seen(10'000, 1), expected(seen.size());
    const auto target = create(clCreateBuffer, both.get(), 0, 4 * seen.size(), nullptr);
    expected[5] = 5;
    check(clEnqueueWriteBuffer(first, target, CL_TRUE, 4 * 5, 4, &expected[5], 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(first, target, CL_TRUE, 0, 400, seen.data(), 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(second, target, CL_TRUE, 0, 4 * seen.size(), seen.data(), 0, nullptr, nullptr));
    EXPECT_TRUE(seen == expected);
  }
  void* shared = clSVMAlloc(both, 0, 400, 0);
  Words seen(100, 1);
  check(clEnqueueSVMMemcpy(cpu, CL_TRUE, seen.data(), shared, 400, 0, nullptr, nullptr));
  EXPECT_EQ(seen, Words(100));
  clSVMFree(both, shared);
}

TEST_F(GpuHost, CommandsEndInOrderThoughTheyAreSubmittedEarly) {
  const Kernel idle = kernel("kernel void idle() {}", "idle");
  const Event gate = user_event(), failing = user_event();
  const cl_event gates[] = {gate, failing};
  check(clEnqueueMarkerWithWaitList(queue(), 1, &gates[0], nullptr));
  std::vector<Event> launches;
  for (int i = 0; i < 200; ++i) {
    cl_event event = nullptr;
    check(enqueue(idle, {{1}}, i % 50 == 49 ? &event : nullptr));
    if (event) launches.emplace_back(event);
  }
  cl_event last = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 1, &gates[1], &last));
  const Event owner(last);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clSetUserEventStatus(failing, -1));
  EXPECT_EQ(clWaitForEvents(1, &last), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  for (const Event& launch : launches)
    EXPECT_EQ(info<cl_int>(clGetEventInfo, launch.get(), CL_EVENT_COMMAND_EXECUTION_STATUS), CL_COMPLETE);
}

TEST_F(GpuHost, ExhaustedMemoryNamesTheAllocationAndPasses) {
  const auto most = info<cl_ulong>(clGetDeviceInfo, device(), CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  std::vector<Owned<cl_mem>> held;
  cl_int status = CL_SUCCESS;
  while (status == CL_SUCCESS && held.size() < 3)
    held.emplace_back(clCreateBuffer(context(), 0, most, nullptr, &status));
  EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_THAT(take_messages(), HasSubstr(std::to_string(most)));
  held.clear();
  EXPECT_THAT(read(buffer(counting(2))), ElementsAre(0, 1));
}

TEST_F(GpuHost, AForkedChildIsToldThatTheGpuIsGone) {
  const auto words = buffer(counting(2));
  const pid_t child = fork();
  if (child == 0) {
    cl_uint word = 0;
    const bool refused = clEnqueueReadBuffer(queue(), words, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr) != CL_SUCCESS;
    cl_device_id lost = device();
    cl_int status = CL_SUCCESS;
    clCreateContext(nullptr, 1, &lost, nullptr, nullptr, &status);
    _exit(refused && status == CL_DEVICE_NOT_AVAILABLE &&
                  !info<cl_bool>(clGetDeviceInfo, device(), CL_DEVICE_AVAILABLE) &&
                  take_messages().find("fork") != std::string::npos
              ? 0
              : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_THAT(read(words), ElementsAre(0, 1));
}

TEST_F(GpuHost, SystemSvmIsRefusedWhereTheDeviceLacksIt) {
  const bool has_it =
      info<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM;
  const Kernel empty = kernel("kernel void k() {}", "k");
  for (const cl_bool wanted : {CL_TRUE, CL_FALSE})
    EXPECT_EQ(clSetKernelExecInfo(empty, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, sizeof wanted, &wanted),
              wanted && !has_it ? CL_INVALID_OPERATION : CL_SUCCESS);
}

[[noreturn]] void fault_and_tell() {
  Session session(CL_DEVICE_TYPE_GPU);
  const Kernel faulty = session.kernel("kernel void faulty(ulong address) { *(global int*)address = 1; }", "faulty");
  set_arguments(faulty, cl_ulong{8});
  check(session.enqueue(faulty, {{1}}));
  const bool has_failed = clFinish(session.queue()) != CL_SUCCESS && session.enqueue(faulty, {{1}}) != CL_SUCCESS;
  std::cerr << session.take_messages();
  std::exit(has_failed && !info<cl_bool>(clGetDeviceInfo, session.device(), CL_DEVICE_AVAILABLE) ? 0 : 1);
}

TEST(GpuFault, NamesTheKernelAndLeavesTheProcessAlive) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fault_and_tell(), testing::ExitedWithCode(0), "the GPU faulted in kernel 'faulty': an illegal");
}

}  // namespace
}  // namespace claro::test
