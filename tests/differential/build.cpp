#include "differential/build.h"

#include <bit>
#include <iterator>
#include <utility>

namespace claro::differential {
namespace {

Expr make(Node value) { return std::make_shared<const Node>(std::move(value)); }

/// The type of a pointer to `type` in the memory that holds `place`.
Type pointer_into(const Expr& place, Type type) {
  if (place->op == Op::variable) return type.pointer(place->variable->space, place->variable->read_only);
  const Expr& outer = place->operands[0];
  return place->op == Op::element ? type.pointer(outer->type.space, outer->type.read_only) : pointer_into(outer, type);
}

}  // namespace

Expr node(Op op, Type type, std::vector<Expr> operands) { return make({op, type, std::move(operands)}); }

Expr integer(Type type, int64_t value) {
  if (type.is_float()) return real(type, static_cast<double>(value));
  return make({.op = Op::literal, .type = type, .immediate = wrap(type, value)});
}

Expr real(Type type, double value) {
  return make({.op = Op::literal, .type = type, .immediate = std::bit_cast<Component>(value)});
}

Expr query(Op op, int dimension) {
  return make(
      {.op = op, .type = is_sub_group_query(op) ? kUint : kUlong, .immediate = static_cast<Component>(dimension)});
}

Expr formula(std::string_view text, std::vector<Expr> operands) {
  const Type type = operands[0]->type;
  return make({.op = Op::formula, .type = type, .operands = std::move(operands), .text = text});
}

Expr name(const Variable& variable) {
  const Type type = variable.count ? variable.type.pointer(variable.space, variable.read_only) : variable.type;
  return make({.op = Op::variable, .type = type, .variable = &variable});
}

Expr element(const Expr& pointer, const Expr& index) {
  return node(Op::element, pointer->type.pointee(), {pointer, index});
}

Expr member(const Expr& place, int position) {
  const Field& field = place->type.layout->fields[position];
  const Type type = field.count ? pointer_into(place, field.type) : field.type;
  return make({Op::member, type, {place}, static_cast<Component>(position)});
}

Expr swizzle(const Expr& vector, std::vector<int> components) {
  const Type type = vector->type.with_lanes(static_cast<int>(components.size()));
  return make({.op = Op::swizzle, .type = type, .operands = {vector}, .components = std::move(components)});
}

Expr address(const Expr& place) { return node(Op::address, pointer_into(place, place->type), {place}); }

Expr advance(const Expr& pointer, const Expr& elements) {
  return node(Op::advance, pointer->type, {pointer, elements});
}

Expr convert(Type type, const Expr& value) {
  if (value->type == type) return value;
  if (value->type.lanes != type.lanes) return node(Op::vector, type, {convert(type.with_lanes(1), value)});
  return node(Op::convert, type, {value});
}

Expr binary(Op op, const Expr& left, const Expr& right) {
  const Type type = left->type;
  const Expr other = convert(type, right);
  if (is_comparison(op)) return node(op, type.lanes == 1 ? kInt : type.as_integer(true), {left, other});
  if (!type.is_promoted() || op > Op::shift_right) return node(op, type, {left, other});
  // The product of two ushorts overflows the int that C would promote them to.
  const Type wide = op == Op::multiply && type.scalar == Scalar::u16 ? kUint : kInt;
  return convert(type, node(op, wide, {convert(wide, left), convert(wide, other)}));
}

Expr binary(Op op, const Expr& left, int64_t right) { return binary(op, left, integer(left->type, right)); }

Expr both(const Expr& first, const Expr& second) { return node(Op::logical_and, kInt, {first, second}); }

Expr choose(const Expr& condition, const Expr& yes, const Expr& no) {
  const Type type = yes->type.is_promoted() ? kInt : yes->type;
  return convert(yes->type, node(Op::choose, type, {condition, convert(type, yes), convert(type, no)}));
}

Expr assign(const Expr& place, const Expr& value) {
  return node(Op::assign, place->type, {place, convert(place->type, value)});
}

Stmt evaluate(const Expr& value) { return {Kind::evaluate, value}; }

Stmt store(const Expr& place, const Expr& value) { return evaluate(assign(place, value)); }

Stmt when(const Expr& condition, Block body) {
  if (!condition && body.size() == 1) return std::move(body[0]);
  return {condition ? Kind::branch : Kind::block, condition, std::move(body)};
}

Stmt count_while(const Expr& counter, const Expr& condition, Block body) {
  return {.kind = Kind::for_loop,
          .value = condition,
          .body = std::move(body),
          .step = assign(counter, binary(Op::add, counter, 1))};
}

Stmt group_call(GroupFunction function, const Expr& result, std::vector<Expr> arguments) {
  return {.kind = Kind::group_call, .value = result, .arguments = std::move(arguments), .function = function};
}

Stmt group_barrier(Space fenced, Reach reach) {
  return {.kind = Kind::group_call, .function = {reach}, .fences_global = fenced == Space::in_global};
}

Stmt essential(Stmt statement) {
  statement.essential = true;
  return statement;
}

Stmt fold(const Expr& trail, const Expr& value) {
  if (const Struct* layout = value->type.layout) {
    Block parts;
    for (int position = 0; const Field& field : layout->fields) {
      const Expr part = member(value, position++);
      if (!field.count) parts.push_back(fold(trail, part));
      for (int i = 0; i < field.count; ++i) parts.push_back(fold(trail, element(part, integer(kInt, i))));
    }
    return when(nullptr, parts);
  }
  const Expr bits = value->type.is_float() ? node(Op::reinterpret, value->type.as_integer(false), {value}) : value;
  Expr hash = trail;
  for (int i = 0; i < bits->type.lanes; ++i) {
    Expr lane = bits->type.lanes == 1 ? bits : swizzle(bits, {i});
    if (lane->type.bits() == 64) lane = binary(Op::bit_xor, lane, binary(Op::shift_right, lane, 32));
    hash = binary(Op::add, binary(Op::multiply, hash, 33), lane);
  }
  return store(trail, hash);
}

Stmt numbered(Kind kind, int number) { return {.kind = kind, .number = number}; }

void append(Block& block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

}  // namespace claro::differential
