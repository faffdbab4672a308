#include "differential/type.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/arithmetic.h"

namespace claro::differential {

int Type::lane_size() const {
  if (is_pointer() || scalar == Scalar::f64) return 8;
  if (scalar == Scalar::f16) return 2;
  return scalar == Scalar::f32 ? 4 : 1 << (static_cast<int>(scalar) / 2);
}

int Type::size() const {
  if (is_pointer()) return lane_size();
  return layout ? layout->size : lane_size() * (lanes == 3 ? 4 : lanes);
}

int Type::alignment() const { return layout && !is_pointer() ? layout->alignment : size(); }

Type Type::as_integer(bool with_sign) const {
  const int rank = std::countr_zero(static_cast<unsigned>(lane_size()));
  return {static_cast<Scalar>(2 * rank + (with_sign ? 0 : 1)), lanes};
}

void Struct::add(Type type, int count) {
  const auto end_of = [](const Field& field) { return field.offset + field.type.size() * std::max(field.count, 1); };
  const auto offset = static_cast<int>(round_up(fields.empty() ? 0 : end_of(fields.back()), type.alignment()));
  fields.push_back({type, count, offset});
  alignment = std::max(alignment, type.alignment());
  size = static_cast<int>(round_up(end_of(fields.back()), alignment));
}

std::vector<Field> numbers_in(Type type) {
  if (!type.layout) return {{type}};
  std::vector<Field> numbers;
  for (const Field& field : type.layout->fields)
    for (int i = 0; i < std::max(field.count, 1); ++i)
      numbers.push_back({field.type, 0, field.offset + i * field.type.size()});
  return numbers;
}

Component wrap(Type type, uint64_t bits) {
  const int spare = 64 - type.bits();
  return type.is_signed() ? static_cast<int64_t>(bits << spare) >> spare : bits << spare >> spare;
}

Component read_lane(Type type, const char* bytes) {
  uint64_t bits = 0;
  std::memcpy(&bits, bytes, type.lane_size());
  if (type.is_float() && type.scalar == Scalar::f16)
    return std::bit_cast<Component>(static_cast<double>(std::bit_cast<_Float16>(static_cast<uint16_t>(bits))));
  if (type.is_float() && type.scalar == Scalar::f32)
    return std::bit_cast<Component>(static_cast<double>(std::bit_cast<float>(static_cast<uint32_t>(bits))));
  return wrap(type, bits);
}

void write_lane(Type type, Component lane, char* bytes) {
  if (type.is_float() && type.scalar == Scalar::f16)
    lane = std::bit_cast<uint16_t>(static_cast<_Float16>(std::bit_cast<double>(lane)));
  if (type.is_float() && type.scalar == Scalar::f32)
    lane = std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(lane)));
  std::memcpy(bytes, &lane, type.lane_size());
}

}  // namespace claro::differential
