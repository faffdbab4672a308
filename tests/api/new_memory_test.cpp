// New memory reads as zeros. Tests without "Kernel" in their names also run on the mock of the GPU.

#include <gtest/gtest.h>

#include <algorithm>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using Bytes = std::vector<cl_uchar>;

constexpr cl_uchar kOld = 0x55, kNew = 7;

struct NewMemory : testing::TestWithParam<size_t>, Session {
  const size_t size = GetParam();

  /// It is likely to get the memory of one that held other bytes.
  [[nodiscard]] Buffer<cl_uchar> fresh(cl_mem_flags flags = 0) const {
    for (int round = 0; round < 2; ++round) buffer(Bytes(size, kOld)).reset();
    return {create(clCreateBuffer, context(), flags, size, nullptr), size};
  }

  [[nodiscard]] Bytes zeros_but(size_t offset, size_t count) const {
    Bytes bytes(size);
    std::fill_n(&bytes[offset], count, kNew);
    return bytes;
  }

  static void fill(cl_command_queue in, cl_mem target, size_t offset, size_t count) {
    check(clEnqueueFillBuffer(in, target, &kNew, 1, offset, count, 0, nullptr, nullptr));
  }

  [[nodiscard]] cl_uchar* map(cl_mem target, cl_map_flags flags, size_t offset, size_t count) const {
    return static_cast<cl_uchar*>(
        clEnqueueMapBuffer(queue(), target, CL_TRUE, flags, offset, count, 0, nullptr, nullptr, nullptr));
  }
};

// Each size has its own way of getting memory on the CPU.
INSTANTIATE_TEST_SUITE_P(Sizes, NewMemory, testing::Values(1024, 64 << 10, 3 << 20));

TEST_P(NewMemory, IsZerosHoweverItIsFirstRead) {
  const Bytes zeros(size);
  EXPECT_TRUE(read(fresh()) == zeros);

  const auto copy = buffer(Bytes(size, kOld));
  check(clEnqueueCopyBuffer(queue(), fresh(), copy, 0, 0, size, 0, nullptr, nullptr));
  EXPECT_TRUE(read(copy) == zeros);

  for (const cl_map_flags flags : {CL_MAP_READ, CL_MAP_WRITE, CL_MAP_WRITE_INVALIDATE_REGION}) {
    const auto mapped = fresh(CL_MEM_ALLOC_HOST_PTR);
    cl_uchar* view = map(mapped, flags, 0, size);
    EXPECT_TRUE(Bytes(view, view + size) == zeros);
    check(clEnqueueUnmapMemObject(queue(), mapped, view, 0, nullptr, nullptr));
    EXPECT_TRUE(read(mapped) == zeros);
  }

  const auto moved = fresh();
  cl_mem handle = moved;
  check(clEnqueueMigrateMemObjects(queue(), 1, &handle, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr));
  EXPECT_TRUE(read(moved) == zeros);
}

TEST_P(NewMemory, IsZerosWhenTheCpuInvalidatesItInAContextOfAllDevices) {
  const auto all = create(clCreateContextFromType, nullptr, CL_DEVICE_TYPE_ALL, nullptr, nullptr);
  const Session cpu(CL_DEVICE_TYPE_CPU);
  const auto on_cpu = create(clCreateCommandQueueWithProperties, all.get(), cpu.device(), nullptr);
  for (int round = 0; round < 3; ++round) {
    const auto target = create(clCreateBuffer, all.get(), 0, size, nullptr);
    auto* view = static_cast<cl_uchar*>(clEnqueueMapBuffer(on_cpu, target, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0,
                                                           size, 0, nullptr, nullptr, nullptr));
    EXPECT_EQ(std::count(view, view + size, 0), size);
    std::fill_n(view, size, kOld);
    check(clEnqueueUnmapMemObject(on_cpu, target, view, 0, nullptr, nullptr));
    check(clFinish(on_cpu));
  }
}

TEST_P(NewMemory, IsZerosAroundWhatIsWritten) {
  const auto filled = fresh(), mapped = fresh(), boxed = fresh();
  fill(queue(), filled, 100, 50);
  EXPECT_TRUE(read(filled) == zeros_but(100, 50));

  cl_uchar* view = map(mapped, CL_MAP_WRITE_INVALIDATE_REGION, 0, 200);
  std::fill_n(view, 200, kNew);
  check(clEnqueueUnmapMemObject(queue(), mapped, view, 0, nullptr, nullptr));
  EXPECT_TRUE(read(mapped) == zeros_but(0, 200));

  const Bytes source(2, kNew);
  const size_t origin[3] = {}, region[] = {1, 2, 1};
  check(clEnqueueWriteBufferRect(queue(), boxed, CL_TRUE, origin, origin, region, size / 2, 0, 0, 0, source.data(), 0,
                                 nullptr, nullptr));
  Bytes wanted = zeros_but(0, 1);
  wanted[size / 2] = kNew;
  EXPECT_TRUE(read(boxed) == wanted);
}

TEST_P(NewMemory, KeepsWhatAnotherQueueWrites) {
  const auto target = fresh();
  const auto other = make_queue(0);
  Bytes first(size / 2, kOld);
  check(clEnqueueReadBuffer(queue(), target, CL_FALSE, 0, first.size(), first.data(), 0, nullptr, nullptr));
  fill(other, target, size / 2, 64);
  check(clFinish(other));
  EXPECT_TRUE(read(target) == zeros_but(size / 2, 64));
  EXPECT_TRUE(first == Bytes(size / 2));
}

TEST_P(NewMemory, ImagesAndSharedMemoryAreZerosToo) {
  fresh().reset();
  const cl_image_format format{CL_R, CL_UNORM_INT8};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 256, size / 256};
  const auto image = create(clCreateImage, context(), 0, &format, &shape, nullptr);
  const size_t origin[3] = {}, region[] = {256, size / 256, 1};
  Bytes seen(size, kOld);
  check(clEnqueueReadImage(queue(), image, CL_TRUE, origin, region, 0, 0, seen.data(), 0, nullptr, nullptr));
  EXPECT_TRUE(seen == Bytes(size));

  for (int round = 0; round < 3; ++round) {
    void* shared = clSVMAlloc(context(), 0, size, 0);
    check(clEnqueueSVMMemcpy(queue(), CL_TRUE, seen.data(), shared, size, 0, nullptr, nullptr));
    EXPECT_TRUE(seen == Bytes(size));
    check(clEnqueueSVMMemFill(queue(), shared, &kOld, 1, size, 0, nullptr, nullptr));
    check(clFinish(queue()));
    clSVMFree(context(), shared);
  }
}

TEST_P(NewMemory, AKernelFindsZerosAndWhatItWritesPastASubBufferStays) {
  const auto whole = fresh();
  const cl_buffer_region region{512, 128};
  const auto part = create(clCreateSubBuffer, whole.get(), 0, CL_BUFFER_CREATE_TYPE_REGION, &region);
  run(kernel("kernel void k(global uchar* p) { p[get_global_id(0)] += 7; }", "k"), {{192}}, part);
  EXPECT_TRUE(read(whole) == zeros_but(512, 192));
}

}  // namespace
}  // namespace claro::test
