#include "runtime/trial.h"

#include <gtest/gtest.h>

namespace claro::runtime {
namespace {

using enum Trial::Verdict;

/// `work` gives the size of the nth launch, and the challenger takes `share` of the incumbent's time.
Trial::Verdict verdict_on(double share, double (*work)(unsigned)) {
  Trial trial;
  for (unsigned launch = 0; trial.verdict() == open; ++launch) {
    const Trial::Turn turn = trial.next();
    if (turn.counts) trial.report(turn.side, work(launch) * (turn.side == Trial::Side::challenger ? share : 1));
  }
  return trial.verdict();
}

double steady(unsigned) { return 100; }

TEST(Trial, OnlyAClearGainWins) {
  EXPECT_EQ(verdict_on(0.5, steady), challenger);
  EXPECT_EQ(verdict_on(0.9, steady), challenger);
  EXPECT_EQ(verdict_on(0.99, steady), incumbent);
  EXPECT_EQ(verdict_on(2, steady), incumbent);
}

TEST(Trial, ChangingWorkDoesNotMakeAWinner) {
  EXPECT_EQ(verdict_on(1, [](unsigned launch) { return 100.0 * (launch + 1); }), incumbent);
  EXPECT_EQ(verdict_on(1, [](unsigned launch) { return 100.0 / (launch + 1); }), incumbent);
  EXPECT_EQ(verdict_on(1, [](unsigned launch) { return launch % 2 == 0 ? 10.0 : 100.0; }), incumbent);
  EXPECT_EQ(verdict_on(1, [](unsigned launch) { return launch % 2 == 0 ? 100.0 : 10.0; }), incumbent);
}

TEST(Trial, EndsEvenIfNoLaunchIsTimed) {
  EXPECT_EQ(verdict_on(0.5, [](unsigned) { return 0.0; }), incumbent);
}

}  // namespace
}  // namespace claro::runtime
