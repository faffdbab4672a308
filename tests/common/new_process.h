#pragma once

// Tests that need a process which has not yet touched OpenCL.

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <iostream>

namespace claro::test {

inline bool is_forked = false;

/// What belonged to the parent's other threads is lost in a forked child, and is no leak.
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" [[gnu::used, gnu::visibility("default")]] inline int __lsan_is_turned_off() { return is_forked; }

/// Calls `body`, and ends the process with whether it passed.
[[noreturn]] void run_and_exit(const auto& body) {
  constexpr unsigned kPatienceSeconds = 60;
  alarm(kPatienceSeconds);
  EXPECT_NO_THROW(body());
  const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
  for (int part = 0; part < result.total_part_count(); ++part) std::cerr << result.GetTestPartResult(part);
  std::exit(result.Failed());
}

#define TEST_IN_NEW_PROCESS(name) TEST_IN_NEW_PROCESS_IF(true, name)
#define TEST_IN_NEW_PROCESS_IF(applies, name)                              \
  void name##Body();                                                       \
  TEST(Guest, name) {                                                      \
    if (!(applies)) GTEST_SKIP();                                          \
    GTEST_FLAG_SET(death_test_style, "threadsafe");                        \
    EXPECT_EXIT(run_and_exit(name##Body), testing::ExitedWithCode(0), ""); \
  }                                                                        \
  void name##Body()

pid_t fork_to(const auto& body) {
  const pid_t child = fork();
  if (child != 0) return child;
  is_forked = true;
  run_and_exit(body);
}

/// As waitpid gives it.
inline int end_of(pid_t child) {
  int status = -1;
  EXPECT_EQ(waitpid(child, &status, 0), child);
  return status;
}

inline void expect_clean_exit(pid_t child) { EXPECT_EQ(end_of(child), 0); }

}  // namespace claro::test
