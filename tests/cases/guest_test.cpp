// The driver is a guest in someone's process. Each case runs in a new one that has not yet touched OpenCL.

#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <csignal>
#include <thread>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

namespace fs = std::filesystem;

/// A number from /proc/self/status.
size_t process_figure(const std::string& name) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != name + ":");
  size_t figure = 0;
  status >> figure;
  return figure;
}

/// Builds a kernel, runs it on a range that is large enough for the workers, and checks the result.
void compute(Session& session, cl_uint salt) {
  const auto out = session.buffer<cl_uint>(1 << 16);
  session.run(session.kernel("kernel void fill(global uint* out) { out[get_global_id(0)] = get_global_id(0) ^ SALT; }",
                             "fill", "-DSALT=" + std::to_string(salt)),
              {{out.count}}, out);
  const std::vector<cl_uint> got = session.read(out);
  for (cl_uint id = 0; id < got.size(); ++id) ASSERT_EQ(got[id], id ^ salt);
}

/// On the CPU, since a GPU is gone after a fork, and once CUDA's own exit handler has run.
void compute_afresh(cl_uint salt) {
  Session session(CL_DEVICE_TYPE_CPU);
  compute(session, salt);
}

/// Queues work that takes a while, and returns the buffer that it writes.
Buffer<cl_uint> start_long_work(const Session& session) {
  const Kernel churn = session.kernel(R"(
    kernel void churn(global uint* out) {
      uint v = get_global_id(0);
      for (int i = 0; i < 5000; i++) v = v * 69069u + (v >> 7);
      out[get_global_id(0)] = v;
    })",
                                      "churn");
  auto out = session.buffer<cl_uint>(4096);
  set_arguments(churn, out);
  for (int launch = 0; launch < 30; ++launch) check(session.enqueue(churn, {{out.count}}));
  check(clFlush(session.queue()));
  return out;
}

TEST_IN_NEW_PROCESS(ProcessesShareACacheWhileTheyBuild) {
  const ScratchFolder folder;
  const ScopedVariable cache("CLARO_CACHE_DIR", folder.path() / "new");
  const auto rank = [] {
    for (cl_uint salt = 1; salt <= 3; ++salt) compute_afresh(salt);
  };
  for (const pid_t child : {fork_to(rank), fork_to(rank), fork_to(rank)}) expect_clean_exit(child);
}

TEST_IN_NEW_PROCESS(ExitWithWorkInFlight) {
  for (const int linger : {0, 5}) {
    expect_clean_exit(fork_to([linger] {
      static const auto* const never_released = new Session;
      start_long_work(*never_released);
      std::this_thread::sleep_for(std::chrono::milliseconds(linger));
    }));
  }
}

TEST_IN_NEW_PROCESS(ExitHandlersMayStillCompute) {
  std::atexit([] {
    compute_afresh(1);
    if (testing::Test::HasFailure()) _exit(1);
  });
  compute_afresh(1);
}

TEST_IN_NEW_PROCESS(ForkedChildComputesAndTheParentCarriesOn) {
  Session session(CL_DEVICE_TYPE_CPU);
  compute(session, 1);
  expect_clean_exit(fork_to([&] {
    compute(session, 2);
    compute_afresh(3);
  }));
  compute(session, 2);
}

TEST_IN_NEW_PROCESS(ForkWithWorkInFlightFailsThatWorkInTheChildOnly) {
  Session session(CL_DEVICE_TYPE_CPU);
  const auto out = start_long_work(session);
  const Event gate = session.user_event();
  cl_event gates[] = {gate};
  check(clEnqueueMarkerWithWaitList(session.queue(), 1, gates, nullptr));
  expect_clean_exit(fork_to([&] {
    check(clSetUserEventStatus(gate, CL_COMPLETE));
    EXPECT_EQ(clFinish(session.queue()), CL_OUT_OF_RESOURCES);
    EXPECT_NE(session.take_messages().find("forked"), std::string::npos);
    compute(session, 1);
  }));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  EXPECT_NE(session.read(out)[1], 0);
}

TEST_IN_NEW_PROCESS(WorkThatAnotherThreadAwaitsLeavesTheChildsQueueSound) {
  Session session(CL_DEVICE_TYPE_CPU);
  const Event gate = session.user_event();
  std::atomic<pid_t> waiter = 0;
  const std::jthread other([&] {
    cl_event gates[] = {gate};
    check(clEnqueueMarkerWithWaitList(session.queue(), 1, gates, nullptr));
    waiter = gettid();
    check(clFinish(session.queue()));
  });
  for (std::string state; !waiter || state.find(") S ") == std::string::npos;)
    std::getline(std::ifstream("/proc/self/task/" + std::to_string(waiter) + "/stat"), state);
  expect_clean_exit(fork_to([&] { compute(session, 1); }));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
}

