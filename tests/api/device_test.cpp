#include <gtest/gtest.h>

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <set>

#include "common/extensions.h"

namespace claro::test {
namespace {

TEST(NativeKernels, GetACopyOfTheirArgumentsWithBuffersAsPointers) {
  const Session session(CL_DEVICE_TYPE_CPU);
  const auto data = session.buffer(std::vector<cl_int>{1, 2});
  struct Arguments {
    cl_int addend;
    void *data, *nothing;
  } arguments{40, data.get(), &arguments};
  const auto add = [](void* block) {
    const auto& given = *static_cast<Arguments*>(block);
    static_cast<cl_int*>(given.data)[given.nothing ? 0 : 1] += given.addend;
  };
  const cl_mem buffers[] = {data, nullptr};
  const void* places[] = {static_cast<void*>(&arguments.data), static_cast<void*>(&arguments.nothing)};
  const Event gate = session.user_event();
  cl_event wait = gate;
  check(
      clEnqueueNativeKernel(session.queue(), add, &arguments, sizeof arguments, 2, buffers, places, 1, &wait, nullptr));
  arguments = {};
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(session.read(data), (std::vector<cl_int>{1, 42}));
}

TEST(SuggestedLocalSize, IsTheOneThatALaunchGets) {
  Session session;
  const auto suggest = FETCHED(clGetKernelSuggestedLocalWorkSizeKHR);
  const Kernel kernel = session.kernel(
      "kernel void k(global ulong* out) { out[0] = get_local_size(0), out[1] = get_local_size(1); }", "k");
  const auto out = session.buffer<size_t>(2);
  for (const std::vector<size_t>& global : {std::vector<size_t>{1024, 64}, {90, 7}}) {
    session.run(kernel, {global}, out);
    std::vector<size_t> local(2);
    check(suggest(session.queue(), kernel, 2, nullptr, global.data(), local.data()));
    EXPECT_EQ(local, session.read(out));
  }
}

TEST(Uuids, TellTheDeviceFromTheDriver) {
  using Uuid = std::array<cl_uchar, CL_UUID_SIZE_KHR>;
  const Session session;
  const auto device = info<Uuid>(clGetDeviceInfo, session.device(), CL_DEVICE_UUID_KHR);
  EXPECT_NE(device, Uuid{});
  EXPECT_NE(device, info<Uuid>(clGetDeviceInfo, session.device(), CL_DRIVER_UUID_KHR));
}

std::vector<Owned<cl_device_id>> divide(cl_device_id whole, const std::vector<cl_device_partition_property>& way) {
  cl_uint count = 0;
  check(clCreateSubDevices(whole, way.data(), 0, nullptr, &count));
  std::vector<cl_device_id> parts(count);
  check(clCreateSubDevices(whole, way.data(), count, parts.data(), nullptr));
  return {parts.begin(), parts.end()};
}

class SubDevices : public testing::Test {
 protected:
  void SetUp() override {
    if (units_of(root_) < 2) GTEST_SKIP() << "the CPU has one compute unit";
  }

  static cl_uint units_of(cl_device_id device) {
    return info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_COMPUTE_UNITS);
  }

  static Owned<cl_context> context_of(const std::vector<cl_device_id>& devices) {
    return Owned(clCreateContext(nullptr, devices.size(), devices.data(), nullptr, nullptr, nullptr));
  }

  struct Worker {
    pid_t id;
    cpu_set_t processors;
  };

  /// The threads that run a number of independent commands on `device`.
  static std::vector<Worker> workers_of(cl_device_id device) {
    const auto context = context_of({device});
    const Owned queue(clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
    const auto sign = [](void* block) {
      Worker& worker = **static_cast<Worker**>(block);
      worker.id = gettid();
      sched_getaffinity(0, sizeof worker.processors, &worker.processors);
      sched_yield();
    };
    std::vector<Worker> workers(32);
    for (Worker* worker = workers.data(); worker != workers.data() + workers.size(); ++worker)
      check(clEnqueueNativeKernel(queue, sign, static_cast<void*>(&worker), sizeof(void*), 0, nullptr, nullptr, 0,
                                  nullptr, nullptr));
    check(clFinish(queue));
    return workers;
  }

  cl_device_id root_ = Session(CL_DEVICE_TYPE_CPU).device();
};

TEST_F(SubDevices, KeepTheirWorkOnTheirOwnThreads) {
  const auto parts = divide(root_, {CL_DEVICE_PARTITION_EQUALLY, 1, 0});
  EXPECT_EQ(parts.size(), units_of(root_));
  std::set<pid_t> threads{gettid()};
  for (cl_device_id part : parts) {
    const std::vector<Worker> workers = workers_of(part);
    EXPECT_EQ(std::ranges::count(workers, workers[0].id, &Worker::id), workers.size());
    EXPECT_TRUE(threads.insert(workers[0].id).second);
  }
}

TEST_F(SubDevices, ThatComeAndGoLeaveNoTrailOfThreads) {
  std::set<pid_t> threads;
  for (int round = 0; round < 50; ++round)
    threads.insert(workers_of(divide(root_, {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0})[0])[0].id);
  EXPECT_LT(threads.size(), 25);
}

TEST_F(SubDevices, OfAnAffinityDomainStayOnItsProcessors) {
  if (!info<cl_device_affinity_domain>(clGetDeviceInfo, root_, CL_DEVICE_PARTITION_AFFINITY_DOMAIN))
    GTEST_SKIP() << "the processors share every cache";
  cpu_set_t all{};
  for (cl_device_id part :
       divide(root_, {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE, 0})) {
    const cpu_set_t own = workers_of(part)[0].processors;
    EXPECT_EQ(CPU_COUNT(&own), units_of(part));
    CPU_XOR(&all, &all, &own);
  }
  EXPECT_EQ(CPU_COUNT(&all), units_of(root_));
}

TEST_F(SubDevices, ShareBuffersAndTheirParentsCodeAndOutliveTheirHandles) {
  const std::array<cl_device_partition_property, 5> way{CL_DEVICE_PARTITION_BY_COUNTS, 1, units_of(root_) - 1, 0, 0};
  auto parts = divide(root_, {way.begin(), way.end()});
  const std::vector<cl_device_id> devices{parts[0], parts[1], root_};
  EXPECT_EQ(info<cl_device_id>(clGetDeviceInfo, devices[1], CL_DEVICE_PARENT_DEVICE), root_);
  EXPECT_EQ(info<std::remove_const_t<decltype(way)>>(clGetDeviceInfo, devices[1], CL_DEVICE_PARTITION_TYPE), way);
  const auto context = context_of(devices);
  parts.clear();

  const char* source = "kernel void bump(global int* count) { atomic_inc(count); }";
  const Program program(clCreateProgramWithSource(context, 1, &source, nullptr, nullptr));
  check(clBuildProgram(program, 1, &root_, "", nullptr, nullptr));
  EXPECT_EQ(info<cl_build_status>(clGetProgramBuildInfo, program.get(), devices[0], CL_PROGRAM_BUILD_STATUS),
            CL_BUILD_SUCCESS);
  const Kernel kernel = Session::kernel(program, "bump");
  cl_int count = 0;
  const Owned buffer(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof count, &count, nullptr));
  set_arguments(kernel, buffer);
  const size_t items = 100'000;
  for (cl_device_id device : devices) {
    const Owned queue(clCreateCommandQueue(context, device, 0, nullptr));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof count, &count, 0, nullptr, nullptr));
  }
  EXPECT_EQ(count, 3 * items);
}

}  // namespace
}  // namespace claro::test
