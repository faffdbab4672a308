#include <CL/cl_ext.h>
#include <gtest/gtest.h>

#include <array>

#include "common/opencl_fixture.h"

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
  const auto suggest = reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(
      clGetExtensionFunctionAddressForPlatform(session.platform(), "clGetKernelSuggestedLocalWorkSizeKHR"));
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

}  // namespace
}  // namespace claro::test
