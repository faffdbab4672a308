// Helper functions and calls to them.

#include "differential/generator/generator.h"
#include "support/text.h"

namespace claro::differential {

Stmt Generator::call(Scope& scope) {
  std::vector<Callable> known = scope.helpers;
  std::erase_if(known, [&](const Callable& helper) { return helper.has_barriers && !scope.together; });
  if (known.empty() || random_.percent(35)) known = {scope.helpers.emplace_back(write_helper(scope))};
  Callable helper = random_.pick(known);
  for (size_t i = 0; i < helper.arguments.size(); ++i)
    if (!helper.arguments[i]) helper.arguments[i] = whole_value(scope, helper.function->parameters[i]->type, 1);

  const Expr result = declare(scope, "r", constant(helper.function->result->type));
  scope.values.push_back(result);
  return when(nullptr, {{.kind = Kind::call, .value = result, .callee = helper.function, .arguments = helper.arguments},
                        store(scope.trail, binary(Op::add, scope.trail, adapt(kUint, result)))});
}

Callable Generator::write_helper(const Scope& caller) {
  Function& function = program_.helpers.emplace_back();
  function.name = cat("helper", program_.helpers.size());
  Callable helper{&function, {}, caller.together && random_.percent(60)};
  const auto parameter = [&](std::string_view stem, Type type, const Expr& argument) {
    function.parameters.push_back(&new_variable(stem, type));
    helper.arguments.push_back(argument);
    return name(*function.parameters.back());
  };
  const auto pass = [&](std::string_view stem, const Expr& argument) {
    return parameter(stem, argument->type, argument);
  };

  Scope scope{.function = &function, .together = helper.has_barriers, .depth = caller.depth + 1, .loops = caller.loops};
  for (const Bounded& id : {random_.pick(caller.uniform_part().bounded), random_.pick(caller.bounded)})
    scope.bounded.push_back({pass("n", id.value), id.limit, id.uniform});
  scope.bounded.push_back(
      {query(Op::global_id, 0), static_cast<int64_t>(program_.range.offset[0] + program_.range.global[0])});
  scope.variables.push_back(parameter("x", number_type(), nullptr));
  if (features_.structs && random_.percent(50))
    scope.arrays.push_back({address(parameter("record", {.layout = &program_.layout}, nullptr)), 1, true});
  else if (features_.structs)
    scope.arrays.push_back({pass("record", address(any_record(caller))), 1});
  scope.arrays.push_back({pass("p", address(random_.pick(caller.variables))), 1, true});
  for (int arrays = random_.between(1, 2); arrays > 0; --arrays) {
    const Array array = random_.pick(caller.arrays);
    scope.arrays.push_back({pass("p", array.base), array.count, array.writable, array.uniform});
  }
  if (scope.together) {
    const Array tile = new_tile(caller);
    scope.tile = {pass("tile", tile.base), tile.count};
    scope.local_id = pass("lid", caller.local_id);
  }

  function.body = declare_variables(scope, 1);
  function.result = adapt(number_type(), scope.trail);
  scope.allow({Kind::return_now});
  append(function.body, block(scope, 4));
  scope.arrays.clear();
  append(function.body, fold_into_trail(scope));
  return helper;
}

}  // namespace claro::differential
