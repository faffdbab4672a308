// The system fails under the driver. This program stands in for four functions of the C library to make it so.

#include <dlfcn.h>
#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/syscall.h>

#include <atomic>
#include <csignal>
#include <semaphore>
#include <thread>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace {

enum class Disk { sound, full, deadly };

Disk disk = Disk::sound;  // for the cache's files
bool kills_children = false;
/// Called once, by the next thread that reads a file.
std::atomic<void (*)()> on_read = nullptr;
/// So many of this thread's allocations succeed, and all later ones fail. Negative for no end.
thread_local int64_t allocations_left = -1;

}  // namespace

#pragma GCC visibility push(default)
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
extern "C" {
ssize_t write(int file, const void* bytes, size_t count) {
  if (disk == Disk::sound || file <= STDERR_FILENO ||
      !std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file)).stem().native().ends_with(".claro"))
    return syscall(SYS_write, file, bytes, count);
  if (lseek(file, 0, SEEK_CUR) == 0) return syscall(SYS_write, file, bytes, count / 2);
  if (disk == Disk::deadly) raise(SIGKILL);
  errno = ENOSPC;
  return -1;
}

ssize_t pread(int file, void* bytes, size_t count, off_t offset) {
  if (void (*const interlude)() = on_read.exchange(nullptr)) interlude();
  return syscall(SYS_pread64, file, bytes, count, offset);
}

int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  static const auto real = reinterpret_cast<decltype(&posix_spawn)>(dlsym(RTLD_NEXT, "posix_spawn"));
  const int error = real(child, path, actions, attributes, arguments, environment);
  if (error == 0 && kills_children) kill(*child, SIGKILL);
  return error;
}

#ifndef CLARO_SANITIZED  // a sanitizer has its own allocator
void* __libc_malloc(size_t bytes);
void* malloc(size_t bytes) noexcept {
  if (allocations_left > 0) --allocations_left;
  return allocations_left == 0 ? nullptr : __libc_malloc(bytes);
}
#endif
}
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility pop

namespace claro::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

/// It has too many kernels for their native code to be made before their first launch.
std::string source_with(cl_uint salt) {
  return "kernel void a() {} kernel void b() {} kernel void put(global uint* out) { *out = " + std::to_string(salt) +
         "; }";
}

void expect_to_compute(Session& session, cl_uint salt) {
  const auto out = session.buffer<cl_uint>(1);
  session.run(session.kernel(source_with(salt), "put"), {{1}}, out);
  EXPECT_EQ(session.read(out)[0], salt);
}

struct OwnCache : ScratchFolder {
  [[nodiscard]] std::vector<fs::path> files(bool whole) const {
    std::vector<fs::path> found;
    for (const fs::path& file : fs::directory_iterator(path()))
      if ((file.extension() == ".claro") == whole) found.push_back(file);
    return found;
  }

  ScopedVariable variable{"CLARO_CACHE_DIR", path()};
};

TEST_IN_NEW_PROCESS(ThirtyTwoProcessesShareACacheWhileSomeAreKilledMidWrite) {
  constexpr cl_uint kProcesses = 32, kPrograms = 3;
  const OwnCache cache;
  const auto is_victim = [](cl_uint rank) { return rank % 4 == 0; };
  std::vector<pid_t> children;
  children.reserve(kProcesses);
  for (cl_uint rank = 0; rank < kProcesses; ++rank) {
    children.push_back(fork_to([&] {
      Session session(CL_DEVICE_TYPE_CPU);
      if (is_victim(rank)) disk = Disk::deadly;
      expect_to_compute(session, rank % kPrograms);
      if (is_victim(rank)) expect_to_compute(session, kPrograms);  // which no process has lived to store
    }));
  }
  for (cl_uint rank = 0; rank < kProcesses; ++rank) EXPECT_EQ(end_of(children[rank]), is_victim(rank) ? SIGKILL : 0);
  EXPECT_EQ(cache.files(/*whole=*/false).size(), kProcesses / 4);

  Session session(CL_DEVICE_TYPE_CPU);
  kills_children = true;  // so these come from the cache
  for (cl_uint salt = 0; salt < kPrograms; ++salt) expect_to_compute(session, salt);
  kills_children = false;
  expect_to_compute(session, kPrograms);
}

TEST_IN_NEW_PROCESS(AFullDiskCostsOnlyTime) {
  const OwnCache cache;
  Session session;
  disk = Disk::full;
  expect_to_compute(session, 1);
  EXPECT_TRUE(fs::is_empty(cache.path()));
  disk = Disk::sound;
  expect_to_compute(session, 1);
  EXPECT_FALSE(cache.files(/*whole=*/true).empty());
}

