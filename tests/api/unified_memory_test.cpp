// cl_intel_unified_shared_memory. The tests without `Kernel` in their names also run on the mock of libcuda.

#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "common/extensions.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

struct UnifiedMemory : testing::Test, Session {
  cl_int* shared(size_t count, const cl_mem_properties_intel* properties = nullptr, cl_int* status = nullptr) const {
    return static_cast<cl_int*>(
        FETCHED(clSharedMemAllocINTEL)(context(), device(), properties, count * sizeof(cl_int), 0, status));
  }
  template <class T>
  T about(const void* pointer, cl_mem_info_intel name) const {
    return info<T>(FETCHED(clGetMemAllocInfoINTEL), context(), pointer, name);
  }
  cl_int release(void* pointer) const { return FETCHED(clMemBlockingFreeINTEL)(context(), pointer); }
};

TEST_F(UnifiedMemory, KernelsAndCommandsReachEveryKind) {
  auto* on_host = static_cast<cl_int*>(FETCHED(clHostMemAllocINTEL)(context(), nullptr, 16, 0, nullptr));
  auto* on_device = static_cast<cl_int*>(FETCHED(clDeviceMemAllocINTEL)(context(), device(), nullptr, 16, 0, nullptr));
  cl_int* both = shared(4);
  const cl_int seven = 7, counting[] = {1, 2, 3, 4};
  check(FETCHED(clEnqueueMemFillINTEL)(queue(), both, &seven, sizeof seven, 16, 0, nullptr, nullptr));
  check(FETCHED(clEnqueueMemsetINTEL)(queue(), both + 3, 0x100, 4, 0, nullptr, nullptr));
  check(FETCHED(clEnqueueMigrateMemINTEL)(queue(), both, 16, CL_MIGRATE_MEM_OBJECT_HOST, 0, nullptr, nullptr));
  cl_event copy = nullptr;
  check(FETCHED(clEnqueueMemcpyINTEL)(queue(), CL_FALSE, on_device, counting, 16, 0, nullptr, &copy));
  EXPECT_EQ(info<cl_command_type>(clGetEventInfo, Event(copy).get(), CL_EVENT_COMMAND_TYPE), CL_COMMAND_MEMCPY_INTEL);

  const Kernel sum = kernel(R"(typedef struct { global int *a, *b; } Pair;
                               kernel void k(global int* out, Pair in) {
                                 const size_t i = get_global_id(0);
                                 out[i] = 10 * in.a[i] + in.b[i];
                               })",
                            "k", "-cl-std=CL2.0");
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL, sizeof yes, &yes));
  check(clSetKernelExecInfo(sum, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL, sizeof both, static_cast<void*>(&both)));
  check(FETCHED(clSetKernelArgMemPointerINTEL)(sum, 0, on_host));
  set_argument(sum, 1, std::array{on_device, both});
  check(enqueue(sum, {{4}}));
  check(clFinish(queue()));
  EXPECT_THAT(std::vector(on_host, on_host + 4), ElementsAre(17, 27, 37, 40));
  for (cl_int* each : {on_host, on_device, both}) check(FETCHED(clMemFreeINTEL)(context(), each));
}

