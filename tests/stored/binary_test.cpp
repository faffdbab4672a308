#include <gtest/gtest.h>

#include "common/opencl_fixture.h"
#include "support/files.h"

namespace claro::test {
namespace {

struct Version1Binary : testing::Test, Session {
  Kernel stored_kernel(const char* name) {
    const Bytes bytes = read_file(CLARO_STORED "/version-1.clbin").value();
    const size_t size = bytes.size();
    const auto* start = reinterpret_cast<const unsigned char*>(bytes.data());
    cl_device_id target = device();
    const Program loaded = create(clCreateProgramWithBinary, context(), 1, &target, &size, &start, nullptr);
    check(clBuildProgram(loaded, 0, nullptr, nullptr, nullptr, nullptr));
    return kernel(loaded, name);
  }
};

TEST_F(Version1Binary, HasItsArgumentsLocalMemoryAndBuiltins) {
  struct Settings {
    cl_int add;
    cl_float scale;
  };
  const Kernel sums = stored_kernel("sums");
  EXPECT_EQ(info_text(clGetKernelArgInfo, sums.get(), 2, CL_KERNEL_ARG_NAME), "settings");
  const auto out = buffer<cl_float>(2);
  run(sums, {{16}, {8}}, out, Local{8 * sizeof(cl_float)}, Settings{100, 2});
  for (const cl_float sum : read(out)) EXPECT_FLOAT_EQ(sum, 156);
}

TEST_F(Version1Binary, HasItsVariablesAndBlocks) {
  const auto children = device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const auto out = buffer<cl_int>(2);
  run(stored_kernel("parent"), {{1}}, out);
  EXPECT_EQ(read(out), (std::vector{40, 41}));
}

TEST_F(Version1Binary, HasItsImagesSamplersAndPrintf) {
  std::array<cl_uint, 2> pixels{5, 7};
  const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, pixels.size(), 1};
  const auto picture = create(clCreateImage, context(), CL_MEM_COPY_HOST_PTR, &format, &shape, pixels.data());
  const auto out = buffer<cl_uint>(1);
  testing::internal::CaptureStdout();
  run(stored_kernel("pixel"), {{1}}, out, picture);
  EXPECT_EQ(read(out)[0], 7);
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "pixel 7\n");
}

}  // namespace
}  // namespace claro::test
