// Every rule, triggered through the explainer.

#include <CL/cl_ext.h>

#include <fstream>
#include <set>

#include "common/environment.h"
#include "common/extensions.h"
#include "layer/explain/explained.h"
#include "rules/command_buffer.h"
#include "rules/failure.h"

namespace claro::test {
namespace {

/// Where PoCL 3.1 does not refuse the bad call, the rig refuses it with the rule's code, as a stricter driver would.
/// The facts still come from PoCL.
const std::map<std::string_view, std::string_view> kStandIns{
    // PoCL accepts the call.
    {"context-invalid", "clRetainContext"},
    {"image-invalid", "clGetImageInfo"},
    {"sampler-invalid", "clRetainSampler"},
    {"program-invalid", "clRetainProgram"},
    {"event-invalid", "clRetainEvent"},
    {"queue-property-invalid", "clCreateCommandQueueWithProperties"},
    {"program-without-source", "clBuildProgram"},
    {"launch-too-large", "clEnqueueNDRangeKernel"},
    {"launch-offset-overflow", "clEnqueueNDRangeKernel"},
    {"launch-local-zero", "clEnqueueNDRangeKernel"},
    {"launch-local-memory", "clEnqueueNDRangeKernel"},
    {"image-descriptor", "clCreateImage"},
    {"argument-not-sampler", "clSetKernelArg"},
    {"argument-image-access", "clSetKernelArg"},
    {"device-not-listed", "clBuildProgram"},
    {"partition-too-coarse", "clCreateSubDevices"},
    // It crashes, exits or hangs.
    {"queue-invalid", "clFinish"},
    {"kernel-invalid", "clEnqueueNDRangeKernel"},
    {"queue-property-unsupported", "clCreateCommandQueue"},
    {"argument-not-memory", "clSetKernelArg"},
    {"launch-argument-released", "clEnqueueNDRangeKernel"},
    {"wait-event-failed", "clEnqueueReadBuffer"},
    // It lacks the feature, or takes the format as merely unsupported.
    {"pipe-size", "clCreatePipe"},
    {"pipe-options", "clCreatePipe"},
    {"sub-group-input", "clGetKernelSubGroupInfo"},
    {"execution-info", "clSetKernelExecInfo"},
    {"feature-absent", "clSetProgramReleaseCallback"},
    {"image-format-invalid", "clCreateImage"},
    // The call is valid, and only the code says what is wrong.
    {"platform-not-found", "clGetPlatformIDs"},
    {"kernel-definitions-differ", "clCreateKernel"},
    {"device-not-available", "clCreateContext"},
    {"host-out-of-memory", "clFlush"},
    {"device-failed", "clFinish"},
    {"program-busy", "clBuildProgram"},
    {"buffer-allocation-failed", "clCreateBuffer"},
};

struct LayerCase {
  std::string_view rule;
  void (*trigger)(Scene&);
};

/// What Claro's driver cannot be made to refuse.
constexpr LayerCase kLayerCases[] = {
    {"device-queue-size",
     [](Scene& s) {
       rig().device_answers = {{CL_DEVICE_MAX_ON_DEVICE_QUEUES, 1},
                               {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, 1024},
                               {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}};
       const cl_queue_properties large[] = {
           CL_QUEUE_PROPERTIES, CL_QUEUE_ON_DEVICE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, CL_QUEUE_SIZE, 2048, 0};
       clCreateCommandQueueWithProperties(s.context(), s.device(), large, nullptr);
     }},
    {"argument-info-absent", [](Scene& s) { clGetKernelArgInfo(s.plain, 0, CL_KERNEL_ARG_NAME, 0, nullptr, nullptr); }},
    {"device-not-available",
     [](Scene& s) {
       rig().device_answers = {{CL_DEVICE_AVAILABLE, CL_FALSE}};
       cl_device_id device = s.device();
       clCreateContext(nullptr, 1, &device, nullptr, nullptr, nullptr);
     }},
    {"platform-not-found",
     [](Scene&) {
       cl_uint count = 0;
       clGetPlatformIDs(0, nullptr, &count);
     }},
    {"device-not-listed",
     [](Scene& s) {
       const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
       cl_device_id part = nullptr;
       check(clCreateSubDevices(s.device(), one, 1, &part, nullptr));
       clBuildProgram(s.program("kernel void k() {}"), 1, &part, "", nullptr, nullptr);
       check(clReleaseDevice(part));
     }},
    {"kernel-definitions-differ", [](Scene& s) { clCreateKernel(s.built, "plain", nullptr); }},
    {"host-out-of-memory", [](Scene& s) { clFlush(s.queue()); }},
    {"device-failed", [](Scene& s) { clFinish(s.queue()); }},
    {"program-busy",
     [](Scene& s) {
       rig().programs_are_busy = true;
       clBuildProgram(s.program("kernel void k() {}"), 0, nullptr, "", nullptr, nullptr);
     }},
    {"buffer-allocation-failed", [](Scene& s) { (void)s.new_buffer(0, 4); }},
};

const rules::Rule& rule_named(std::string_view id) {
  return *std::ranges::find(rules::kCatalogue, id, &rules::Rule::id);
}

void arm(std::string_view rule, std::string_view call) {
  if (!call.empty()) return rig().refuse(call, rule_named(rule).code);
  if (rule == "pipe-size")
    rig().device_answers = {{CL_DEVICE_PIPE_SUPPORT, CL_TRUE}, {CL_DEVICE_PIPE_MAX_PACKET_SIZE, 1024}};
  if (const auto stand_in = kStandIns.find(rule); stand_in != kStandIns.end())
    rig().refuse(stand_in->second, rule_named(rule).code);
}

struct OnPocl : Explained, testing::WithParamInterface<size_t> {};

TEST_P(OnPocl, BrokenRuleIsNamed) {
  Scene scene;
  const bool shared = GetParam() < rule_cases().size();
  const std::string_view rule =
      shared ? rule_cases()[GetParam()].rule : kLayerCases[GetParam() - rule_cases().size()].rule;
  SCOPED_TRACE(rule);
  if (rule == "launch-kernel-group-limit") GTEST_SKIP() << "PoCL has no limit per kernel; OnQuirks has this rule";
  if (shared && rule_cases()[GetParam()].needs == Needs::claro) GTEST_SKIP() << "Unaided has this case";
  if (shared && rule_cases()[GetParam()].needs == Needs::device_queues) GTEST_SKIP() << "PoCL has no device queues";
  arm(rule, shared ? rule_cases()[GetParam()].call : "");
  if (shared) {
    const cl_int status = rule_cases()[GetParam()].trigger(scene);
    if (!rig().findings.empty() && rig().findings.back().kind != layer::Kind::use_after_release)
      EXPECT_EQ(rig().findings.back().code, status);
  } else {
    kLayerCases[GetParam() - rule_cases().size()].trigger(scene);
  }
  EXPECT_TRUE(found(rule));
}
INSTANTIATE_TEST_SUITE_P(Rules, OnPocl, testing::Range<size_t>(0, rule_cases().size() + std::size(kLayerCases)));

TEST(Catalogue, EveryRuleHasACase) {
  // These have tests of their own.
  std::set<std::string_view> covered{"launch-limit-false", "used-after-release", "object-leaked",
                                     "driver-refused",     "usm-out-of-reach",   "command-buffer-queue-unsuited"};
  for (const RuleCase& broken : rule_cases()) covered.insert(broken.rule);
  for (const LayerCase& broken : kLayerCases) covered.insert(broken.rule);
  for (const rules::Rule& rule : rules::kCatalogue)
    EXPECT_TRUE(rule.finder >= rules::Finder::host_check || covered.contains(rule.id)) << rule.id;
}

TEST(Catalogue, TheManualListsIt) {
  std::string listed, expected;
  std::ifstream page(RULES_PAGE);
  for (std::string line; std::getline(page, line);)
    if (line.starts_with("| `")) listed += line + '\n';
  for (const rules::Rule& rule : rules::kCatalogue)
    expected += "| `" + std::string(rule.id) + "` | " + (rule.code ? '`' + rules::code_name(rule.code) + '`' : "none") +
                " | " + std::string(rule.summary) + " |\n";
  EXPECT_EQ(listed, expected);
}

constexpr std::string_view kParentAndLoner = R"(
  #define CHILDREN get_default_queue()
  void spawn(void) { enqueue_kernel(CHILDREN, 0, ndrange_1D(1), ^{}); }
  kernel __attribute__((vec_type_hint(int))) void parent() { spawn(); }
  kernel void loner() { /* spawn(); */ printf("%.0s", "get_default_queue"); })";

TEST_F(Explained, ABuildThatFailsForLackOfDeviceSideEnqueueSaysSo) {
  const Scene scene;
  EXPECT_NE(clBuildProgram(scene.program(kParentAndLoner), 0, nullptr, "-cl-std=CL2.0", nullptr, nullptr), CL_SUCCESS);
  EXPECT_TRUE(found("build-failed", {"calls enqueue_kernel", "has no device-side enqueue", "--device claro"}));
}

using OnClaro = Explained;

TEST_F(OnClaro, OnlyALaunchThatNeedsTheMissingDefaultQueueIsWarnedOf) {
  Scene scene;
  const Program program = scene.build(kParentAndLoner, "-cl-std=CL2.0");
  scene.run(Scene::kernel(program, "loner"), {{1}});
  auto children = scene.device_queue(CL_QUEUE_ON_DEVICE_DEFAULT);
  scene.run(Scene::kernel(program, "parent"), {{1}});
  EXPECT_TRUE(rig().findings.empty());
  children.reset();
  scene.run(Scene::kernel(program, "parent"), {{1}});
  ASSERT_EQ(rig().findings.size(), 1);
  EXPECT_TRUE(found("default-queue-missing", {"kernel 'parent'"}));
  EXPECT_EQ(rig().findings[0].call, "clEnqueueNDRangeKernel");
  EXPECT_EQ(rig().findings[0].kind, layer::Kind::warning);
}

TEST_F(OnClaro, EachRefusalIsExplainedOnce) {
  const ScopedVariable explain("CLARO_EXPLAIN", "1");
  for (const RuleCase& broken : rule_cases()) {
    SCOPED_TRACE(broken.rule);
    Scene scene;
    reset_rig();
    testing::internal::CaptureStderr();
    EXPECT_EQ(broken.trigger(scene), rule_named(broken.rule).code);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
    EXPECT_TRUE(found(broken.rule));
    EXPECT_EQ(rig().findings.size(), 1);
  }
}

TEST_F(OnClaro, ACommandBufferIsAnObjectLikeAnyOther) {
  const Scene scene;
  cl_command_queue queue = scene.queue();
  cl_command_buffer_khr buffer = FETCHED(clCreateCommandBufferKHR)(1, &queue, nullptr, nullptr);
  check(FETCHED(clRetainCommandBufferKHR)(buffer));
  check(FETCHED(clReleaseCommandBufferKHR)(buffer));
  check(FETCHED(clFinalizeCommandBufferKHR)(buffer));
  EXPECT_TRUE(rig().findings.empty());
  report_leaks();
  EXPECT_TRUE(std::ranges::any_of(
      rig().findings, [](const auto& each) { return each.what == "the command buffer was never released"; }));
  check(FETCHED(clReleaseCommandBufferKHR)(buffer));
}

TEST(Catalogue, AQueueMustSuitTheDevicesCommandBuffers) {
  constexpr cl_bitfield kTimed = CL_QUEUE_PROFILING_ENABLE, kUnordered = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
  EXPECT_FALSE(rules::queue_suits_command_buffers(kTimed, kTimed, kTimed | kUnordered));
  EXPECT_TRUE(rules::queue_suits_command_buffers(0, kTimed, kTimed));
  EXPECT_TRUE(rules::queue_suits_command_buffers(kUnordered, 0, kTimed));
}

using Unaided = Explained;

TEST_F(Unaided, TheLayerNamesTheRuleThatTheDriverNames) {
  const ScopedVariable explain("CLARO_EXPLAIN", "1");
  for (const RuleCase& broken : rule_cases()) {
    SCOPED_TRACE(broken.rule);
    if (broken.rule == "device-queue-full" || broken.rule == "child-launch-invalid") continue;  // no call fails
    Scene scene;
    reset_rig();
    testing::internal::CaptureStderr();
    EXPECT_EQ(broken.trigger(scene), rule_named(broken.rule).code);
    const std::string drivers_words = testing::internal::GetCapturedStderr();
    EXPECT_NE(drivers_words.find('[' + std::string(broken.rule) + ']'), std::string::npos) << drivers_words;
    EXPECT_TRUE(found(broken.rule));
  }
}

TEST_F(OnClaro, TheContextsCallbackHearsOnlyOfTheProgramsOwnCall) {
  Scene scene;
  EXPECT_EQ(clGetMemObjectInfo(scene.data, CL_DEVICE_NAME, 8, scene.host.data(), nullptr), CL_INVALID_VALUE);
  const std::string heard = scene.take_messages();
  EXPECT_NE(heard.find("[query-unknown]"), std::string::npos);
  EXPECT_EQ(heard.find("[query-unknown]"), heard.rfind("[query-unknown]"));
}

}  // namespace
}  // namespace claro::test
