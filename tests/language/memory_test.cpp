// OpenCL C 2.0's memory: generic pointers, program-scope variables and C11 atomics.

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>

#include "common/opencl_fixture.h"

namespace claro::test {
namespace {

struct Memory : testing::TestWithParam<std::string>, Session {};
INSTANTIATE_TEST_SUITE_P(Versions, Memory, testing::Values("-cl-std=CL2.0", "-cl-std=CL3.0"));

TEST_P(Memory, AGenericPointerKnowsItsSpaceInEachWorkItem) {
  const Kernel probe = kernel(R"(
    int read_and_classify(int* p) { return *p * 1000 + (to_global(p) != 0) * 100 + (to_local(p) != 0) * 10 + (to_private(p) != 0); }
    kernel void probe(global int* out) {
      local int shared[40];
      int i = get_local_id(0), own = 3;
      out[i] = 1;
      shared[i] = 2;
      barrier(CLK_LOCAL_MEM_FENCE);
      int* choices[3] = {&out[i], &shared[i], &own};
      out[i] = read_and_classify(choices[i % 3]) + (to_local((int*)&own) != 0);
    })",
                              "probe", GetParam());
  const auto out = buffer<cl_int>(40);
  run(probe, {{40}, {40}}, out);
  const std::vector<cl_int> got = read(out);
  for (size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i], (std::array{1100, 2010, 3001}[i % 3])) << i;
}

TEST_P(Memory, KernelsShareProgramVariablesAndEachProgramHasItsOwn) {
  const std::string source = R"(
    constant char word[] = "abc";
    global struct { char tag; double weight; constant char* text; } record = {7, 0.5, word + 1};
    global int counts[4] = {10, 20};
    global int* global cursor = &counts[1];
    kernel void bump() { static global int calls; *cursor += ++calls; ++cursor; }
    kernel void show(global int* out) {
      for (int i = 0; i < 4; ++i) out[i] = counts[i];
      out[4] = record.tag + record.weight * 2 + *record.text;
    })";
  const auto out = buffer<cl_int>(5);
  for (int repeat = 0; repeat < 2; ++repeat) {
    const Program program = build(source, GetParam());
    run(kernel(program, "bump"), {{1}});
    run(kernel(program, "bump"), {{1}});
    run(kernel(program, "show"), {{1}}, out);
    EXPECT_EQ(read(out), (std::vector<cl_int>{10, 21, 2, 0, 8 + 'b'}));
    EXPECT_GE(info<size_t>(clGetProgramBuildInfo, program.get(), device(), CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE),
              52);
  }
}

TEST_P(Memory, AtomicsGiveEachWorkItemATicketAndALockExcludes) {
  const Program program = build(R"(
    global atomic_int next = ATOMIC_VAR_INIT(0);
    global atomic_flag held = ATOMIC_FLAG_INIT;
    kernel void draw(global int* out) { out[get_global_id(0)] = atomic_fetch_add(&next, 1); }
    kernel void add(global int* total) {
      while (atomic_flag_test_and_set_explicit(&held, memory_order_acquire, memory_scope_device)) {}
      *total += 1;
      atomic_flag_clear_explicit(&held, memory_order_release, memory_scope_device);
    })",
                                GetParam());
  const auto tickets = buffer<cl_int>(10007), total = buffer<cl_int>(1);
  run(kernel(program, "draw"), {{tickets.count}}, tickets);
  std::vector<cl_int> got = read(tickets), wanted(got.size());
  std::ranges::sort(got);
  std::iota(wanted.begin(), wanted.end(), 0);
  EXPECT_EQ(got, wanted);
  run(kernel(program, "add"), {{5000}}, total);
  EXPECT_EQ(read(total)[0], 5000);
}