TEST_IN_NEW_PROCESS(SignalHandlingIsLeftAsItWas) {
  static volatile sig_atomic_t faults = 0;
  static void* const page = mmap(nullptr, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  std::signal(SIGSEGV, [](int) { faults = mprotect(page, 1, PROT_WRITE) == 0; });  // NOLINT(bugprone-signal-handler)
  std::signal(SIGCHLD, SIG_IGN);  // so the driver cannot learn how the compiler ended
  const auto handling = [] {
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
    std::vector<std::tuple<sighandler_t, int, int>> all;
    for (int signal = 1; signal < NSIG; ++signal)
      if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0)
        all.emplace_back(action.sa_handler, action.sa_flags, sigismember(&blocked, signal));
    return all;
  };
  const auto before = handling();
  const ScopedVariable uncached("CLARO_CACHE_MIB", "0");
  compute_afresh(1);
  EXPECT_EQ(handling(), before);
  *static_cast<volatile char*>(page) = 1;
  EXPECT_TRUE(faults);
}

TEST_IN_NEW_PROCESS(BuildsWithTheStandardStreamsClosed) {
  const ScopedVariable uncached("CLARO_CACHE_MIB", "0");
  close(STDIN_FILENO);
  close(STDOUT_FILENO);
  compute_afresh(1);
}

TEST_IN_NEW_PROCESS(NoThreadStartsUntilOneIsNeeded) {
  const Session session(CL_DEVICE_TYPE_CPU);
  EXPECT_EQ(session.read(session.buffer<cl_int>(std::vector{7}))[0], 7);
  EXPECT_EQ(process_figure("Threads"), 1);
}

TEST_IN_NEW_PROCESS(AMillionLaunchesFitInLittleMemory) {
  const Session session(CL_DEVICE_TYPE_CPU);
  const Kernel count = session.kernel("kernel void count(global uint* total) { ++*total; }", "count");
  const auto total = session.buffer<cl_uint>(1);
  set_arguments(count, total);
  const Range single{{1}};
  const auto launch = [&](int times) {
    for (int done = 0; done < times; ++done) check(session.enqueue(count, single));
    return session.read(total)[0];
  };
  launch(50'000);
  const size_t settled_kib = process_figure("VmHWM");
  EXPECT_EQ(launch(1'000'000), 1'050'000);
  EXPECT_LT(process_figure("VmHWM"), 20 * 1024);
  EXPECT_LT(process_figure("VmHWM"), settled_kib + 2 * 1024);
}

TEST_IN_NEW_PROCESS(RunningOutOfMemoryIsAnErrorAndNotAnEnd) {
  Session session(CL_DEVICE_TYPE_CPU);
  const Kernel hungry = session.kernel(R"(
    kernel void hungry(global int* data) {
      int table[1 << 24];
      table[data[0]] = 1;
      data[1] = table[data[2]];
    })",
                                       "hungry");
  const auto data = session.buffer<cl_int>(3);
  session.run(hungry, {{1}}, data);

  rlimit space{};
  getrlimit(RLIMIT_AS, &space);
  space.rlim_cur = process_figure("VmSize") * 1024 + (32 << 20);
  setrlimit(RLIMIT_AS, &space);
  cl_int status = CL_SUCCESS;
  EXPECT_EQ(clCreateBuffer(session.context(), 0, 512 << 20, nullptr, &status), nullptr);
  EXPECT_EQ(status, CL_MEM_OBJECT_ALLOCATION_FAILURE);
  EXPECT_NE(session.take_messages().find("[buffer-allocation-failed]"), std::string::npos);
  check(session.enqueue(hungry, {{1}}));
  EXPECT_EQ(clFinish(session.queue()), CL_OUT_OF_RESOURCES);
  EXPECT_NE(session.take_messages().find("[device-failed]"), std::string::npos);
  EXPECT_EQ(session.read(data)[1], 1);
}

/// The driver finds its compiler relative to itself, so a copy of it can be given another.
TEST_IN_NEW_PROCESS(ACompilerThatIsMissingOrKilledOrStuckFailsTheBuild) {
  const ScratchFolder prefix;
  fs::create_directory(prefix.path() / "lib");
  fs::copy(CLARO_DRIVER, prefix.path() / "lib");
  prefix.write("vendors/claro.icd", (prefix.path() / "lib/libclaro.so").string());
  const ScopedVariable vendors("OCL_ICD_VENDORS", prefix.path() / "vendors"), limit("CLARO_COMPILE_SECONDS", "1");
  const Session session;
  const auto expect_log = [&](const char* script, const char* wanted) {
    if (script) fs::permissions(prefix.write("libexec/claro/claro-compiler", script), fs::perms::owner_all);
    const Program program = session.program(std::string(1 << 20, ' '));  // more than the socket holds
    EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
    EXPECT_NE(session.build_log(program).find(wanted), std::string::npos) << session.build_log(program);
  };
  expect_log(nullptr, "claro-compiler: No such file or directory");
  expect_log("#!/bin/sh\nkill -KILL $$\n", "ended by signal 9");
  expect_log("#!/bin/sh\necho last words >&2\nexit 3\n", "last words");
  expect_log("#!/bin/sh\nexec sleep 50\n", "longer than the limit of 1 s");
}

}  // namespace
}  // namespace claro::test