TEST_F(UnifiedMemory, AnAllocationIsKnownByAnyOfItsAddressesUntilItIsFreed) {
  const cl_mem_properties_intel properties[] = {CL_MEM_ALLOC_FLAGS_INTEL, CL_MEM_ALLOC_WRITE_COMBINED_INTEL, 0};
  cl_int* start = shared(8, properties);
  EXPECT_EQ(about<cl_uint>(start + 7, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_SHARED_INTEL);
  EXPECT_EQ(about<void*>(start + 7, CL_MEM_ALLOC_BASE_PTR_INTEL), start);
  EXPECT_EQ(about<size_t>(start + 7, CL_MEM_ALLOC_SIZE_INTEL), 32);
  EXPECT_EQ(about<cl_device_id>(start, CL_MEM_ALLOC_DEVICE_INTEL), device());
  EXPECT_EQ(about<cl_bitfield>(start, CL_MEM_ALLOC_FLAGS_INTEL), CL_MEM_ALLOC_WRITE_COMBINED_INTEL);
  EXPECT_EQ(about<cl_uint>(start + 8, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(release(start + 1), CL_INVALID_VALUE);
  EXPECT_EQ(release(start), CL_SUCCESS);
  EXPECT_EQ(about<cl_uint>(start, CL_MEM_ALLOC_TYPE_INTEL), CL_MEM_TYPE_UNKNOWN_INTEL);
  EXPECT_EQ(release(start), CL_INVALID_VALUE);
  EXPECT_EQ(release(nullptr), CL_SUCCESS);
}

TEST_F(UnifiedMemory, BadAllocationsAreRefused) {
  const auto status_of = [&](size_t count, std::vector<cl_mem_properties_intel> properties) {
    cl_int status = CL_SUCCESS;
    EXPECT_EQ(shared(count, properties.data(), &status), nullptr);
    return status;
  };
  constexpr cl_bitfield kBothPlaces =
      CL_MEM_ALLOC_INITIAL_PLACEMENT_DEVICE_INTEL | CL_MEM_ALLOC_INITIAL_PLACEMENT_HOST_INTEL;
  EXPECT_EQ(status_of(0, {0}), CL_INVALID_BUFFER_SIZE);
  EXPECT_EQ(status_of(1, {CL_MEM_FLAGS, 0, 0}), CL_INVALID_PROPERTY);
  EXPECT_EQ(status_of(1, {CL_MEM_ALLOC_FLAGS_INTEL, kBothPlaces, 0}), CL_INVALID_PROPERTY);
}

TEST_F(UnifiedMemory, ABlockingFreeWaitsForTheCommandsOfAQueueThatIsReleased) {
  cl_int* from = shared(1);
  cl_int to = 0;
  *from = 5;
  const Event gate = user_event();
  cl_event wait = gate;
  check(FETCHED(clEnqueueMemcpyINTEL)(make_queue(0), CL_FALSE, &to, from, sizeof to, 1, &wait, nullptr));
  const std::jthread opener([&] { clSetUserEventStatus(gate, CL_COMPLETE); });
  check(release(from));
  EXPECT_EQ(to, 5);
}

TEST_F(UnifiedMemory, ABlockingFreeDoesNotWaitForAMarker) {
  const Event gate = user_event();
  cl_event wait = gate;
  check(clEnqueueMarkerWithWaitList(queue(), 1, &wait, nullptr));
  EXPECT_EQ(release(shared(1)), CL_SUCCESS);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
}

TEST_F(UnifiedMemory, ACopyFollowsAKernelThatWritesPlainMemoryThroughAStoredPointer) {
  if (!(info<cl_bitfield>(clGetDeviceInfo, device(), CL_DEVICE_SVM_CAPABILITIES) & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM))
    GTEST_SKIP() << "the device does not reach plain memory";
  const Kernel store = kernel(R"(kernel void k(ulong address) {
                                   for (volatile int i = 0; i < 1000000; ++i) {}
                                   *(global int*)address = 7;
                                 })",
                              "k");
  cl_int plain = 0, *copy = shared(1);
  const cl_bool yes = CL_TRUE;
  check(clSetKernelExecInfo(store, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL, sizeof yes, &yes));
  set_arguments(store, reinterpret_cast<cl_ulong>(&plain));
  check(enqueue(store, {{1}}));
  check(FETCHED(clEnqueueMemcpyINTEL)(queue(), CL_FALSE, copy, &plain, sizeof plain, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(*copy, 7);
  check(release(copy));
}

TEST_F(UnifiedMemory, EveryKindStartsAsZerosAndIsCopiedToEveryOther) {
  constexpr size_t kCount = 100'000, kBytes = kCount * sizeof(cl_int);
  std::vector<cl_int> plain(kCount), back(kCount);
  const std::array<void*, 4> places{FETCHED(clHostMemAllocINTEL)(context(), nullptr, kBytes, 0, nullptr),
                                    FETCHED(clDeviceMemAllocINTEL)(context(), device(), nullptr, kBytes, 4096, nullptr),
                                    shared(kCount), plain.data()};
  const auto copy = [&](void* to, const void* from) {
    check(FETCHED(clEnqueueMemcpyINTEL)(queue(), to == back.data(), to, from, kBytes, 0, nullptr, nullptr));
  };
  EXPECT_EQ(reinterpret_cast<uintptr_t>(places[1]) % 4096, 0);
  for (void* place : places) {
    copy(back.data(), place);
    EXPECT_EQ(std::ranges::count(back, 0), kCount);
  }
  cl_int value = 0;
  for (void* from : places) {
    for (void* to : places) {
      if (to == from) continue;
      ++value;
      check(FETCHED(clEnqueueMemFillINTEL)(queue(), from, &value, sizeof value, kBytes, 0, nullptr, nullptr));
      copy(to, from);
      copy(back.data(), to);
      EXPECT_EQ(std::ranges::count(back, value), kCount) << value;
    }
  }
  for (void* place : std::span(places).first(3)) check(release(place));
}

TEST_F(UnifiedMemory, AKernelFollowsAListThatTheHostChangesWithoutMapping) {
  struct Node {
    Node* next;
    cl_int value;
  };
  auto *first = reinterpret_cast<Node*>(shared(4)),
       *second = static_cast<Node*>(FETCHED(clHostMemAllocINTEL)(context(), nullptr, sizeof(Node), 0, nullptr));
  const Kernel walk = kernel(R"(typedef struct Node { global struct Node* next; int value; } Node;
                                kernel void k(global Node* node) { for (; node; node = node->next) node->value *= 2; })",
                             "k", "-cl-std=CL2.0");
  check(FETCHED(clSetKernelArgMemPointerINTEL)(walk, 0, first));
  for (const cl_int value : {1, 5}) {
    *first = {second, value};
    *second = {nullptr, value + 1};
    check(enqueue(walk, {{1}}));
    check(clFinish(queue()));
    EXPECT_THAT((std::array{first->value, second->value}), ElementsAre(2 * value, 2 * value + 2));
  }
  for (Node* node : {first, second}) check(release(node));
}

}  // namespace
}  // namespace claro::test
