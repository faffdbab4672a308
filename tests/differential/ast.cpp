#include "differential/ast.h"

namespace claro::differential {
namespace {

void collect_removable(Block& block, std::vector<Stmt*>& found) {
  for (Stmt& statement : block) {
    if (statement.removed) continue;
    if (statement.removable()) found.push_back(&statement);
    collect_removable(statement.body, found);
    collect_removable(statement.otherwise, found);
  }
}

}  // namespace

std::vector<Stmt*> removable_statements(Program& program) {
  std::vector<Stmt*> found;
  collect_removable(program.kernel.body, found);
  for (Function& helper : program.helpers) collect_removable(helper.body, found);
  return found;
}

}  // namespace claro::differential
