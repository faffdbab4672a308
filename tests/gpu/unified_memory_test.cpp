// Unified shared memory in a context that holds a GPU and the CPU. These also run on the mock.

#include <gmock/gmock.h>

#include "common/extensions.h"
#include "gpu/host_cuda.h"

namespace claro::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr size_t kBytes = 16;

class TwoMemories : public testing::Test {
 protected:
  TwoMemories() {
    cl_platform_id platform = nullptr;
    check(clGetPlatformIDs(1, &platform, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &gpu, nullptr));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu, nullptr));
    const cl_device_id both[] = {cpu, gpu};
    const auto hear = [](const char* text, const void*, size_t, void* all) { *static_cast<std::string*>(all) += text; };
    context = create(clCreateContext, nullptr, 2, both, +hear, &heard);
    on_gpu = create(clCreateCommandQueueWithProperties, context.get(), gpu, nullptr);
    on_cpu = create(clCreateCommandQueueWithProperties, context.get(), cpu, nullptr);
  }

  [[nodiscard]] void* allocate_on(cl_device_id device, size_t bytes = kBytes) const {
    return FETCHED(clDeviceMemAllocINTEL)(context, device, nullptr, bytes, 0, nullptr);
  }
  static void copy(cl_command_queue queue, void* to, const void* from, size_t bytes = kBytes) {
    check(FETCHED(clEnqueueMemcpyINTEL)(queue, CL_TRUE, to, from, bytes, 0, nullptr, nullptr));
  }
  /// It stores 7 in each element.
  [[nodiscard]] cl_int launch(cl_command_queue queue, void* target) const {
    const char* source = "kernel void k(global int* target) { target[get_global_id(0)] = 7; }";
    const Program program = create(clCreateProgramWithSource, context.get(), 1, &source, nullptr);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const Kernel kernel = Session::kernel(program, "k");
    check(FETCHED(clSetKernelArgMemPointerINTEL)(kernel, 0, target));
    const size_t items = kBytes / sizeof(cl_int);
    const cl_int status = clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
    check(clFinish(queue));
    return status;
  }

  std::string heard;
  cl_device_id gpu = nullptr, cpu = nullptr;
  Owned<cl_context> context;
  Owned<cl_command_queue> on_gpu, on_cpu;
};

TEST_F(TwoMemories, OnlyAHostAllocationIsInTheHostsMemory) {
  const auto is_in_host_memory = [](void* pointer) {
    int question = 2, type = 0;  // CU_POINTER_ATTRIBUTE_MEMORY_TYPE
    void* answer = &type;
    EXPECT_EQ(cuda("cuPointerGetAttributes", 1, &question, &answer, pointer), 0);
    return type == 1;
  };
  EXPECT_FALSE(is_in_host_memory(allocate_on(gpu)));
  EXPECT_FALSE(is_in_host_memory(FETCHED(clSharedMemAllocINTEL)(context, gpu, nullptr, kBytes, 0, nullptr)));
  EXPECT_TRUE(is_in_host_memory(FETCHED(clHostMemAllocINTEL)(context, nullptr, kBytes, 0, nullptr)));
}

TEST_F(TwoMemories, EitherQueueCopiesAndFillsEitherDevicesMemory) {
  constexpr size_t kCount = 5'000'000, kLarge = kCount * sizeof(cl_ulong);
  void *gpus = allocate_on(gpu, kLarge), *cpus = allocate_on(cpu, kLarge);
  std::vector<cl_ulong> back(kCount);
  cl_ulong value = 0x0102030405060708;
  for (cl_command_queue queue : {on_gpu.get(), on_cpu.get()}) {
    for (const auto& [from, to] : {std::pair{gpus, cpus}, {cpus, gpus}}) {
      ++value;
      check(FETCHED(clEnqueueMemFillINTEL)(queue, from, &value, sizeof value, kLarge, 0, nullptr, nullptr));
      copy(queue, to, from, kLarge);
      copy(queue, back.data(), to, kLarge);
      EXPECT_EQ(std::ranges::count(back, value), kCount);
    }
  }
}

TEST_F(TwoMemories, WhatTheCpuWritesToASharedAllocationReachesTheGpu) {
  void *shared = FETCHED(clSharedMemAllocINTEL)(context, cpu, nullptr, kBytes, 0, nullptr), *gpus = allocate_on(gpu);
  std::array<cl_int, 4> back{};
  check(launch(on_cpu, shared));
  copy(on_gpu, gpus, shared);
  copy(on_gpu, back.data(), gpus);
  EXPECT_THAT(back, ElementsAre(7, 7, 7, 7));
}

TEST_F(TwoMemories, ADeviceAllocationIsRefusedWhereItIsOutOfReach) {
  void *gpus = allocate_on(gpu), *cpus = allocate_on(cpu);
  EXPECT_EQ(launch(on_cpu, gpus), CL_INVALID_OPERATION);
  EXPECT_THAT(heard, HasSubstr("[usm-out-of-reach]: kernel 'k': argument 0"));
  EXPECT_EQ(launch(on_gpu, cpus), CL_INVALID_OPERATION);
  EXPECT_EQ(launch(on_gpu, gpus), CL_SUCCESS);
  EXPECT_EQ(launch(on_cpu, cpus), CL_SUCCESS);
  cl_int status = CL_SUCCESS;
  clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kBytes, gpus, &status);
  EXPECT_EQ(status, CL_INVALID_OPERATION);
  const auto buffer = create(clCreateBuffer, context.get(), 0, kBytes, nullptr);
  EXPECT_EQ(clEnqueueReadBuffer(on_cpu, buffer, CL_TRUE, 0, kBytes, gpus, 0, nullptr, nullptr), CL_INVALID_OPERATION);
}

TEST_F(TwoMemories, AReplayBringsItsBuffersFromTheOtherDevice) {
  const Buffer<cl_int> from{create(clCreateBuffer, context.get(), 0, kBytes, nullptr), 4},
      to{create(clCreateBuffer, context.get(), 0, kBytes, nullptr), 4};
  const CommandBuffer commands(on_gpu);
  commands.copy(from, to);
  commands.fill(from, 0);
  check(commands.finalize());
  for (const cl_int value : {1, 2}) {
    std::array<cl_int, 4> words{value, value, value, value};
    check(clEnqueueWriteBuffer(on_cpu, from, CL_TRUE, 0, kBytes, words.data(), 0, nullptr, nullptr));
    check(commands.enqueue());
    check(clFinish(on_gpu));
    words = {};
    check(clEnqueueReadBuffer(on_cpu, to, CL_TRUE, 0, kBytes, words.data(), 0, nullptr, nullptr));
    EXPECT_THAT(words, testing::Each(value));
  }
}

TEST_F(TwoMemories, SharedAllocationsDoNotOutgrowTheGpu) {
  if (!is_mock()) GTEST_SKIP() << "it would take all of a real GPU's memory";
  const auto bytes = info<cl_ulong>(clGetDeviceInfo, gpu, CL_DEVICE_GLOBAL_MEM_SIZE) / 8 * 5;
  cl_int status = CL_SUCCESS;
  const auto allocate = [&] { return FETCHED(clSharedMemAllocINTEL)(context, gpu, nullptr, bytes, 0, &status); };
  void* first = allocate();
  EXPECT_EQ(allocate(), nullptr);
  EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  check(FETCHED(clMemFreeINTEL)(context, first));
  EXPECT_NE(allocate(), nullptr);
}

}  // namespace
}  // namespace claro::test
