#include "differential/reduce.h"

#include <utility>

namespace claro::differential {
namespace {

bool try_removing(TestCase& test, Stmt& statement, const std::function<bool(const TestCase&)>& still_fails) {
  statement.removed = true;
  try {
    std::vector<ExpectedBuffer> before = std::exchange(test.expected, interpret(*test.program));
    statement.removed = still_fails(test);
    if (!statement.removed) test.expected = std::move(before);
  } catch (const Undefined&) {
    statement.removed = false;
  }
  return statement.removed;
}

}  // namespace

void reduce(TestCase& test, const std::function<bool(const TestCase&)>& still_fails) {
  for (bool shrank = true; shrank;) {
    shrank = false;
    std::vector<Stmt*> statements = removable_statements(*test.program);
    for (size_t next = 0; next < statements.size();) {
      if (try_removing(test, *statements[next], still_fails)) {
        shrank = true;
        statements = removable_statements(*test.program);
      } else {
        ++next;
      }
    }
  }
}

}  // namespace claro::differential
