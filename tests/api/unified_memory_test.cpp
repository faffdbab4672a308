// cl_intel_unified_shared_memory.

#include <CL/cl_ext.h>
#include <gmock/gmock.h>

#include <array>
#include <thread>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using testing::ElementsAre;

#define FETCHED(name) reinterpret_cast<name##_fn>(clGetExtensionFunctionAddressForPlatform(platform(), #name))

struct UnifiedMemory : testing::Test, Session {
  UnifiedMemory() : Session(CL_DEVICE_TYPE_CPU) {}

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

TEST(UnifiedMemoryOfTheFirstDevice, IsThereIfItIsListed) {
  const Session session;
  const bool is_listed =
      info_text(clGetDeviceInfo, session.device(), CL_DEVICE_EXTENSIONS).find("unified_shared") != std::string::npos;
  EXPECT_EQ(is_listed, !session.is_gpu());
  const auto allocate = reinterpret_cast<clHostMemAllocINTEL_fn>(
      clGetExtensionFunctionAddressForPlatform(session.platform(), "clHostMemAllocINTEL"));
  cl_int status = CL_SUCCESS;
  allocate(session.context(), nullptr, 4, 0, &status);
  EXPECT_EQ(status, is_listed ? CL_SUCCESS : CL_INVALID_OPERATION);
  EXPECT_EQ(info<cl_bitfield>(clGetDeviceInfo, session.device(), CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL) != 0,
            is_listed);
}

}  // namespace
}  // namespace claro::test
