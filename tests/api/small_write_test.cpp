// A small write takes its data at once, unless they may rightly change before its turn. Tests without "Kernel" in
// their names also run on the mock of the GPU.

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <numeric>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

using Ints = std::vector<cl_int>;

struct SmallWrites : testing::Test, Session {
  ~SmallWrites() override { clFinish(queue()); }

  /// Makes it likely that what follows has to wait.
  void keep_busy() const { check(clEnqueueFillBuffer(queue(), large, "", 1, 0, large.count, 0, nullptr, nullptr)); }

  /// From `value` to `target`.
  void write(cl_command_queue in, cl_event after = nullptr) const {
    check(clEnqueueWriteBuffer(in, target, CL_FALSE, 0, sizeof value, &value, after ? 1 : 0, after ? &after : nullptr,
                               nullptr));
  }

  static Event marker(cl_command_queue in, cl_event after) {
    cl_event made = nullptr;
    check(clEnqueueMarkerWithWaitList(in, 1, &after, &made));
    return Event(made);
  }

  cl_int written() {
    check(clFinish(other));
    return read(target)[0];
  }

  const Buffer<char> large = buffer<char>(4 << 20);
  const Buffer<cl_int> target = buffer<cl_int>(1), answer = buffer(Ints{42});
  const Owned<cl_command_queue> other = make_queue(0);
  cl_int value = 1, neighbour = 0;
};

TEST_F(SmallWrites, TakeTheirDataAtOnce) {
  const auto all = buffer<cl_int>(50);
  const Event unrelated = user_event();
  marker(other, unrelated);
  keep_busy();
  for (value = 0; value < 50; ++value) {
    check(
        clEnqueueWriteBuffer(queue(), all, CL_FALSE, sizeof value * value, sizeof value, &value, 0, nullptr, nullptr));
    check(clEnqueueReadBuffer(queue(), answer, CL_FALSE, 0, sizeof neighbour, &neighbour, 0, nullptr, nullptr));
  }
  check(clSetUserEventStatus(unrelated, CL_COMPLETE));
  Ints wanted(50);
  std::iota(wanted.begin(), wanted.end(), 0);
  EXPECT_EQ(read(all), wanted);
}

TEST_F(SmallWrites, SoDoRectanglesImagesAndSharedMemory) {
  const cl_image_format format{CL_R, CL_SIGNED_INT32};
  const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 2, 2};
  const auto image = create(clCreateImage, context(), 0, &format, &shape, nullptr);
  const auto box = buffer<cl_int>(4), longest = buffer<cl_int>(16 << 10);
  Ints source(longest.count), seen(4);
  std::iota(source.begin(), source.end(), 0);
  const Ints original = source;
  void* shared = clSVMAlloc(context(), 0, 16, 0);
  const size_t zeros[3] = {}, from[] = {4, 1, 0}, bytes[] = {4, 2, 2}, pixels[] = {2, 2, 1};

  keep_busy();
  check(clEnqueueWriteBufferRect(queue(), box, CL_FALSE, zeros, from, bytes, 0, 0, 40, 400, source.data(), 0, nullptr,
                                 nullptr));
  check(clEnqueueWriteImage(queue(), image, CL_FALSE, zeros, pixels, 40, 0, source.data(), 0, nullptr, nullptr));
  check(clEnqueueSVMMemcpy(queue(), CL_FALSE, shared, source.data(), 16, 0, nullptr, nullptr));
  check(clEnqueueWriteBuffer(queue(), longest, CL_FALSE, 0, 4 * source.size(), source.data(), 0, nullptr, nullptr));
  std::ranges::fill(source, -1);

  EXPECT_EQ(read(box), (Ints{11, 21, 111, 121}));
  EXPECT_TRUE(read(longest) == original);
  check(clEnqueueReadImage(queue(), image, CL_TRUE, zeros, pixels, 0, 0, seen.data(), 0, nullptr, nullptr));
  EXPECT_EQ(seen, (Ints{0, 1, 10, 11}));
  check(clEnqueueSVMMemcpy(queue(), CL_TRUE, seen.data(), shared, 16, 0, nullptr, nullptr));
  EXPECT_EQ(seen, (Ints{0, 1, 2, 3}));
  clSVMFree(context(), shared);
}

