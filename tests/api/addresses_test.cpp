// The addresses that the host may learn: those of buffers, and those of program-scope variables.

#include <gmock/gmock.h>

#include <array>

#include "common/extensions.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

constexpr cl_mem_properties kFixed[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};

struct Addresses : testing::Test, Session {
  template <class T>
  [[nodiscard]] Buffer<T> addressed(size_t count) const {
    return {create(clCreateBufferWithProperties, context(), kFixed, 0, count * sizeof(T), nullptr), count};
  }
  static cl_ulong address_of(cl_mem memory) {
    return info<cl_ulong>(clGetMemObjectInfo, memory, CL_MEM_DEVICE_ADDRESS_EXT);
  }
};

TEST_F(Addresses, KernelsReachNewBuffersThroughThem) {
  const auto direct = addressed<cl_int>(4), declared = addressed<cl_int>(2), undeclared = addressed<cl_int>(2);
  const std::vector table{address_of(declared), address_of(undeclared)};
  const Kernel store = kernel(R"(
    kernel void k(global int* direct, global ulong* table, global int* unused) {
      *direct = 1;
      *(global int*)table[0] = 2;
      *(global int*)table[1] = 3;
    })",
                              "k");
  const auto pointers = buffer(table);
  check(FETCHED(clSetKernelArgDevicePointerEXT)(store, 0, address_of(direct) + 8));
  set_argument(store, 1, pointers);
  check(FETCHED(clSetKernelArgDevicePointerEXT)(store, 2, address_of(addressed<cl_int>(1))));
  check(clSetKernelExecInfo(store, CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT, sizeof table[0], table.data()));
  run(store, {{1}});
  EXPECT_THAT(read(direct), ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(read(declared), ElementsAre(2, 0));
  EXPECT_THAT(read(undeclared), ElementsAre(3, 0));
}

TEST_F(Addresses, ASubBufferIsAtItsOriginAndAnArgumentMustBeAPointer) {
  const auto whole = addressed<cl_char>(512);
  const cl_buffer_region region{256, 8};
  EXPECT_EQ(address_of(create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region)),
            address_of(whole) + 256);
  EXPECT_EQ(FETCHED(clSetKernelArgDevicePointerEXT)(kernel("kernel void k(long n) {}", "k"), 0, 0),
            CL_INVALID_ARG_INDEX);
}

TEST_F(Addresses, KernelsOfEveryDeviceSeeTheSameContents) {
  std::array<cl_device_id, 2> devices{device()};
  check(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_CPU, 1, &devices[1], nullptr));
  const cl_uint count = is_gpu() ? 2 : 1;
  const auto all = create(clCreateContext, nullptr, count, devices.data(), nullptr, nullptr);
  const auto counter = create(clCreateBufferWithProperties, all.get(), kFixed, 0, sizeof(cl_int), nullptr);
  const auto addresses = info<std::array<cl_ulong, 2>>(clGetMemObjectInfo, counter.get(), CL_MEM_DEVICE_ADDRESS_EXT);
  const char* source = "kernel void k(global int* counter) { ++*counter; }";
  const Program made = create(clCreateProgramWithSource, all.get(), 1, &source, nullptr);
  check(clBuildProgram(made, 0, nullptr, "", nullptr, nullptr));
  const Kernel raise = kernel(made, "k");
  for (cl_uint turn = 0; turn < 4; ++turn) {
    const auto own = create(clCreateCommandQueueWithProperties, all.get(), devices[turn % count], nullptr);
    check(FETCHED(clSetKernelArgDevicePointerEXT)(raise, 0, addresses[turn % count]));
    check(clEnqueueTask(own, raise, 0, nullptr, nullptr));
    cl_uint seen = 0;
    check(clEnqueueReadBuffer(own, counter, CL_TRUE, 0, sizeof seen, &seen, 0, nullptr, nullptr));
    EXPECT_EQ(seen, turn + 1);
  }
}

constexpr std::string_view kVariables = R"(
  global int first = 1, table[3] = {10, 20, 30};
  static global int hidden;
  kernel void k() { table[2] += first + table[1] + hidden++; })";

TEST_F(Addresses, CommandsReadAndWriteAVariable) {
  const Program made = build(kVariables, "-cl-std=CL3.0");
  const auto read_variable = FETCHED(clEnqueueReadGlobalVariableINTEL);
  const cl_int five = 5;
  std::array<cl_int, 3> seen{};
  check(FETCHED(clEnqueueWriteGlobalVariableINTEL)(queue(), made, "table", CL_FALSE, 4, 4, &five, 0, nullptr, nullptr));
  check(read_variable(queue(), made, "table", CL_TRUE, 12, 0, seen.data(), 0, nullptr, nullptr));
  EXPECT_THAT(seen, ElementsAre(10, 5, 30));
  EXPECT_EQ(read_variable(queue(), made, "table", CL_TRUE, 8, 8, seen.data(), 0, nullptr, nullptr), CL_INVALID_VALUE);
  EXPECT_EQ(read_variable(queue(), made, "hidden", CL_TRUE, 4, 0, seen.data(), 0, nullptr, nullptr),
            CL_INVALID_ARG_VALUE);
}

TEST_F(Addresses, AVariableIsNotTheHostsToFree) {
  Program made = build("global int only; kernel void k() { ++only; }", "-cl-std=CL3.0");
  void* variable = nullptr;
  check(FETCHED(clGetDeviceGlobalVariablePointerINTEL)(device(), made, "only", nullptr, &variable));
  const auto type = [&] {
    return info<cl_uint>(FETCHED(clGetMemAllocInfoINTEL), context(), variable, CL_MEM_ALLOC_TYPE_INTEL);
  };
  EXPECT_EQ(FETCHED(clMemFreeINTEL)(context(), variable), CL_INVALID_VALUE);
  EXPECT_EQ(FETCHED(clMemBlockingFreeINTEL)(context(), variable), CL_INVALID_VALUE);
  clSVMFree(context(), variable);
  EXPECT_THAT(take_messages(), testing::HasSubstr("[svm-allocation]"));
  check(clEnqueueSVMFree(queue(), 1, &variable, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(type(), CL_MEM_TYPE_DEVICE_INTEL);
  made.reset();
  EXPECT_EQ(type(), CL_MEM_TYPE_UNKNOWN_INTEL);
}

TEST_F(Addresses, CopiesOfAVariableFollowTheKernelsBeforeThem) {
  Program made = build(kVariables, "-cl-std=CL3.0");
  size_t bytes = 0;
  void* table = nullptr;
  check(FETCHED(clGetDeviceGlobalVariablePointerINTEL)(device(), made, "table", &bytes, &table));
  EXPECT_EQ(bytes, 12);
  const Event gate = user_event();
  cl_event wait = gate;
  std::array<cl_int, 3> by_address{};
  cl_int by_name = 0;
  check(clEnqueueTask(queue(), kernel(made, "k"), 1, &wait, nullptr));
  check(clEnqueueSVMMemcpy(queue(), CL_FALSE, by_address.data(), table, bytes, 0, nullptr, nullptr));
  check(
      FETCHED(clEnqueueReadGlobalVariableINTEL)(queue(), made, "table", CL_FALSE, 4, 8, &by_name, 0, nullptr, nullptr));
  made.reset();
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue()));
  EXPECT_THAT(by_address, ElementsAre(10, 20, 51));
  EXPECT_EQ(by_name, 51);
}

}  // namespace
}  // namespace claro::test
