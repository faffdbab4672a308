// The NVIDIA device in a process that has other business: CUDA of its own, exit handlers, other queues.

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <thread>

#include "common/environment.h"
#include "common/extensions.h"
#include "common/new_process.h"
#include "gpu/host_cuda.h"
#include "support/files.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

void* use_primary_context() {
  void* context = nullptr;
  EXPECT_EQ(cuda("cuDevicePrimaryCtxRetain", &context, 0), 0);
  EXPECT_EQ(cuda("cuCtxPushCurrent_v2", context), 0);
  return context;
}

/// Builds, launches, allocates, copies, replays and releases.
void expect_working(Session& session, const std::string& name = "k") {
  const auto words = session.buffer(std::vector<cl_uint>{1, 2});
  session.run(session.kernel("kernel void " + name + "() {}", name), {{1}});
  clSVMFree(session.context(), clSVMAlloc(session.context(), CL_MEM_READ_WRITE, 64, 0));
  check(FETCHED(clMemFreeINTEL)(session.context(),
                                FETCHED(clSharedMemAllocINTEL)(session.context(), nullptr, nullptr, 64, 0, nullptr)));
  const auto copied = session.buffer<cl_uint>(2);
  const CommandBuffer commands(session.queue());
  commands.fill(copied, 9);
  commands.copy(words, copied);
  check(commands.finalize());
  check(commands.enqueue());
  EXPECT_THAT(session.read(copied), ElementsAre(1, 2));
}

TEST_IN_NEW_PROCESS(AGraphIsCapturedWhileKernelsRun) {
  Session session(CL_DEVICE_TYPE_GPU);
  use_primary_context();
  void *stream = nullptr, *graph = nullptr;
  ASSERT_EQ(cuda("cuStreamCreate", &stream, 1), 0);
  ASSERT_EQ(cuda("cuStreamBeginCapture_v2", stream, 0), 0);
  expect_working(session);
  std::thread([&] { expect_working(session, "on_another_thread"); }).join();
  EXPECT_EQ(cuda("cuStreamEndCapture", stream, &graph), 0);
}

/// Others may be using a real GPU.
TEST_ON_MOCK(TheHostResetsItsCudaContext) {
  Session session(CL_DEVICE_TYPE_GPU);
  use_primary_context();
  ASSERT_EQ(cuda("cuDevicePrimaryCtxReset_v2", 0), 0);
  expect_working(session);
}

TEST_IN_NEW_PROCESS(ThreadsAndCallbacksKeepTheirCudaContext) {
  Session session(CL_DEVICE_TYPE_GPU);
  static const auto current = [] {
    void* context = nullptr;
    cuda("cuCtxGetCurrent", &context);
    return context;
  };
  expect_working(session);
  EXPECT_EQ(current(), nullptr);

  std::atomic<int> calls_without_context = 0, calls = 0;
  std::pair counters{&calls_without_context, &calls};
  const Event gate = session.user_event();
  cl_event after = gate, marker = nullptr;
  check(clEnqueueMarkerWithWaitList(session.queue(), 1, &after, &marker));
  const Event owner(marker);
  const auto count = [](cl_event, cl_int, void* data) {
    auto [without_context, all] = *static_cast<decltype(counters)*>(data);
    *without_context += current() == nullptr;
    ++*all;
  };
  check(clSetEventCallback(marker, CL_COMPLETE, count, &counters));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  while (calls == 0) std::this_thread::yield();
  EXPECT_EQ(calls_without_context, 1);

  const void* primary = use_primary_context();
  expect_working(session);
  EXPECT_EQ(current(), primary);
}

TEST_IN_NEW_PROCESS(AnEarlyExitHandlerStillHasTheGpu) {
  static Session* session = nullptr;
  std::ignore = std::atexit([] {
    const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
    expect_working(*session, "late");
    // It also gets on without a call that waits.
    cl_event marker = nullptr;
    check(clEnqueueMarkerWithWaitList(session->queue(), 0, nullptr, &marker));
    check(clFlush(session->queue()));
    while (info<cl_int>(clGetEventInfo, marker, CL_EVENT_COMMAND_EXECUTION_STATUS) != CL_COMPLETE) sched_yield();
    if (testing::Test::HasFailure()) _exit(1);
  });
  session = new Session(CL_DEVICE_TYPE_GPU);
  expect_working(*session);
}

TEST_IN_NEW_PROCESS(AKernelWithLoopsRunsTunedCodeFromItsFirstLaunch) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  Session session(CL_DEVICE_TYPE_GPU);
  const Kernel kernel = session.kernel(
      "kernel void k(global int* p, int n) { for (int i = 0; i < n; ++i) p[get_global_id(0)] += i; }", "k");
  const auto words = session.buffer<cl_int>(1024);
  session.run(kernel, {{1024}, {256}}, words, 2);
  check(clFinish(session.queue()));
  if (is_mock()) {
    EXPECT_EQ(cuda("cuMockCountTunedLaunches"), 1);
    return;
  }
  for (int n = 3; n < 7; ++n) session.run(kernel, {{1024}, {256}}, words, n);
  EXPECT_EQ(session.read(words), std::vector<cl_int>(1024, 1 + 3 + 6 + 10 + 15));
}

