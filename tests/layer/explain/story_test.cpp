// What the explainer makes of several calls together.

#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "common/environment.h"
#include "layer/explain/explained.h"

namespace claro::test {
namespace {

using layer::Kind;
using Story = Explained;

uint64_t count_leaks() {
  rig().findings.clear();
  report_leaks();
  uint64_t count = 0;
  for (const layer::Finding& finding : rig().findings) count += finding.count;
  return count;
}

TEST_F(Story, NamesArgumentsThatTheDriverWithholds) {
  Scene s;
  ASSERT_EQ(clGetKernelArgInfo(s.plain, 1, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr), CL_KERNEL_ARG_INFO_NOT_AVAILABLE);
  EXPECT_EQ(rig().findings.at(0).kind, Kind::probe);
  const auto references = info<cl_uint>(clGetContextInfo, s.context(), CL_CONTEXT_REFERENCE_COUNT);
  EXPECT_EQ(clSetKernelArg(s.plain, 1, 8, s.host.data()), CL_INVALID_ARG_SIZE);
  EXPECT_TRUE(found("argument-size", {"kernel 'plain': argument 1 (int value) has 4 bytes, but arg_size is 8"}));
  EXPECT_EQ(info<cl_uint>(clGetContextInfo, s.context(), CL_CONTEXT_REFERENCE_COUNT), references);
}

TEST_F(Story, AFailedBuildShowsItsLogAndIsBlamedForWhatFollows) {
  Scene s;
  const Program program = s.program("kernel void k() { mistake; }");
  clBuildProgram(program, 0, nullptr, "", nullptr, nullptr);
  EXPECT_TRUE(found("build-failed", {"undeclared identifier 'mistake'"}));
  cl_kernel none = clCreateKernel(program, "k", nullptr);
  EXPECT_TRUE(found("program-not-built"));
  clSetKernelArg(none, 0, 4, s.host.data());
  EXPECT_TRUE(found("kernel-invalid"));
  EXPECT_EQ(rig().findings.at(1).cause, 1);
  EXPECT_EQ(rig().findings.at(2).cause, 1);
}

TEST_F(Story, AnUnsetArgumentPointsAtTheAttemptToSetIt) {
  Scene s;
  const Kernel kernel = s.kernel_named("plain");
  set_argument(kernel, 0, s.data);
  clSetKernelArg(kernel, 1, 8, s.host.data());
  EXPECT_EQ(s.enqueue(kernel, {{1}}), CL_INVALID_KERNEL_ARGS);
  EXPECT_TRUE(found("launch-argument-unset", {"(int value)"}));
  EXPECT_EQ(rig().findings.back().cause, 1);
}

TEST_F(Story, ARefusalWithoutAReasonShowsTheCallersValues) {
  Scene s;
  rig().refuse("clEnqueueReadBuffer", CL_OUT_OF_RESOURCES);
  EXPECT_EQ(s.read_into_host(s.data, 16, 32), CL_OUT_OF_RESOURCES);
  EXPECT_TRUE(found("driver-refused", {"an earlier kernel", "offset = 16, size = 32", "event = NULL"}));
}

TEST_F(Story, AnUnknownHandleIsNeverTouched) {
  Scene s;
  rig().refuse("clEnqueueReadBuffer", CL_INVALID_MEM_OBJECT);
  EXPECT_EQ(s.read_into_host(reinterpret_cast<cl_mem>(0x10), 0, 4), CL_INVALID_MEM_OBJECT);
  EXPECT_TRUE(found("memory-invalid", {"(0x10)"}));
}

TEST_F(Story, AHostPointerGivenAsABufferIsNamedBeforeTheDriverSeesIt) {
  Scene s;
  const char* pointer = s.host.data();
  clSetKernelArg(s.kernel("kernel void k(ulong address) {}", "k"), 0, sizeof pointer, &pointer);
  EXPECT_TRUE(rig().findings.empty());
  rig().refuse("clSetKernelArg", CL_SUCCESS);
  clSetKernelArg(s.plain, 0, sizeof pointer, &pointer);
  EXPECT_TRUE(found("argument-not-memory", {"(int* out)", "not a host pointer"}));
}

TEST_F(Story, AHostArrayGivenAsABufferIsNamedToo) {
  Scene s;
  const float array[] = {1.5F, 2.5F};
  const Kernel kernel = s.kernel("kernel void k(double d /* 2 * pi */, global float* a) {}", "k");
  clSetKernelArg(kernel, 0, sizeof array, array);
  EXPECT_TRUE(rig().findings.empty());
  rig().refuse("clSetKernelArg", CL_SUCCESS);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), array);
  EXPECT_TRUE(found("argument-not-memory", {"(float* a)"}));
}

