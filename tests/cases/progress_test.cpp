// Kernels that wait, for another group or for the host. Each case runs in a new process, which an alarm ends.

#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <future>
#include <numeric>
#include <thread>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

/// Each group's first work-item waits for the last work-item of the group before it.
constexpr const char* kChains = R"(
  #define FLAT(get, size) (get(0) + size(0) * (get(1) + size(1) * get(2)))
  #define GROUP FLAT(get_group_id, get_num_groups)
  #define ITEM FLAT(get_local_id, get_local_size)
  #define LAST (get_local_size(0) * get_local_size(1) * get_local_size(2) - 1)

  void link(volatile global int* sums, int group, bool is_first, bool is_last) {
    if (is_first && group > 0) while (atomic_or(&sums[group - 1], 0) == 0) {}
    if (is_last) atomic_xchg(&sums[group], group > 0 ? sums[group - 1] + 1 : 1);
  }
  kernel void by_group(global int* sums) { link(sums, GROUP, ITEM == 0, ITEM == LAST); }

  kernel void by_barrier(volatile global int* sums) {
    local int before;
    do {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (ITEM == 0) before = GROUP > 0 ? sums[GROUP - 1] : -1;
      barrier(CLK_LOCAL_MEM_FENCE);
    } while (before == 0);
    if (ITEM == LAST) sums[GROUP] = max(before, 0) + 1;
  }

  kernel void by_fence(global int* sums) {
    if (ITEM != 0) return;
    while (GROUP > 0 && sums[GROUP - 1] == 0) mem_fence(CLK_GLOBAL_MEM_FENCE);
    sums[GROUP] = GROUP + 1;
    mem_fence(CLK_GLOBAL_MEM_FENCE);
  }

  // It never asks about its groups, which are 4 by 4.
  kernel void by_global_id(global int* sums) {
    size_t x = get_global_id(0), y = get_global_id(1);
    link(sums, x / 4 + y / 4 * (get_global_size(0) / 4), x % 4 + y % 4 == 0, x % 4 + y % 4 == 6);
  }

  kernel void by_child(global int* sums) {
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(300 * 8, 8),
                   ^{ link(sums, GROUP, ITEM == 0, ITEM == LAST); });
  })";

TEST_IN_NEW_PROCESS(AGroupMayWaitForTheOneBeforeIt) {
  const ScopedVariable threads("CLARO_THREADS", "4");
  Session session(CL_DEVICE_TYPE_CPU);
  const auto children = session.device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const Program program = session.build(kChains, "-cl-std=CL2.0");
  const auto expect_chain = [&](const char* name, const Range& range) {
    const Kernel kernel = Session::kernel(program, name);
    std::vector<cl_int> expected(300);
    std::iota(expected.begin(), expected.end(), 1);
    for (int round = 0; round < 3; ++round) {
      const auto sums = session.buffer<cl_int>(expected.size());
      session.run(kernel, range, sums);
      ASSERT_EQ(session.read(sums), expected) << name;
    }
  };
  const Range square{{80, 60}, {4, 4}};
  for (const char* name : {"by_group", "by_barrier", "by_fence"})
    for (const Range& range : {Range{{19200}, {64}}, Range{{300}, {1}}, square, Range{{20, 10, 12}, {2, 2, 2}}})
      expect_chain(name, range);
  expect_chain("by_global_id", square);
  expect_chain("by_child", {{1}});
}

TEST_IN_NEW_PROCESS(ALockMayBeTakenWithARetryLoop) {
  Session session(CL_DEVICE_TYPE_CPU);
  const Program program = session.build(R"(
    void count_and_unlock(volatile global int* p) { ++p[1]; mem_fence(CLK_GLOBAL_MEM_FENCE); atomic_and(p, ~1); }
    int try_lock(volatile global int* p) {
      int seen;
      do {
        seen = *p;
        if (seen & 2) return 2;
        if (seen & 1) return 1;
      } while (atomic_cmpxchg(p, seen, seen | 1) != seen);
      return 0;
    }
    kernel void by_exit(volatile global int* p) {
      int refusal;
      while ((refusal = try_lock(p)) == 1) {}
      if (refusal == 0) count_and_unlock(p);
    }
    kernel void by_array(volatile global int* p) {
      int is_busy[2] = {1, 1};
      do {
        int seen = *p, found;
        while ((found = atomic_cmpxchg(p, seen, seen | 1)) != seen) seen = found;
        is_busy[get_local_id(0) & 1] = seen & 1;
      } while (is_busy[0] && is_busy[1]);
      count_and_unlock(p);
    })");
  for (const char* name : {"by_exit", "by_array"}) {
    const auto words = session.buffer<cl_int>(2);
    session.run(Session::kernel(program, name), {{256}, {64}}, words);
    EXPECT_EQ(session.read(words), (std::vector{0, 256})) << name;
  }
}

TEST_IN_NEW_PROCESS(EnqueuesReturnBehindAKernelThatWaitsForTheHost) {
  const Session session(CL_DEVICE_TYPE_CPU);
  const Kernel await = session.kernel("kernel void await(global atomic_int* go) { while (!atomic_load(go)) {} }",
                                      "await", "-cl-std=CL2.0");
  std::atomic<cl_int> go = 0;
  check(clSetKernelArgSVMPointer(await, 0, &go));

  // A profiler's signals come more often than a wait times out.
  std::signal(SIGUSR1, [](int) {});
  const std::jthread profiler([profiled = pthread_self()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      pthread_kill(profiled, SIGUSR1);
  });
  for (const cl_command_queue_properties order : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const auto queue = session.make_queue(order);
    const size_t one = 1;
    go = 0;
    check(clEnqueueNDRangeKernel(queue, await, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
    for (int marker = 0; marker < 20'000; ++marker) check(clEnqueueMarkerWithWaitList(queue, 0, nullptr, nullptr));
    go = 1;
    EXPECT_EQ(clFinish(queue), CL_SUCCESS);
  }
}

TEST_IN_NEW_PROCESS(ACallbackOnTheOnlyWorkerMayWaitForAKernel) {
  const ScopedVariable threads("CLARO_THREADS", "1");
  static Session& session = *new Session(CL_DEVICE_TYPE_CPU);
  static const Kernel& parent = *new Kernel(session.kernel(kChains, "by_child", "-cl-std=CL2.0"));
  static std::promise<cl_int> last_sum;
  const auto children = session.device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  const auto compute = [](cl_event, cl_int, void*) {
    const auto sums = session.buffer<cl_int>(300);
    session.run(parent, {{1}}, sums);
    last_sum.set_value(session.read(sums).back());
  };
  const Event gate = session.user_event();
  cl_event gates[] = {gate}, marker = nullptr;
  check(clEnqueueMarkerWithWaitList(session.queue(), 1, gates, &marker));
  const Event held(marker);
  check(clSetEventCallback(marker, CL_COMPLETE, compute, nullptr));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_EQ(last_sum.get_future().get(), 300);
}

}  // namespace
}  // namespace claro::test
