#include "differential/generator/generate.h"

#include <algorithm>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int kMostRepairs = 4;

/// Removes the statement at fault, such as a sum that grew too large to be exact.
bool repair(Program& program, const Undefined& fault) {
  const std::vector<Stmt*> statements = removable_statements(program);
  const auto culprit = std::ranges::find(statements, fault.culprit);
  if (culprit == statements.end()) return false;
  (*culprit)->removed = true;
  return true;
}

}  // namespace

TestCase generate(uint64_t seed, const Language& language) {
  for (Random random(seed);;) {
    auto program = std::make_unique<Program>();
    Generator(random, language, *program).write_kernel();
    for (int repairs = 0; repairs <= kMostRepairs; ++repairs) {
      try {
        std::vector<ExpectedBuffer> expected = interpret(*program);
        return {std::move(program), std::move(expected)};
      } catch (const Undefined& fault) {
        if (!repair(*program, fault)) break;
      }
    }
  }
}

}  // namespace claro::differential
