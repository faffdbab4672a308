// A thread that waits may run kernels, whatever stack the host has given it.

#include <gtest/gtest.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <memory>
#include <thread>

#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

constexpr size_t kSmallStackBytes = 32768;

/// A kernel with a small frame, and one whose 1024 live vectors need more than a small stack has.
class Launches {
 public:
  Launches() { run(); }  // compiles

  void run() {
    session_.run(light_, {{1}}, data_);
    session_.run(heavy_, {{1}}, data_);
    EXPECT_EQ(session_.read(data_)[0], runs_ += 2);
  }

 private:
  static std::string source() {
    std::string loads, stores;
    for (int i = 1; i <= 1024; ++i) {
      loads += "int16 v" + std::to_string(i) + " = data[" + std::to_string(i) + "];";
      stores += "data[" + std::to_string(1025 - i) + "] = v" + std::to_string(i) + ";";
    }
    return "kernel void light(global int* data) { ++*data; }"
           "kernel void heavy(volatile global int16* data) { ++*(global int*)data;" +
           loads + stores + "}";
  }

  Session session_{CL_DEVICE_TYPE_CPU};
  Program program_ = session_.build(source());
  Kernel light_ = Session::kernel(program_, "light"), heavy_ = Session::kernel(program_, "heavy");
  Buffer<cl_int> data_ = session_.buffer<cl_int>(16400);
  cl_int runs_ = 0;
};

TEST_IN_NEW_PROCESS(SmallStacksOfThreadsAndCoroutinesSuffice) {
  static Launches& launches = *new Launches;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kSmallStackBytes);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, [](void*) -> void* { return launches.run(), nullptr; }, nullptr), 0);
  pthread_join(thread, nullptr);

  // The coroutine has the top of an array, which may itself lie on the thread's stack.
  using Memory = std::array<char, 8 * kSmallStackBytes>;
  Memory on_stack{};
  const auto on_heap = std::make_unique<Memory>();
  for (Memory* memory : {&on_stack, on_heap.get()}) {
    char* const bottom = memory->data() + memory->size() - kSmallStackBytes;
    ucontext_t caller, coroutine;
    getcontext(&coroutine);
    coroutine.uc_stack = {.ss_sp = bottom, .ss_size = kSmallStackBytes};
    coroutine.uc_link = &caller;
    makecontext(&coroutine, [] { launches.run(); }, 0);
    swapcontext(&caller, &coroutine);
    EXPECT_TRUE(std::all_of(memory->data(), bottom, [](char byte) { return byte == 0; }));
  }
}

/// As a garbage collector does, which then scans from there to the stack's base.
TEST_IN_NEW_PROCESS(ASignalFindsAWaitingThreadOnItsOwnStack) {
  static std::atomic<uintptr_t> lowest = UINTPTR_MAX, highest = 0;
  static std::atomic<int> signals = 0;
  std::signal(SIGUSR1, [](int) {  // NOLINT(bugprone-signal-handler)
    const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    lowest = std::min(lowest.load(), here);
    highest = std::max(highest.load(), here);
    ++signals;
  });
  Session session(CL_DEVICE_TYPE_CPU);
  const Kernel churn = session.kernel(
      "kernel void churn(global uint* x) { uint v = *x; for (int i = 0; i < 2000000; i++) v = v * v + i; *x = v; }",
      "churn");
  const auto value = session.buffer<cl_uint>(1);
  session.run(churn, {{1}}, value);
  const std::jthread collector([scanned = pthread_self()](const std::stop_token& stop) {
    for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1)))
      pthread_kill(scanned, SIGUSR1);
  });
  while (signals < 50) session.run(churn, {{1}}, value);
  const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  EXPECT_LT(highest, here);
  EXPECT_GT(lowest, here - (1 << 20));
}

}  // namespace
}  // namespace claro::test
