#pragma once

#include <array>

#include "differential/reference/memory.h"

namespace claro::differential {

using Value = std::array<Component, 16>;
using Position = std::array<size_t, 3>;

/// Evaluates expressions for one work-item.
class Evaluator {
 public:
  Evaluator(Memory& memory, const Program& program, Position group, Position local)
      : memory_(memory), range_(program.range), sub_group_size_(program.sub_group_size), group_(group), local_(local) {}

  Value value(const Expr& e);
  bool holds(const Expr& condition) { return value(condition)[0] != 0; }
  void store(const Expr& place, const Value& lanes);
  /// Starts the variable's lifetime, with one expression per element or with none.
  void initialize(const Variable& variable, const std::vector<Expr>& initializer);

 private:
  Address locate(const Expr& place);
  Address pointer(const Expr& e);
  Address offset(const Expr& base, const Expr& index, int element_size);
  Value load(Address address, Type type);
  void store_lanes(Address address, Type type, const Value& lanes);
  void store_whole(Address address, Type type, const Value& lanes);
  void copy(Address target, const Expr& source);
  Value atomic(const Node& e);
  Value lanewise(const Node& e);
  Value rearranged(const Node& e);
  [[nodiscard]] Component ask(Op query, size_t dimension) const;
  [[nodiscard]] Component ask_sub_group(Op query) const;

  Memory& memory_;
  const Range& range_;
  size_t sub_group_size_;
  Position group_, local_;
};

}  // namespace claro::differential
