#pragma once

#include <vector>

#include "differential/reference/evaluator.h"

namespace claro::differential {

/// Statements from an inner one out to the block that execution is about to enter.
using Path = std::vector<const Stmt*>;

/// Runs from one barrier or group function to the next. No function recurses and every variable lives in Memory, so
/// stopping only has to note the path to the call; going on from there is the same as a goto or a jump to a case.
class WorkItem {
 public:
  WorkItem(const Evaluator& evaluator, int& steps) : evaluator_(evaluator), steps_(steps) {}

  void resume(const Function& kernel) { run_function(kernel); }
  /// The path to the call that it waits at, which is empty if it has finished.
  [[nodiscard]] const Path& path() const { return path_; }
  Evaluator& evaluator() { return evaluator_; }

 private:
  /// Each `run` returns the jump or group call that cut it short, or null.
  const Stmt* run_function(const Function& function);
  const Stmt* run(const Block& block);
  const Stmt* run_and_blame(const Stmt& statement);
  const Stmt* run(const Stmt& s);
  const Stmt* run_call(const Stmt& call);
  const Stmt* run_switch(const Stmt& s);
  const Stmt* run_loop(const Stmt& loop);
  [[nodiscard]] bool resumes_in(const Block& block) const;
  void count_step();

  Evaluator evaluator_;
  int& steps_;
  Path path_;
};

}  // namespace claro::differential