TEST_ON_MOCK(LaunchesBehindABusyGpuWaitForTunedCode) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  Session session(CL_DEVICE_TYPE_GPU);
  const Kernel kernel = session.kernel(
      "kernel void gated(global int* p, int n) { for (int i = 0; i < n; ++i) p[get_global_id(0)] += i; }", "gated");
  const auto words = session.buffer<cl_int>(1024);
  for (int n = 2; n < 7; ++n) {
    set_arguments(kernel, words, n);
    check(session.enqueue(kernel, {{1024}, {256}}));
    cuda("cuMockAwaitGated");
  }
  cuda("cuMockOpenGate");
  check(clFinish(session.queue()));
  EXPECT_EQ(cuda("cuMockCountTunedLaunches"), 5);
}

TEST_IN_NEW_PROCESS(TheProcessExitsWhileKernelsAreTuned) {
  using namespace std::chrono_literals;
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  for (const auto pause : {0ms, 20ms, 40ms, 80ms}) {
    expect_clean_exit(fork_to([&] {
      Session session(CL_DEVICE_TYPE_GPU);
      const Kernel kernel = session.kernel("kernel void k(global int* p, int n) { p[get_global_id(0)] += n; }", "k");
      const auto words = session.buffer<cl_int>(1024);
      for (int launch = 0; launch < 9; ++launch) {
        session.run(kernel, {{1024}}, words, 3);
        if (launch == 0) std::this_thread::sleep_for(60ms);
      }
      std::this_thread::sleep_for(pause);
    }));
  }
}

TEST_ON_MOCK(CallsDoNotWaitForAnotherQueuesKernel) {
  Session session(CL_DEVICE_TYPE_GPU);
  Kernel used = session.kernel("kernel void used() {}", "used");
  const Kernel gated = session.kernel("kernel void gated() {}", "gated");
  const Kernel unused = session.kernel("kernel void unused() {}", "unused");
  session.run(used, {{1}});
  void* shared = clSVMAlloc(session.context(), CL_MEM_READ_WRITE, 64, 0);
  const auto other = session.make_queue(0);
  const size_t one = 1;
  check(clEnqueueNDRangeKernel(other, gated, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
  cuda("cuMockAwaitGated");

  used.reset();
  clSVMFree(session.context(), shared);
  check(session.enqueue(unused, {{1}}));
  cuda("cuMockOpenGate");
  check(clFinish(other));
  check(clFinish(session.queue()));
  while (cuda("cuMockCountLibraries") != 2) std::this_thread::yield();
}

TEST_IN_NEW_PROCESS(CountingPlatformsAndCpusLeavesCudaAlone) {
  // Two entries make the loader sort them.
  const std::filesystem::path vendors = getenv("OCL_ICD_VENDORS"),
                              folder = testing::TempDir() + std::to_string(getpid());
  std::filesystem::create_directory(folder);
  std::filesystem::copy(vendors / "claro.icd", folder);
  std::ofstream(folder / "other.icd") << "libpocl.so.2\n";
  const ScopedVariable both("OCL_ICD_VENDORS", folder.string() + "/");
  std::array<cl_platform_id, 2> platforms{};
  cl_uint count = 0;
  check(clGetPlatformIDs(platforms.size(), platforms.data(), &count));
  std::filesystem::remove_all(folder);
  cl_platform_id claro = platforms[info_text(clGetPlatformInfo, platforms[0], CL_PLATFORM_NAME) != "Claro"];
  check(clGetDeviceIDs(claro, CL_DEVICE_TYPE_CPU, 0, nullptr, &count));
  EXPECT_EQ(dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD), nullptr);

  int gpus = 0;
  check(clGetDeviceIDs(claro, CL_DEVICE_TYPE_GPU, 0, nullptr, &count));
  cuda("cuDeviceGetCount", &gpus);
  EXPECT_EQ(count, gpus);
}

TEST_ON_REAL_GPU(SmallSharedAllocationsLeaveTheHostItsMappings) {
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto mappings = [] { return std::ranges::count(read_file("/proc/self/maps").value(), '\n'); };
  const auto allocate = [&] { return static_cast<size_t*>(clSVMAlloc(session.context(), 0, sizeof(size_t), 0)); };
  clSVMFree(session.context(), allocate());
  const auto before = mappings();
  std::vector<size_t*> nodes(4000);
  std::ranges::generate(nodes, allocate);
  EXPECT_LT(mappings() - before, 400);

  for (size_t index = 0; index < nodes.size(); ++index) {
    check(clEnqueueSVMMap(session.queue(), CL_TRUE, CL_MAP_WRITE, nodes[index], sizeof(size_t), 0, nullptr, nullptr));
    *nodes[index] = index;
  }
  for (size_t index = 0; index < nodes.size(); ++index) {  // each outlives its neighbour
    EXPECT_EQ(*nodes[index], index);
    check(clEnqueueSVMUnmap(session.queue(), nodes[index], 0, nullptr, nullptr));
    check(clFinish(session.queue()));
    clSVMFree(session.context(), nodes[index]);
  }
}

}  // namespace
}  // namespace claro::test
