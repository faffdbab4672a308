// Command buffers as CUDA graphs. Only the mock can tell how a replay ran.

#include <gmock/gmock.h>

#include "common/environment.h"
#include "common/extensions.h"
#include "common/new_process.h"
#include "gpu/host_cuda.h"

namespace claro::test {
namespace {

using testing::HasSubstr;

TEST_ON_MOCK(AReplayIsOneGraphForEachRunOfStepsThatFitOne) {
  const Session session(CL_DEVICE_TYPE_GPU);
  {
    const auto words = session.buffer<cl_uint>(4), more = session.buffer<cl_uint>(4);
    const Kernel empty = session.kernel("kernel void k() {}", "k");
    const CommandBuffer commands(session.queue());
    for (int run = 0; run < 2; ++run) {
      commands.launch(empty, 1);
      commands.fill(words, 7);
      commands.copy(words, more);
      commands.launch(empty, 1);
      commands.fill(words, std::array{1, 2});
    }
    check(commands.finalize());
    for (int round = 0; round < 3; ++round) check(commands.enqueue());
    check(clFinish(session.queue()));
    EXPECT_EQ(cuda("cuMockCountGraphLaunches"), 2 * 3);
  }
  while (cuda("cuMockCountGraphs") != 0) sched_yield();
}

/// The mock's kernels are equally fast, so either code may win.
TEST_ON_MOCK(ReplaysAloneBringAKernelToItsTrialAndThenReturnToAGraph) {
  const ScopedVariable no_cache("CLARO_CACHE_MIB", "0"), log("CLARO_LOG_TUNING", "1");
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto words = session.buffer<cl_uint>(64);
  const Kernel kernel =
      session.kernel("kernel void k(global uint* v) { for (uint i = 0; i < v[0]; ++i) ++v[i + 1]; }", "k");
  const CommandBuffer commands(session.queue());
  for (int step = 0; step < 3; ++step) commands.launch(kernel, words.count, words);
  check(commands.finalize());
  const auto replay_is_graph = [&] {
    const int before = cuda("cuMockCountGraphLaunches");
    check(commands.enqueue());
    check(clFinish(session.queue()));
    return cuda("cuMockCountGraphLaunches") > before;
  };
  testing::internal::CaptureStderr();
  for (std::string said; said.find("% of the speed") == std::string::npos; testing::internal::CaptureStderr()) {
    replay_is_graph();
    said = testing::internal::GetCapturedStderr();
  }
  testing::internal::GetCapturedStderr();
  while (!replay_is_graph());
  EXPECT_GT(cuda("cuMockCountTunedLaunches"), 0);
}

TEST_IN_NEW_PROCESS(AGraphRunsTunedCode) {
  const ScopedVariable at_once("CLARO_GPU_TUNING", "2");
  const Session session(CL_DEVICE_TYPE_GPU);
  const auto words = session.buffer<cl_uint>(64);
  const Kernel kernel = session.kernel("kernel void k(global uint* v) { ++v[get_global_id(0)]; }", "k");
  const CommandBuffer commands(session.queue());
  for (int step = 0; step < 3; ++step) commands.launch(kernel, words.count, words);
  check(commands.finalize());
  check(commands.enqueue());
  const std::vector<cl_uint> results = session.read(words);
  if (is_mock())
    EXPECT_THAT((std::array{cuda("cuMockCountGraphLaunches"), cuda("cuMockCountTunedLaunches")}),
                testing::ElementsAre(1, 3));
  else
    EXPECT_THAT(results, testing::Each(3));
}

TEST_ON_MOCK(AFaultInAReplayNamesItsKernels) {
  Session session(CL_DEVICE_TYPE_GPU);
  const Kernel faulty = session.kernel("kernel void faulty() {}", "faulty");
  const CommandBuffer commands(session.queue());
  commands.fill(session.buffer<cl_uint>(4), 7);
  commands.launch(faulty, 1);
  check(commands.finalize());
  check(commands.enqueue());
  EXPECT_NE(clFinish(session.queue()), CL_SUCCESS);
  EXPECT_THAT(session.take_messages(), HasSubstr("faulted in kernel 'faulty'"));
}

}  // namespace
}  // namespace claro::test
