#include "differential/reference/evaluator.h"

#include <algorithm>
#include <bit>

#include "differential/reference/arithmetic.h"

namespace claro::differential {
namespace {

Value as_value(Address address) { return {std::bit_cast<Component>(address)}; }

int lanes_of(Type type) { return type.is_pointer() ? 1 : type.lanes; }

bool names_array(const Node& e) {
  if (e.op == Op::variable) return e.variable->count > 0;
  return e.op == Op::member && e.type.is_pointer();
}

bool is_rounded_arithmetic(const Node& e) {
  return e.type.rounded && !e.type.is_pointer() && e.op != Op::variable && e.op != Op::element && e.op != Op::assign;
}

Address start_of(const Variable& variable) {
  const Variable& whole = variable.part_of ? *variable.part_of : variable;
  return {static_cast<uint32_t>(whole.size() - variable.size()), static_cast<uint32_t>(whole.id)};
}

}  // namespace

Value Evaluator::value(const Expr& e) {
  const std::vector<Expr>& in = e->operands;
  if (is_sub_group_query(e->op)) return {ask_sub_group(e->op)};
  if (is_work_item_query(e->op)) return {ask(e->op, e->immediate)};
  if (is_atomic(e->op)) return atomic(*e);
  if (is_rounded_arithmetic(*e)) {
    for (const Expr& operand : in) value(operand);  // for the checks on what it reads
    return {};
  }
  switch (e->op) {
    case Op::literal: {
      Value lanes;
      lanes.fill(e->immediate);
      return lanes;
    }
    case Op::variable:
    case Op::element:
    case Op::member:
      return names_array(*e) ? as_value(locate(e)) : load(locate(e), e->type);
    case Op::address:
      return as_value(locate(in[0]));
    case Op::advance:
      return as_value(offset(in[0], in[1], e->type.pointee().size()));
    case Op::assign: {
      if (e->type.layout && !e->type.is_pointer()) {
        copy(locate(in[0]), in[1]);
        return {};
      }
      const Value lanes = value(in[1]);
      store(in[0], lanes);
      return lanes;
    }
    case Op::choose:
      return value(holds(in[0]) ? in[1] : in[2]);
    case Op::logical_and:
      return {holds(in[0]) && holds(in[1])};
    case Op::logical_or:
      return {holds(in[0]) || holds(in[1])};
    case Op::logical_not:
      return {!holds(in[0])};
    case Op::volatile_load:
      return load(pointer(in[0]), e->type);
    case Op::vload:
      return load(offset(in[1], in[0], e->type.lanes * e->type.lane_size()), e->type);
    case Op::vstore:
      store_lanes(offset(in[2], in[1], e->type.lanes * e->type.lane_size()), e->type, value(in[0]));
      return {};
    case Op::swizzle:
    case Op::vector:
    case Op::reinterpret:
    case Op::any:
      return rearranged(*e);
    default:
      return lanewise(*e);
  }
}

Value Evaluator::atomic(const Node& e) {
  const auto operand = [&](size_t position) {
    return position < e.operands.size() ? value(e.operands[position])[0] : 0;
  };
  return {memory_.atomic(e.op, pointer(e.operands[0]), e.type, operand(1), operand(2))};
}

Value Evaluator::lanewise(const Node& e) {
  const Type from = e.operands[0]->type;
  Value result = value(e.operands[0]);
  const Value second = e.operands.size() > 1 ? value(e.operands[1]) : Value{};
  const Value third = e.operands.size() > 2 ? value(e.operands[2]) : Value{};
  for (int i = 0; i < lanes_of(e.type); ++i) {
    Component& lane = result[i];
    lane = e.op == Op::convert ? convert_lane(from, e.type, lane) : compute(e.op, from, lane, second[i], third[i]);
    if (is_comparison(e.op) && from.lanes > 1) lane = -lane;
  }
  return result;
}

Value Evaluator::rearranged(const Node& e) {
  const Type from = e.operands[0]->type;
  const Value first = value(e.operands[0]);
  Value result = first;
  if (e.op == Op::swizzle) {
    for (int i = 0; i < e.type.lanes; ++i) result[i] = first[e.components[i]];
  } else if (e.op == Op::any) {
    result[0] = std::any_of(first.begin(), first.begin() + from.lanes, [](Component lane) { return lane >> 63; });
  } else if (e.op == Op::reinterpret) {
    std::array<char, sizeof(Value)> bytes{};
    for (int i = 0; i < from.lanes; ++i) write_lane(from, first[i], &bytes[i * from.lane_size()]);
    for (int i = 0; i < e.type.lanes; ++i) result[i] = read_lane(e.type, &bytes[i * e.type.lane_size()]);
  } else if (e.operands.size() == 1) {
    result.fill(first[0]);
  } else {
    auto next = result.begin() + from.lanes;
    for (size_t i = 1; i < e.operands.size(); ++i)
      next = std::copy_n(value(e.operands[i]).begin(), e.operands[i]->type.lanes, next);
  }
  return result;
}

Component Evaluator::ask(Op query, size_t dimension) const {
  switch (query) {
    case Op::global_id:
      return range_.offset[dimension] + group_[dimension] * range_.local[dimension] + local_[dimension];
    case Op::local_id:
      return local_[dimension];
    case Op::group_id:
      return group_[dimension];
    case Op::global_size:
      return range_.global[dimension];
    case Op::local_size:
      return range_.local[dimension];
    case Op::num_groups:
      return range_.global[dimension] / range_.local[dimension];
    default:
      return range_.offset[dimension];
  }
}

Component Evaluator::ask_sub_group(Op query) const {
  const size_t item = local_[0] + range_.local[0] * (local_[1] + range_.local[1] * local_[2]);
  const size_t items = range_.group_size(), lane = item % sub_group_size_;
  switch (query) {
    case Op::sub_group_local_id:
      return lane;
    case Op::sub_group_id:
      return item / sub_group_size_;
    case Op::sub_group_size:
      return std::min(sub_group_size_, items - (item - lane));
    default:
      return (items + sub_group_size_ - 1) / sub_group_size_;
  }
}

Address Evaluator::locate(const Expr& place) {
  if (place->op == Op::variable) return start_of(*place->variable);
  const Expr& outer = place->operands[0];
  if (place->op == Op::element) return offset(outer, place->operands[1], place->type.size());
  return locate(outer) + outer->type.layout->fields[place->immediate].offset;
}

Address Evaluator::pointer(const Expr& e) { return std::bit_cast<Address>(value(e)[0]); }

Address Evaluator::offset(const Expr& base, const Expr& index, int element_size) {
  return memory_.advance(pointer(base), static_cast<int64_t>(value(index)[0]), element_size);
}

Value Evaluator::load(Address address, Type type) {
  Value lanes{};
  for (int i = 0; i < lanes_of(type); ++i) lanes[i] = memory_.load(address + i * type.lane_size(), type);
  return lanes;
}

void Evaluator::store_lanes(Address address, Type type, const Value& lanes) {
  for (int i = 0; i < lanes_of(type); ++i) memory_.store(address + i * type.lane_size(), type, lanes[i]);
}

void Evaluator::store_whole(Address address, Type type, const Value& lanes) {
  if (lanes_of(type) == 3) memory_.clobber(address, type.size());
  store_lanes(address, type, lanes);
}

void Evaluator::store(const Expr& place, const Value& lanes) {
  if (place->op != Op::swizzle) return store_whole(locate(place), place->type, lanes);
  const Expr& vector = place->operands[0];
  const Address address = locate(vector);
  Value whole = load(address, vector->type);
  for (int i = 0; i < place->type.lanes; ++i) whole[place->components[i]] = lanes[i];
  store_whole(address, vector->type, whole);
}

void Evaluator::copy(Address target, const Expr& source) {
  if (!source->type.layout || source->type.is_pointer()) return store_whole(target, source->type, value(source));
  const Address origin = locate(source);
  const std::vector<Field> numbers = numbers_in(source->type);
  std::vector<Value> values;
  values.reserve(numbers.size());
  for (const Field& number : numbers) values.push_back(load(origin + number.offset, number.type));
  memory_.clobber(target, source->type.size());
  for (size_t i = 0; i < numbers.size(); ++i) store_lanes(target + numbers[i].offset, numbers[i].type, values[i]);
}

void Evaluator::initialize(const Variable& variable, const std::vector<Expr>& initializer) {
  if (variable.space != Space::in_private) return;
  const Address start = start_of(variable);
  if (initializer.empty()) return memory_.clobber(start, variable.size());
  for (int i = 0; i < std::max(variable.count, 1); ++i) {
    const Address address = start + i * variable.type.size();
    if (i < std::ssize(initializer))
      copy(address, initializer[i]);
    else
      store_whole(address, variable.type, {});
  }
}

}  // namespace claro::differential