TEST_F(Story, AHostPointerInATransferIsNamedWhateverTheDriverBlames) {
  Scene s;
  rig().refuse("clEnqueueReadBuffer", CL_INVALID_CONTEXT);
  EXPECT_EQ(s.read_into_host(reinterpret_cast<cl_mem>(s.host.data()), 0, 4), CL_INVALID_CONTEXT);
  EXPECT_TRUE(found("memory-invalid"));
}

TEST_F(Story, SizesInAnArrayOfIntAreNamedEvenIfTheLaunchIsAccepted) {
  Scene s;
  alignas(size_t) const int global[4] = {32, 16};
  rig().refuse("clEnqueueNDRangeKernel", CL_SUCCESS);
  clEnqueueNDRangeKernel(s.queue(), s.plain, 2, nullptr, reinterpret_cast<const size_t*>(global), nullptr, 0, nullptr,
                         nullptr);
  EXPECT_TRUE(found("range-empty", {"arrays of size_t", "32 and 16"}));
}

TEST_F(Story, AVastRangeIsNamedOnlyIfItLooksLikeInts) {
  Scene s;
  const auto launch = [&](std::initializer_list<size_t> global) {
    rig().refuse("clEnqueueNDRangeKernel", CL_SUCCESS);
    clEnqueueNDRangeKernel(s.queue(), s.plain, global.size(), nullptr, global.begin(), nullptr, 0, nullptr, nullptr);
  };
  launch({5'000'000'000});
  launch({size_t{1} << 40});
  EXPECT_TRUE(rig().findings.empty());
  launch({size_t{16} << 32 | 32, 1});
  EXPECT_TRUE(found("launch-too-large", {"32 and 16"}));
  launch({size_t{64} << 32 | 1024});
  EXPECT_TRUE(found("launch-too-large", {"1024 and 64"}));
}

TEST_F(Story, ARegionInAnArrayOfIntIsNamed) {
  Scene s;
  EXPECT_EQ(s.copy_rows({size_t{2} << 32 | 4, 1, 0}, 0, 0), CL_INVALID_VALUE);
  EXPECT_TRUE(found("region-empty", {"arrays of size_t", "4 and 2"}));
}

TEST_F(Story, UseAfterReleaseIsToldEvenIfTheCallSucceeds) {
  Scene s;
  cl_program program = s.built;
  s.built.reset();  // its kernel keeps it alive
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 3);
  EXPECT_TRUE(found("used-after-release", {"program from clCreateProgramWithSource"}));
}

TEST_F(Story, AHandleFromAQueryIsNotAUseAfterRelease) {
  Scene s;
  s.built.reset();
  auto* program = info<cl_program>(clGetKernelInfo, s.plain.get(), CL_KERNEL_PROGRAM);
  check(clRetainProgram(program));
  check(clReleaseProgram(program));
  EXPECT_TRUE(rig().findings.empty());
}

TEST_F(Story, LeaksAreCountedAcrossThreadsAndNotInAForkedChild) {
  Scene s;
  const uint64_t before = count_leaks();
  std::vector<Event> kept(4);
  {
    std::vector<std::jthread> threads;
    threads.reserve(kept.size());
    for (Event& event : kept)
      threads.emplace_back([&] {
        for (int round = 0; round < 2000; ++round) check(clSetUserEventStatus(event = s.user_event(), CL_COMPLETE));
      });
  }
  EXPECT_EQ(rig().findings.back().kind, Kind::leak) << "nothing was found since";
  EXPECT_EQ(count_leaks(), before + kept.size());
  EXPECT_TRUE(found("object-leaked"));

  const pid_t child = fork();
  if (child == 0) _exit(count_leaks() != 0);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

struct OnQuirks : Explained {
  /// Returns the status of a launch that squares 2048 numbers, having checked them if it ran.
  static cl_int square(size_t local, const std::string& extra = "") {
    const Session s(CL_DEVICE_TYPE_GPU);
    std::vector<cl_int> values(2048);
    std::iota(values.begin(), values.end(), 0);
    const auto buffer = s.buffer(values);
    const Kernel kernel = s.kernel(
        "kernel void square(global int* v) { v[get_global_id(0)] *= v[get_global_id(0)]; " + extra + "}", "square");
    set_arguments(kernel, buffer);
    cl_event event = nullptr;
    const cl_int status = s.enqueue(kernel, {{values.size()}, {local}}, &event);
    const Event owner(event);
    EXPECT_EQ(event != nullptr, status == CL_SUCCESS);
    for (cl_int& value : values) value *= status == CL_SUCCESS ? value : 1;
    EXPECT_EQ(s.read(buffer), values);
    return status;
  }
};

TEST_F(OnQuirks, EachLimitIsNamedAndItsRemedyWorks) {
  const struct {
    const char *quirk, *rule, *cause;
    size_t refused, remedy;
  } cases[] = {{"gpu,item-sizes", "launch-device-group-limit", "no group can reach that", 1024, 256},
               {"gpu,kernel-limit", "launch-kernel-group-limit", "CL_KERNEL_WORK_GROUP_SIZE, is 128", 256, 128},
               {"gpu,false-limit", "launch-limit-false", "its own limits allow", 256, 128}};
  for (const auto& [words, rule, cause, refused, remedy] : cases) {
    const ScopedVariable quirk("QUIRK", words);
    const std::string size = "{" + std::to_string(remedy) + "}";
    rig().options.fix = false;
    EXPECT_EQ(square(refused), CL_INVALID_WORK_GROUP_SIZE);
    EXPECT_TRUE(found(rule, {cause, "such as " + size}));
    EXPECT_EQ(square(remedy), CL_SUCCESS);

    rig().options.fix = true;
    EXPECT_EQ(square(refused), CL_SUCCESS);
    EXPECT_TRUE(found(rule, {"--fix launched it with a local size of " + size}));
    EXPECT_EQ(rig().findings.back().kind, Kind::fixed);
  }
}

TEST_F(OnQuirks, FixSaysWhyItDeclines) {
  const ScopedVariable quirk("QUIRK", "gpu,false-limit");
  rig().options.fix = true;
  EXPECT_EQ(square(256, "v[0] += get_local_id(0);"), CL_INVALID_WORK_GROUP_SIZE);
  EXPECT_TRUE(found("launch-limit-false", {"left it alone", "'get_local_id'"}));
}

TEST_F(OnQuirks, AGpuOnAnotherPlatformIsNamed) {
  const ScopedVariable quirk("QUIRK", "gpu");
  cl_platform_id platforms[2] = {};
  cl_device_id device = nullptr;
  check(clGetPlatformIDs(2, platforms, nullptr));
  for (cl_platform_id platform : platforms)
    if (info_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "Claro")
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, nullptr);
  if (device) GTEST_SKIP() << "Claro has a GPU here";
  EXPECT_TRUE(found("device-not-found", {"(Claro) has only", "(Quirk)", "claro run --device gpu"}));
  EXPECT_EQ(rig().findings.back().kind, Kind::probe) << "the program may yet try the other platform";

  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
  clCreateBuffer(context, 0, 4, nullptr, nullptr);
  EXPECT_EQ(rig().findings.at(1).cause, 1);
  EXPECT_EQ(rig().findings.at(2).cause, 1);
}

}  // namespace
}  // namespace claro::test
