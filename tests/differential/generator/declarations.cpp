// Types, variables and the kernel's arguments with their contents.

#include <bit>
#include <cmath>

#include "differential/generator/generator.h"
#include "support/text.h"

namespace claro::differential {

Type Generator::fresh_type() {
  Type type{random_.percent(30) ? random_.pick({Scalar::i32, Scalar::u32}) : static_cast<Scalar>(random_.below(8))};
  if (features_.floats && random_.percent(35)) type.scalar = random_.pick({Scalar::f32, Scalar::f32, Scalar::f64});
  if (features_.vectors && random_.percent(45)) type.lanes = random_.pick({2, 2, 2, 3, 3, 3, 4, 4, 4, 4, 8, 16});
  return type.size() > 32 ? type.with_lanes(4) : type;
}

Type Generator::number_type() { return random_.percent(85) ? random_.pick(palette_) : fresh_type(); }

Type Generator::element_type() {
  return features_.structs && random_.percent(30) ? Type{.layout = &program_.layout} : number_type();
}

Component Generator::random_lane(Type type) {
  if (type.rounded) {
    const double value = (random_.percent(50) ? 1 : -1) *
                         std::ldexp(1 + random_.below(1 << 30) * 0x1.000001p-30, random_.between(-3, 3));
    return std::bit_cast<Component>(value);
  }
  if (type.is_float()) {
    const bool beyond_float = type.scalar == Scalar::f64 && random_.percent(30);
    return std::bit_cast<Component>(random_.between(-400, 400) / 4.0 + (beyond_float ? 0x1p30 : 0));
  }
  if (random_.percent(40)) return wrap(type, random_.between(-2, 9));
  if (random_.percent(25)) return wrap(type, (uint64_t{1} << (type.bits() - 1)) - random_.below(2));
  return wrap(type, random_.bits());
}

Variable& Generator::new_variable(std::string_view stem, Type type, int count, Space space) {
  const int id = static_cast<int>(program_.variables.size());
  return program_.variables.emplace_back(Variable{id, cat(stem, '_', id), type, count, space});
}

Expr Generator::declare(const Scope& scope, std::string_view stem, const Expr& initial) {
  Variable& variable = new_variable(stem, initial->type);
  variable.initializer = {initial};
  scope.function->variables.push_back(&variable);
  return name(variable);
}

Variable& Generator::argument(std::string_view stem, Type type, int count, Space space) {
  Variable& variable = new_variable(stem, type, count, space);
  program_.kernel.parameters.push_back(&variable);
  if (space == Space::in_local) return variable;
  variable.restricted = random_.percent(30);
  variable.contents.resize(variable.size());
  const std::vector<Field> numbers = numbers_in(type);
  for (int start = 0; start < variable.size(); start += type.size())
    for (const Field& number : numbers)
      for (int lane = 0; lane < number.type.lanes; ++lane)
        write_lane(number.type, random_lane(number.type),
                   &variable.contents[start + number.offset + lane * number.type.lane_size()]);
  return variable;
}

Variable& Generator::zeroed_argument(std::string_view stem, Type type, int count) {
  Variable& variable = argument(stem, type, count, Space::in_global);
  variable.contents.assign(variable.size(), '\0');
  return variable;
}

Variable& Generator::local_array(std::string_view stem, Type type, int count) {
  return random_.percent(35) ? argument(stem, type, count, Space::in_local) : local_variable(stem, type, count);
}

Variable& Generator::local_variable(std::string_view stem, Type type, int count) {
  Variable& variable = new_variable(stem, type, count, Space::in_local);
  program_.kernel.variables.push_back(&variable);
  return variable;
}

Expr Generator::size_argument(std::string_view stem, int64_t value) {
  Variable& variable = argument(stem, index_type());
  write_lane(variable.type, value, variable.contents.data());
  return name(variable);
}

Expr Generator::table_argument(std::string_view stem, const std::vector<int>& values) {
  Variable& table = argument(stem, kInt, static_cast<int>(values.size()), Space::in_global);
  table.read_only = true;
  for (size_t i = 0; i < values.size(); ++i) write_lane(kInt, values[i], &table.contents[i * kInt.size()]);
  return name(table);
}

Stmt Generator::for_each_element(const Scope& scope, const Array& array,
                                 const std::function<Stmt(const Expr&)>& visit) {
  const Expr i = declare(scope, "i", integer(kInt, 0));
  return when(nullptr, {store(i, integer(kInt, 0)),
                        count_while(i, binary(Op::less, i, array.count), {visit(element(array.base, i))})});
}

}  // namespace claro::differential