TEST_F(SmallWrites, WaitForAReadIntoTheirSource) {
  for (cl_command_queue in : {queue(), other.get()}) {
    value = 1;
    cl_event done = nullptr;
    keep_busy();
    check(clEnqueueReadBuffer(queue(), answer, CL_FALSE, 0, sizeof value, &value, 0, nullptr, &done));
    const Event owner(done);
    write(in, in == queue() ? nullptr : done);
    EXPECT_EQ(written(), 42);
  }
}

TEST_F(SmallWrites, WaitForAMapOfTheirSource) {
  const auto hosted = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof value, &value);
  keep_busy();
  check(clEnqueueCopyBuffer(queue(), answer, hosted, 0, 0, sizeof value, 0, nullptr, nullptr));
  void* view =
      clEnqueueMapBuffer(queue(), hosted, CL_FALSE, CL_MAP_READ, 0, sizeof value, 0, nullptr, nullptr, nullptr);
  write(queue());
  check(clEnqueueUnmapMemObject(queue(), hosted, view, 0, nullptr, nullptr));
  EXPECT_EQ(written(), 42);
}

TEST_F(SmallWrites, WaitForAUserEventHoweverTheyFollowIt) {
  const auto unordered = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  for (int way = 0; way < 5; ++way) {
    const Event gate = user_event();
    cl_event gates[] = {gate};
    if (way == 0) write(queue(), gate);
    if (way == 1) marker(queue(), gate), write(queue());
    if (way == 2) marker(queue(), marker(other, gate)), keep_busy(), write(queue());
    if (way == 3) write(unordered, marker(unordered, marker(unordered, gate)));
    if (way == 4) check(clEnqueueBarrierWithWaitList(unordered, 1, gates, nullptr)), write(unordered);
    value = 100 + way;
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(unordered));
    EXPECT_EQ(written(), 100 + way);
  }
}

TEST_F(SmallWrites, WaitForANativeKernelOrACallback) {
  if (is_gpu()) GTEST_SKIP() << "a GPU has no native kernels, and tells of a command's start only after its end";
  cl_int* place = &value;
  keep_busy();
  check(clEnqueueNativeKernel(
      queue(), [](void* given) { **static_cast<cl_int**>(given) = 2; }, static_cast<void*>(&place), sizeof place, 0,
      nullptr, nullptr, 0, nullptr, nullptr));
  write(queue());
  EXPECT_EQ(written(), 2);

  // The kernel holds the marker back until the callback is set.
  auto* flag = static_cast<cl_int*>(clSVMAlloc(context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(cl_int), 0));
  const Kernel wait = kernel("kernel void k(volatile global int* p) { while (!*p) {} }", "k");
  check(clSetKernelArgSVMPointer(wait, 0, flag));
  check(enqueue(wait, {{1}}));
  cl_event next = nullptr;
  check(clEnqueueMarkerWithWaitList(queue(), 0, nullptr, &next));
  const Event owner(next);
  check(clSetEventCallback(
      next, CL_RUNNING, [](cl_event, cl_int, void* given) { *static_cast<cl_int*>(given) = 3; }, &value));
  write(queue());
  std::atomic_ref(*flag).store(1);
  EXPECT_EQ(written(), 3);
  clSVMFree(context(), flag);
}

TEST_F(SmallWrites, WaitForAKernelThatWritesToHostMemory) {
  if (is_gpu()) GTEST_SKIP() << "a GPU's kernels have a copy of host memory";
  const Kernel add = kernel("kernel void k(global int* p) { *p += 10; }", "k");
  const auto hosted = create(clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, sizeof value, &value);
  set_arguments(add, hosted);
  keep_busy();
  check(enqueue(add, {{1}}));
  write(queue());
  EXPECT_EQ(written(), 11);

  check(clSetKernelArgSVMPointer(add, 0, &value));
  keep_busy();
  check(enqueue(add, {{1}}));
  write(queue());
  EXPECT_EQ(written(), 21);
}

}  // namespace
}  // namespace claro::test
