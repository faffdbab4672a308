#include <gtest/gtest.h>

#include <atomic>
#include <thread>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

cl_int status_of(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }
cl_int wait_for(cl_event event) { return clWaitForEvents(1, &event); }

struct Events : testing::Test, Session {
  /// Sets `cell` to `value`, after `gate` if there is one.
  Event store(cl_command_queue on, cl_int value, cl_event gate = nullptr) const {
    cl_event done = nullptr;
    check(clEnqueueFillBuffer(on, cell, &value, sizeof value, 0, sizeof value, gate ? 1 : 0, gate ? &gate : nullptr,
                              &done));
    return Event(done);
  }

  Buffer<cl_int> cell = buffer<cl_int>(1);
};

TEST_F(Events, OutOfOrderCommandsPassABlockedOneButNotABarrier) {
  const auto loose = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Event gate = user_event(), blocked = store(loose, 1, gate);
  check(wait_for(store(loose, 2)));
  check(clEnqueueBarrierWithWaitList(loose, 0, nullptr, nullptr));
  const Event behind = store(loose, 3);
  EXPECT_EQ(status_of(behind), CL_QUEUED);
  EXPECT_EQ(read(cell)[0], 2);
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(loose));
  EXPECT_EQ(read(cell)[0], 3);
}

TEST_F(Events, ALongChainCompletesOrFailsAsAWhole) {
  constexpr cl_int kLinks = 50'000;
  for (const cl_int outcome : {-7, CL_COMPLETE}) {
    const Event gate = user_event();
    Event last = store(queue(), 1, gate);
    for (cl_int link = 2; link <= kLinks; ++link) last = store(queue(), link);
    check(clSetUserEventStatus(gate, outcome));
    EXPECT_EQ(wait_for(last), outcome < 0 ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS);
    EXPECT_EQ(read(cell)[0], outcome < 0 ? 0 : kLinks);
  }
}

TEST_F(Events, WorkThatNobodyWaitsForStillRuns) {
  std::atomic<cl_int> seen = 0;
  for (cl_int round = 1; round <= 40; ++round) {
    store(queue(), round);
    check(clEnqueueReadBuffer(queue(), cell, CL_FALSE, 0, sizeof seen, &seen, 0, nullptr, nullptr));
    if (round % 2 == 0) check(clFlush(queue()));
    while (seen != round) std::this_thread::yield();
    if (round % 13 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(40));  // until all workers sleep
  }
  check(clFinish(queue()));
  EXPECT_EQ(seen, 40);
}

TEST_F(Events, ACallbackMayNeedALockThatTheWaitingThreadHolds) {
  struct Shared {
    std::mutex mutex;
    std::atomic<bool> called = false;
  } shared;
  const Event gate = user_event(), done = store(queue(), 1, gate);
  const auto callback = [](cl_event, cl_int, void* pointer) {
    auto& state = *static_cast<Shared*>(pointer);
    std::unique_lock(state.mutex).unlock();
    state.called = true;
  };
  check(clSetEventCallback(done, CL_COMPLETE, callback, &shared));
  {
    const std::scoped_lock lock(shared.mutex);
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(queue()));
    EXPECT_FALSE(shared.called);
  }
  while (!shared.called) std::this_thread::yield();
}

TEST_F(Events, CallbacksHearEachStageOrTheFailure) {
  const Event gate = user_event(), doomed = store(queue(), 1, gate), done = store(make_queue(0), 1);
  check(wait_for(done));
  std::vector<cl_int> heard;
  const auto note = [](cl_event, cl_int status, void* list) {
    static_cast<std::vector<cl_int>*>(list)->push_back(status);
  };
  for (const cl_int stage : {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE})
    check(clSetEventCallback(done, stage, note, &heard));
  check(clSetEventCallback(doomed, CL_RUNNING, note, &heard));
  check(clSetUserEventStatus(gate, -1));
  EXPECT_EQ(heard, (std::vector{CL_SUBMITTED, CL_RUNNING, CL_COMPLETE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST}));
}

TEST_F(Events, ProfilingTimesAreInOrderOnTheHostTimer) {
  cl_ulong previous = 0, after = 0;
  check(clGetHostTimer(device(), &previous));
  const Event done = store(make_queue(CL_QUEUE_PROFILING_ENABLE), 1);
  check(wait_for(done));
  check(clGetHostTimer(device(), &after));
  for (cl_profiling_info moment = CL_PROFILING_COMMAND_QUEUED; moment <= CL_PROFILING_COMMAND_COMPLETE; ++moment) {
    const auto time = info<cl_ulong>(clGetEventProfilingInfo, done.get(), moment);
    EXPECT_LE(std::exchange(previous, time), time);
  }
  EXPECT_LE(previous, after);
}

TEST_F(Events, ThreadsHandWorkAcrossQueues) {
  const auto shared = make_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const auto relay = [&] {
    const auto own = buffer<cl_int>(1);
    for (cl_int value = 0; value < 2000; ++value) {
      cl_event filled = nullptr;
      check(clEnqueueFillBuffer(shared, own, &value, sizeof value, 0, sizeof value, 0, nullptr, &filled));
      const Event owner(filled);
      cl_int seen = -1;
      check(clEnqueueReadBuffer(queue(), own, CL_TRUE, 0, sizeof seen, &seen, 1, &filled, nullptr));
      ASSERT_EQ(seen, value);
    }
  };
  const std::jthread first(relay), second(relay), third(relay);
}

}  // namespace
}  // namespace claro::test