TEST_P(Memory, APipeCarriesEachPacketOnceAsItWrapsAround) {
  const Program program = build(R"(
    typedef struct { int value; char tag; } Packet;
    kernel void produce(write_only pipe Packet out, global int* refused) {
      Packet packet = {get_global_id(0), 5};
      if (write_pipe(out, &packet) != 0) atomic_inc(refused);
    }
    kernel void consume(read_only pipe Packet in, global int* seen) {
      reserve_id_t id = CLK_NULL_RESERVE_ID;
      if (!is_valid_reserve_id(id)) id = work_group_reserve_read_pipe(in, get_local_size(0));
      if (!is_valid_reserve_id(id)) return;
      Packet packet;
      read_pipe(in, id, get_local_id(0), &packet);
      work_group_commit_read_pipe(in, id);
      atomic_add(&seen[packet.value], packet.tag);
    })",
                                GetParam());
  const Owned<cl_mem> pipe(clCreatePipe(context(), 0, 8, 1500, nullptr, nullptr));
  const auto refused = buffer<cl_int>(1), seen = buffer<cl_int>(1000);
  for (int round = 0; round < 3; ++round) {
    run(kernel(program, "produce"), {{1000}}, pipe, refused);
    run(kernel(program, "consume"), {{1100}, {50}}, pipe, seen);
  }
  EXPECT_EQ(read(seen), std::vector<cl_int>(1000, 15));
  run(kernel(program, "produce"), {{1600}}, pipe, refused);
  EXPECT_EQ(read(refused)[0], 100);
  EXPECT_THROW(set_argument(kernel(program, "produce"), 0, seen), OpenClError);
  EXPECT_EQ(clEnqueueCopyBuffer(queue(), seen, pipe, 0, 0, 4, 0, nullptr, nullptr), CL_INVALID_MEM_OBJECT);
}

TEST_P(Memory, SharedPointersMayPointAnywhereAndToEachOther) {
  const Kernel gather = kernel(R"(
    kernel void gather(global int* middle, global int* global* sources) {
      int i = get_global_id(0);
      if (i % 5 != 0) middle[i * 7 % 64 - 32] += *sources[i] + middle[-33];
    })",
                               "gather", GetParam());
  auto* shared = static_cast<cl_int*>(
      clSVMAlloc(context(), is_gpu() ? 0 : CL_MEM_SVM_FINE_GRAIN_BUFFER, 65 * sizeof(cl_int), 4096));
  ASSERT_EQ(reinterpret_cast<uintptr_t>(shared) % 4096, 0);
  const cl_int fill = 100;
  check(clEnqueueSVMMemFill(queue(), shared, &fill, sizeof fill, 65 * sizeof fill, 0, nullptr, nullptr));
  struct Links {
    std::array<cl_int, 64> values;
    std::array<cl_int*, 64> sources;
  } on_stack{};
  auto* links = is_gpu() ? static_cast<Links*>(clSVMAlloc(context(), 0, sizeof(Links), 0)) : &on_stack;
  check(clEnqueueSVMMap(queue(), CL_TRUE, CL_MAP_WRITE, links, sizeof(Links), 0, nullptr, nullptr));
  auto& [values, sources] = *links;
  std::vector<cl_int> got(65), wanted(65, 100);
  for (int i = 0; i < 64; ++i) {
    *(sources[i] = &values[63 - i]) = i;
    if (i % 5 != 0) wanted[1 + i * 7 % 64] = 200 + i;
  }
  check(clEnqueueSVMUnmap(queue(), links, 0, nullptr, nullptr));
  check(clSetKernelArgSVMPointer(gather, 0, shared + 33));
  check(clSetKernelArgSVMPointer(gather, 1, sources.data()));
  check(enqueue(gather, {{64}}));
  check(clEnqueueSVMMemcpy(queue(), CL_FALSE, got.data(), shared, 65 * sizeof fill, 0, nullptr, nullptr));
  void* freed = shared;
  check(clEnqueueSVMFree(queue(), 1, &freed, nullptr, nullptr, 0, nullptr, nullptr));
  check(clFinish(queue()));
  EXPECT_EQ(got, wanted);
}

}  // namespace
}  // namespace claro::test