TEST_IN_NEW_PROCESS(AKilledCompilerFailsOneCallWhichCanBeRepeated) {
  const OwnCache cache;
  Session session;
  const Program program = session.program(source_with(7));
  kills_children = true;
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr), CL_BUILD_PROGRAM_FAILURE);
  EXPECT_THAT(session.build_log(program), HasSubstr("signal 9"));
  kills_children = false;
  check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));

  const auto out = session.buffer<cl_uint>(1);
  const auto launch = [&] { session.run(Session::kernel(program, "put"), {{1}}, out); };
  kills_children = true;
  EXPECT_THAT(launch, testing::ThrowsMessage<OpenClError>(HasSubstr("signal 9")));
  kills_children = false;
  launch();
  EXPECT_EQ(session.read(out)[0], 7);
}

#ifndef CLARO_SANITIZED  // which keeps the C++ library's guards for statics
/// Forks when another thread has got as far as a file in `work`, which the child then does too.
void fork_in_the_middle_of(const auto& work) {
  static std::binary_semaphore reached(0), forked(0);
  on_read = [] {
    reached.release();
    forked.acquire();
  };
  const std::jthread other([&] { EXPECT_NO_THROW(work()); });
  reached.acquire();
  expect_clean_exit(fork_to(work));
  forked.release();
}

TEST_IN_NEW_PROCESS(AChildRepeatsWhatAnotherThreadWasDoingAtTheFork) {
  const OwnCache cache;
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr));
  fork_in_the_middle_of([] { const Session first(CL_DEVICE_TYPE_CPU); });

  Session session(CL_DEVICE_TYPE_CPU);
  expect_to_compute(session, 1);  // so that the cache has files to read
  const Program program = session.program(source_with(1));
  fork_in_the_middle_of([&] {
    EXPECT_NE(info<cl_build_status>(clGetProgramBuildInfo, program.get(), session.device(), CL_PROGRAM_BUILD_STATUS),
              CL_BUILD_IN_PROGRESS);
    check(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
  });
  fork_in_the_middle_of([&] {
    const auto out = session.buffer<cl_uint>(1);
    session.run(Session::kernel(program, "put"), {{1}}, out);
    EXPECT_EQ(session.read(out)[0], 1);
  });
}
#endif

/// A program's life in calls that allocate nothing themselves. It stops at the first error, and returns it.
cl_int live_once(const Session& session, cl_command_queue queue, const char* source, std::atomic<int>& callbacks) {
  cl_int status = CL_SUCCESS;
  const Program program(clCreateProgramWithSource(session.context(), 1, &source, nullptr, &status));
  if (status != CL_SUCCESS) return status;
  if (status = clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr); status != CL_SUCCESS) return status;
  const Kernel kernel(clCreateKernel(program, "put", &status));
  if (status != CL_SUCCESS) return status;
  const Owned<cl_mem> buffer(clCreateBuffer(session.context(), 0, 4096, nullptr, &status));
  if (status != CL_SUCCESS) return status;

  cl_mem argument = buffer;
  if (status = clSetKernelArg(kernel, 0, sizeof(cl_mem), &argument); status != CL_SUCCESS) return status;
  const size_t items = 1;
  cl_event launched = nullptr;
  for (int launch = 0; launch < 16 && status == CL_SUCCESS; ++launch)  // enough to make a device's lists grow
    status = clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, nullptr, 0, nullptr,
                                    launch == 0 ? &launched : nullptr);
  const Event owner(launched);
  if (status != CL_SUCCESS) return status;
  status = clSetEventCallback(
      launched, CL_COMPLETE, [](cl_event, cl_int, void* count) { ++*static_cast<std::atomic<int>*>(count); },
      &callbacks);
  if (status != CL_SUCCESS) return status;
  --callbacks;
  std::array<cl_uint, 1> result{};
  return clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof result, result.data(), 0, nullptr, nullptr);
}

TEST_IN_NEW_PROCESS(AnyFailedAllocationIsAnErrorAndTheQueueStillWorks) {
#ifdef CLARO_SANITIZED
  return;
#endif
  const OwnCache cache;
  Session session;
  // NVIDIA's compiler ends the process when malloc fails. The mock takes Claro's own code through the same paths.
  std::array<char, 256> name{};
  check(clGetDeviceInfo(session.device(), CL_DEVICE_NAME, name.size(), name.data(), nullptr));
  if (std::string_view(name.data()).starts_with("NVIDIA")) return;
  const std::string source = source_with(1);
  static std::atomic<int> callbacks = 0;
  check(live_once(session, session.queue(), source.c_str(), callbacks));
  int64_t allowed = 0;
  for (bool ran_out = true; ran_out; ++allowed) {
    allocations_left = allowed;
    const cl_int status = live_once(session, session.queue(), source.c_str(), callbacks);
    ran_out = std::exchange(allocations_left, -1) == 0;
    EXPECT_THAT(status, testing::AnyOf(CL_SUCCESS, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
                                       CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST));
    clFinish(session.queue());  // it reports a command that the device had no memory for
    ASSERT_EQ(live_once(session, session.queue(), source.c_str(), callbacks), CL_SUCCESS) << allowed;
  }
  EXPECT_GT(allowed, 20);
  while (callbacks != 0) sched_yield();
}

}  // namespace
}  // namespace claro::test
