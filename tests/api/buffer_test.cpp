#include <gtest/gtest.h>

#include <array>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Buffers : testing::Test, Session {};

std::vector<cl_uchar> noise(size_t count) {
  std::vector<cl_uchar> bytes(count);
  for (size_t index = 0; index < count; ++index) bytes[index] = index * 2654435761U >> 13;
  return bytes;
}

// Each size is tried below and above the point where threads share the work.

TEST_F(Buffers, FillCoversItsRangeAndNoMore) {
  for (const size_t size : {1024, 700 * 1024}) {
    for (size_t width = 1; width <= 128; width *= 4) {
      std::vector<cl_uchar> wanted = noise(size);
      const auto target = buffer(wanted);
      const std::vector<cl_uchar> pattern = noise(width);
      check(clEnqueueFillBuffer(queue(), target, pattern.data(), width, width, size - 3 * width, 0, nullptr, nullptr));
      for (size_t index = width; index < size - 2 * width; ++index) wanted[index] = pattern[index % width];
      EXPECT_TRUE(read(target) == wanted) << size << " " << width;
    }
  }
}

TEST_F(Buffers, RectangleIsCopiedBetweenDifferentPitches) {
  for (const size_t width : {5, 30'011}) {
    const std::array<size_t, 3> region{width, 7, 3}, from{2, 1, 1}, to{1, 2, 0};
    const size_t from_row = width + 3, to_row = width + 9;
    const std::vector<cl_uchar> contents = noise(from_row * 8 * 4);
    std::vector<cl_uchar> wanted(to_row * 10 * 3);
    const auto source = buffer(contents), destination = buffer(wanted);
    check(clEnqueueCopyBufferRect(queue(), source, destination, from.data(), to.data(), region.data(), from_row,
                                  from_row * 8, to_row, to_row * 10, 0, nullptr, nullptr));
    for (size_t z = 0; z < region[2]; ++z)
      for (size_t y = 0; y < region[1]; ++y)
        std::copy_n(&contents[((z + 1) * 8 + y + 1) * from_row + 2], width, &wanted[(z * 10 + y + 2) * to_row + 1]);
    EXPECT_TRUE(read(destination) == wanted) << width;
  }
}

TEST_F(Buffers, StorageIsAlignedAndKeepsItsContents) {
  for (const size_t size : {1, 20'000, 3'000'001}) {
    const std::vector<cl_uchar> contents = noise(size);
    const auto made = buffer(contents);
    auto* seen = static_cast<cl_uchar*>(
        clEnqueueMapBuffer(queue(), made, CL_TRUE, CL_MAP_READ, 0, size, 0, nullptr, nullptr, nullptr));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(seen) % sizeof(cl_long16), 0);
    EXPECT_TRUE(std::equal(contents.begin(), contents.end(), seen));
    EXPECT_EQ(info<cl_uint>(clGetMemObjectInfo, made.get(), CL_MEM_MAP_COUNT), 1);
    check(clEnqueueUnmapMemObject(queue(), made, seen, 0, nullptr, nullptr));
  }
}

TEST_F(Buffers, SubBufferViewsHostMemoryAndKeepsItsParentAlive) {
  std::vector<cl_uchar> host = noise(512);
  Owned parent(clCreateBuffer(context(), CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, host.size(), host.data(), nullptr));
  bool destroyed = false;
  check(clSetMemObjectDestructorCallback(
      parent, [](cl_mem, void* flag) { *static_cast<bool*>(flag) = true; }, &destroyed));
  const cl_buffer_region region{256, 16};
  Buffer<cl_uchar> part{Owned(clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, nullptr)), 16};
  parent.reset();

  EXPECT_EQ(info<cl_mem_flags>(clGetMemObjectInfo, part.get(), CL_MEM_FLAGS), CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY);
  EXPECT_EQ(info<void*>(clGetMemObjectInfo, part.get(), CL_MEM_HOST_PTR), &host[256]);
  EXPECT_EQ(read(part), std::vector(&host[256], &host[272]));
  EXPECT_FALSE(destroyed);
  part.reset();
  EXPECT_TRUE(destroyed);
}

}  // namespace
}  // namespace claro::test
