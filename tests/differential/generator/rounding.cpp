// Floating point that rounds. The reference cannot predict it, but every variant of a kernel must give the same bits.

#include <bit>

#include "differential/generator/generator.h"

namespace claro::differential {
namespace {

constexpr int kFactorCount = 64;

// Each stays finite on the values that store_rounded lets through.
// clang-format off
const std::vector<std::string_view> kArithmetic = {
    "$0 * $1 + $2", "$0 * $1 + $2", "$0 * $1 - $2", "$0 - $1 * $2", "$0 * $1 + $2 * $0", "$0 * $1", "$0 + $1", "$0 - $1",
    "$0 + $1 + $2", "$0 * $1 * $2", "-($0 * $1) - $2", "$0 / ($T)3", "$0 / (fabs($1) + ($T)0.7f)", "mad($0, $1, $2)",
    "fma($0, $1, $2)", "$0 * ($1 < $2 ? ($T)1 : ($T)0)", "$0 < $1 ? -fabs($2) : $2", "$0 < $1 ? $2 : -$2"};
const std::vector<std::string_view> kBuiltIns = {
    "sqrt(fabs($0))", "sqrt(fabs($0))", "rsqrt(fabs($0) + ($T)0.3f)", "fmin($0, $1)", "fmax($0, $1)", "rint($0)",
    "$0 - floor($0)", "mix($0, $1, ($T)0.3f)", "degrees($0)", "fdim($0, $1)", "hypot($0, $1)", "exp(-fabs($0))",
    "exp2(-fabs($0))", "log(fabs($0) + ($T)0.3f)", "sin($0)", "cos($0)", "tanh($0)", "atan($0)", "cbrt($0)",
    "pow(fabs($0) + ($T)0.3f, ($T)0.7f)", "($T)(dot($0, $1))", "($T)(length($0))", "smoothstep(($T)-2, ($T)9, $0)"};
const std::vector<std::string_view> kFloatOnly = {
    "native_sqrt(fabs($0))", "native_divide($0, fabs($1) + 0.7f)", "native_recip(fabs($0) + 0.7f)",
    "native_rsqrt(fabs($0) + 0.7f)", "native_exp(-fabs($0))", "native_log(fabs($0) + 0.3f)", "native_sin($0)",
    "half_sqrt(fabs($0))"};
const std::vector<std::string_view> kMayBeInfinite = {"$0 / $1", "$0 / $1", "$0 / $1 + $2", "sqrt($0 * $0 + $1)",
                                                      "$0 < $1 ? $2 : $0 * $1"};
// clang-format on

}  // namespace

/// Returns the statements that end the kernel, which put the variables among them in their buffers.
Block Generator::declare_rounded(Scope& scope) {
  const int lanes = features_.vectors ? random_.pick({1, 2, 4}) : 1;
  std::vector<Scalar> scalars{Scalar::f32, Scalar::f32, Scalar::f32, Scalar::f64};
  if (language_.half && !features_.relaxed_math) scalars.push_back(Scalar::f16);
  Type type{.scalar = random_.pick(scalars), .lanes = lanes, .rounded = true};
  factors_ = name(argument("factors", type, kFactorCount, Space::in_global));

  const auto own_element = [&](std::string_view stem) {
    return element(name(argument(stem, type, static_cast<int>(id_limit_), Space::in_global)), scope.global_id);
  };
  Block results;
  for (int places = random_.between(2, 3); places > 0; --places) {
    if (random_.percent(20)) type.scalar = random_.pick(scalars);
    const Expr own = own_element("rounded");
    scope.rounded.push_back(own);
    if (random_.percent(35)) continue;
    scope.rounded.back() = declare(scope, "x", constant(type));
    scope.function->body.push_back(store(scope.rounded.back(), own));
    results.push_back(store(own, scope.rounded.back()));
  }
  // These come last and have a buffer each, since later arithmetic would often round their last bit away.
  for (int products = 2; products > 0; --products) {
    const Expr own = own_element("shifted");
    results.push_back(store(own, formula("$0 * $1 + $2", {convert(type, launch_fact(scope)), constant(type), own})));
  }
  return results;
}

/// A number that the code for one kind of launch may know, while other code has to read it.
Expr Generator::launch_fact(const Scope& scope) {
  int d = random_.below(program_.range.dimensions);
  // A product with a power of two is exact.
  for (int other = 0; other < program_.range.dimensions && std::has_single_bit(program_.range.local[d]); ++other)
    d = other;
  if (features_.groups && random_.percent(55)) return query(random_.percent(85) ? Op::local_size : Op::num_groups, d);
  return random_.percent(25) ? query(Op::global_size, d) : random_.pick(scope.uniform_part().bounded).value;
}

Expr Generator::rounded_leaf(const Scope& scope, Type type) {
  if (random_.percent(40)) return convert(type, random_.pick(scope.rounded));
  if (random_.percent(35)) return convert(type, launch_fact(scope));
  if (random_.percent(45)) return constant(type);
  if (random_.percent(25)) return convert(type, binary(Op::bit_and, bounded(scope, 1).value, 1023));
  return convert(type, element(factors_, index(scope, kFactorCount, 1)));
}

Expr Generator::rounded_expression(const Scope& scope, Type type, int depth) {
  if (depth <= 0) return rounded_leaf(scope, type);
  std::string_view text = random_.pick(kArithmetic);
  if (random_.percent(25))
    text = random_.pick(type.scalar == Scalar::f32 && random_.percent(20) ? kFloatOnly : kBuiltIns);
  else if (!features_.relaxed_math && random_.percent(20))
    text = random_.pick(kMayBeInfinite);
  std::vector<Expr> operands;
  // A product that the compiler can work out only where it knows the launch.
  if (random_.percent(30)) operands = {convert(type, launch_fact(scope)), constant(type)};
  while (operands.size() < 3) operands.push_back(rounded_expression(scope, type, random_.percent(25) ? depth - 1 : 0));
  return formula(text, operands);
}

/// Relaxed math promises nothing once a value is infinite, so there values are kept small.
Stmt Generator::store_rounded(const Expr& place, const Expr& value) const {
  return store(place, features_.relaxed_math ? formula("clamp($0, ($T)-900, ($T)900)", {value}) : value);
}

Stmt Generator::rounded_assignment(Scope& scope) {
  const Expr place = random_.pick(scope.rounded);
  const Type type = place->type;
  if (random_.percent(30)) return store_rounded(place, rounded_expression(scope, type, 2));
  const bool may_fold = random_.percent(55);
  const Expr first = may_fold ? convert(type, launch_fact(scope)) : rounded_expression(scope, type, 1);
  const Expr second = may_fold ? constant(type) : rounded_leaf(scope, type);
  if (random_.percent(55)) return store_rounded(place, formula("$0 * $1 + $2", {first, second, place}));
  // Whether a product in an earlier statement is fused must not depend on the variant either.
  const Expr product = declare(scope, "product", constant(type));
  Block steps{store(product, formula("$0 * $1", {first, second}))};
  if (scope.together && features_.barriers && random_.percent(25)) steps.push_back(barrier(scope));
  for (int uses = random_.pick({1, 1, 2}); uses > 0; --uses) {
    const Expr sum = formula(random_.pick<std::string_view>({"$0 + $1", "$1 - $0"}), {product, place});
    steps.push_back(when(random_.percent(25) ? test(scope, 1) : nullptr, {store_rounded(place, sum)}));
  }
  return when(nullptr, steps);
}

}  // namespace claro::differential
