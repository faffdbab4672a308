// Code that is made in the background, tried on a program's launches, and remembered.

#include <gmock/gmock.h>

#include <thread>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"
#include "support/text.h"

namespace claro::test {
namespace {

using namespace std::chrono_literals;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr size_t kItems = 1 << 14;

std::string many_kernels(int count) {
  std::string source;
  for (int k = 0; k < count; ++k)
    source += cat("kernel void k", k, "(global float* out, int n) {\n  float x = get_global_id(0) * 1e-4f;\n",
                  "  for (int i = 0; i < n; i++) x = sin(x) * 0.9f + ", k, ";\n  out[get_global_id(0)] = x;\n}\n");
  return source;
}

bool has_children() {
  siginfo_t ignored;
  return waitid(P_ALL, 0, &ignored, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

/// Returns what the driver logs. Every launch must give the first one's bits.
std::string launch_often(int launches) {
  testing::internal::CaptureStderr();
  Session session;
  const Kernel kernel = session.kernel(many_kernels(1), "k0");
  const Buffer<float> out = session.buffer<float>(kItems);
  std::vector<float> first;
  for (int launch = 0; launch < launches; ++launch) {
    session.run(kernel, {{kItems}, {256}}, out, 5);
    if (session.is_gpu()) std::this_thread::sleep_for(5ms);  // its kernels get hot by the clock
    if (launch == 0) first = session.read(out);
    if (session.read(out) != first) ADD_FAILURE() << "launch " << launch << " has other bits";
  }
  return testing::internal::GetCapturedStderr();
}

TEST_IN_NEW_PROCESS(AWarmRunOfATunedKernelCompilesAndTriesNothing) {
  const ScratchFolder cache;
  const ScopedVariable folder("CLARO_CACHE_DIR", cache.path()), logs("CLARO_LOG_TUNING", "1"),
      hurried("CLARO_CPU_TUNING", "2");
  expect_clean_exit(fork_to([] { EXPECT_THAT(launch_often(400), ContainsRegex("kernel 'k0': (takes|leaves) ")); }));
  expect_clean_exit(fork_to([] {
    EXPECT_EQ(launch_often(100), "");
    EXPECT_FALSE(has_children());
  }));
}

TEST_IN_NEW_PROCESS(AKernelThatIsNotHotTriesNothing) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0"), logs("CLARO_LOG_TUNING", "1");
  EXPECT_THAT(launch_often(2), Not(HasSubstr("of the speed")));
}

TEST_IN_NEW_PROCESS(ParentAndChildGoOnAfterAForkAmidBackgroundWork) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  constexpr int kKernels = 6;
  Session session(CL_DEVICE_TYPE_CPU);
  const Program program = session.build(many_kernels(kKernels));
  const Buffer<float> out = session.buffer<float>(kItems);
  const auto launch = [&](int k) {
    session.run(Session::kernel(program, cat('k', k)), {{kItems}}, out, 1);
    EXPECT_FLOAT_EQ(session.read(out)[0], k);
  };
  for (int k = 0; k + 1 < kKernels; ++k) {
    launch(k);
    expect_clean_exit(fork_to([&] { launch(k + 1); }));
  }
}

TEST_IN_NEW_PROCESS(AHostThatWaitsForAnyChildFindsOnlyItsOwn) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  const pid_t child = fork_to([] { pause(); });
  Session session;
  session.run(session.kernel(many_kernels(8), "k0"), {{kItems}}, session.buffer<float>(kItems), 1);
  kill(child, SIGKILL);
  EXPECT_EQ(wait(nullptr), child);
  EXPECT_EQ(waitpid(-1, nullptr, WNOHANG), -1);
}

TEST_IN_NEW_PROCESS(AForkWhileALaunchAwaitsItsCodeLeavesTheHostOneChild) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  Session session(CL_DEVICE_TYPE_CPU);
  const Kernel kernel = session.kernel(many_kernels(1), "k0");
  const Buffer<float> out = session.buffer<float>(kItems);
  set_arguments(kernel, out, 1);
  check(session.enqueue(kernel, {{kItems}}));
  const pid_t child = fork_to([] { std::this_thread::sleep_for(500ms); });
  EXPECT_EQ(wait(nullptr), child);
  EXPECT_EQ(session.read(out)[0], 0);
}

TEST_IN_NEW_PROCESS(NoCompilerOutlastsTheWork) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0");
  Session session;
  session.run(session.kernel(many_kernels(8), "k0"), {{kItems}}, session.buffer<float>(kItems), 1);
  while (has_children()) std::this_thread::sleep_for(10ms);  // the test's alarm ends a wait in vain
  EXPECT_FALSE(has_children());
}

}  // namespace
}  // namespace claro::test
