#include "differential/generator/scope.h"

#include "differential/build.h"

namespace claro::differential {

Scope Scope::uniform_part() const {
  Scope part{.function = function, .uniforms = uniforms, .bounded = bounded, .arrays = arrays};
  std::erase_if(part.bounded, [](const Bounded& each) { return !each.uniform; });
  std::erase_if(part.arrays, [](const Array& each) { return !each.uniform; });
  return part;
}

Scope Scope::apart() const {
  Scope scope = *this;
  if (together) scope.exits.clear();
  scope.together = false;
  return scope;
}

Scope Scope::nested() const {
  Scope scope = *this;
  ++scope.depth;
  return scope;
}

void Scope::allow(const Stmt& jump) {
  std::erase_if(exits, [&](const Stmt& exit) { return exit.kind == jump.kind && exit.number == jump.number; });
  exits.push_back(jump);
}

void Scope::add(const Slots& own) {
  slots.push_back(own);
  const bool contiguous = own.step->op == Op::literal && own.step->immediate == 1;
  if (contiguous && !own.guard) arrays.push_back({advance(own.base, own.first), own.count, true});
}

}  // namespace claro::differential
