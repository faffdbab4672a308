#include <CL/cl_icd.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "api/rule_cases.h"
#include "common/environment.h"
#include "rules/catalogue.h"

namespace claro::test {
namespace {

TEST(Refusals, EachGivesItsCodeItsIdAndAFix) {
  const ScopedVariable explain("CLARO_EXPLAIN", "1");
  for (const RuleCase& broken : rule_cases()) {
    SCOPED_TRACE(broken.rule);
    const auto* rule = std::ranges::find(rules::kCatalogue, broken.rule, &rules::Rule::id);
    ASSERT_NE(rule, rules::kCatalogue.end());
    Scene scene;
    if (broken.needs == Needs::cpu && scene.is_gpu()) continue;
    testing::internal::CaptureStderr();
    EXPECT_NO_THROW(EXPECT_EQ(broken.trigger(scene), rule->code));
    const std::string said = testing::internal::GetCapturedStderr();
    EXPECT_NE(said.find("[" + std::string(broken.rule) + "]: "), std::string::npos) << said;
    EXPECT_NE(said.find("\n  fix: "), std::string::npos) << said;
  }
}

TEST(Refusals, EveryRuleHasACase) {
  // These need a second device, a race or a broken machine; tests/rules, tests/cases and tests/gpu have them.
  std::set<std::string_view> covered{"device-not-listed",    "kernel-definitions-differ", "program-busy",
                                     "host-out-of-memory",   "buffer-allocation-failed",  "device-failed",
                                     "device-not-available", "usm-out-of-reach"};
  for (const RuleCase& broken : rule_cases()) covered.insert(broken.rule);
  for (const rules::Rule& rule : rules::kCatalogue)
    EXPECT_TRUE(rule.finder >= rules::Finder::layer || covered.contains(rule.id)) << rule.id;
}

TEST(Refusals, GoToTheContextsCallbackAndOtherwiseNowhere) {
  Scene scene;
  testing::internal::CaptureStderr();
  EXPECT_EQ(clSetKernelArg(scene.plain, 1, 8, scene.host.data()), CL_INVALID_ARG_SIZE);
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  EXPECT_TRUE(
      scene.take_messages().starts_with("clSetKernelArg: CL_INVALID_ARG_SIZE [argument-size]: kernel 'plain': "
                                        "argument 1 (int value) has 4 bytes, but arg_size is 8\n"));
  EXPECT_EQ(scene.enqueue(scene.plain, {{1}}), CL_INVALID_KERNEL_ARGS) << "the old value must not be used";
}

TEST(Refusals, OneReleaseTooManyDoesNotFreeAnObjectInUse) {
  Scene scene;
  cl_program program = scene.built;
  scene.built.reset();
  EXPECT_EQ(clReleaseProgram(program), CL_INVALID_PROGRAM);
  EXPECT_EQ(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_NUM_KERNELS), 3);
}

TEST(Refusals, AProbeIsPrintedOnce) {
  const ScopedVariable explain("CLARO_EXPLAIN", "1");
  const Scene scene;
  testing::internal::CaptureStderr();
  for (int round = 0; round < 100; ++round) clGetDeviceInfo(scene.device(), 0x7777, 0, nullptr, nullptr);
  const std::string said = testing::internal::GetCapturedStderr();
  EXPECT_NE(said.find("0x7777"), std::string::npos);
  EXPECT_EQ(said.find("0x7777"), said.rfind("0x7777"));
}

TEST(Dispatch, TheSlotOfOpenCl31SuggestsALocalSize) {
  const Scene scene;
  void* const* table = *reinterpret_cast<void* const* const*>(scene.queue());
  const auto suggest =
      reinterpret_cast<clGetKernelSuggestedLocalWorkSizeKHR_fn>(table[sizeof(cl_icd_dispatch) / sizeof(void*)]);
  const size_t global = 256;
  size_t local = 0;
  ASSERT_EQ(suggest(scene.queue(), scene.plain, 1, nullptr, &global, &local), CL_SUCCESS);
  ASSERT_NE(local, 0);
  EXPECT_EQ(global % local, 0);
}

TEST(Dispatch, EverySlotIsFilled) {
  const Session session;
  void* const* table = *reinterpret_cast<void* const* const*>(session.platform());
  for (size_t slot = 0; slot < sizeof(cl_icd_dispatch) / sizeof(void*); ++slot) EXPECT_NE(table[slot], nullptr) << slot;
}

}  // namespace
}  // namespace claro::test
