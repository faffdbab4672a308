// Processes that are bound to processors or denied executable memory.

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <array>

#include "common/environment.h"
#include "common/new_process.h"
#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

/// Makes `call` fail if its third argument has all of `bits`.
void deny(uint32_t call, uint32_t bits) {
  auto steps = std::to_array<sock_filter>({
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[2])),
      BPF_STMT(BPF_ALU | BPF_AND | BPF_K, bits),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, bits, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  });
  const sock_fprog filter{steps.size(), steps.data()};
  ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

TEST_IN_NEW_PROCESS(KernelsRunWhereNoMemoryMayBecomeExecutable) {
  const ScopedVariable uncached("CLARO_CACHE_MIB", "0");
  Session session(CL_DEVICE_TYPE_CPU);
  const auto expect_to_compute = [&] {
    const auto out = session.buffer<cl_int>(1);
    session.run(session.kernel("kernel void put(global int* out) { *out = 7; }", "put"), {{1}}, out);
    EXPECT_EQ(session.read(out)[0], 7);
  };
  // The filter of systemd's MemoryDenyWriteExecute, and then the one that its manual advises on top.
  deny(SYS_mprotect, PROT_EXEC);
  deny(SYS_mmap, PROT_EXEC | PROT_WRITE);
  expect_to_compute();
  deny(SYS_memfd_create, 0);
  expect_to_compute();
}

cl_uint compute_units() {
  return info<cl_uint>(clGetDeviceInfo, Session(CL_DEVICE_TYPE_CPU).device(), CL_DEVICE_MAX_COMPUTE_UNITS);
}

/// GCC's runtime binds the thread that loads it.
void load_openmp() { ASSERT_NE(dlopen("libgomp.so.1", RTLD_NOW | RTLD_LOCAL), nullptr); }

TEST_IN_NEW_PROCESS(OpenMpsBindingCostsNoComputeUnitAndALaunchersHolds) {
  auto& unbound =
      *static_cast<cl_uint*>(mmap(nullptr, sizeof(cl_uint), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  expect_clean_exit(fork_to([&] { unbound = compute_units(); }));
  for (const auto& [name, value] : {std::pair{"OMP_PROC_BIND", "true"}, {"OMP_PLACES", "threads"}}) {
    const ScopedVariable binding(name, value);
    expect_clean_exit(fork_to([&] {
      load_openmp();
      EXPECT_EQ(compute_units(), unbound);
    }));
    expect_clean_exit(fork_to([&] {
      cpu_set_t one{};
      CPU_SET(sched_getcpu(), &one);
      sched_setaffinity(0, sizeof one, &one);
      load_openmp();
      EXPECT_EQ(compute_units(), std::getenv("CLARO_THREADS") ? unbound : 1);
    }));
  }
}

}  // namespace
}  // namespace claro::test
