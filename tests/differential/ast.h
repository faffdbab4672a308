#pragma once

// A typed syntax tree for OpenCL C. Every conversion is explicit, so a node's meaning depends on its own type alone.

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "differential/type.h"

namespace claro::differential {

// clang-format off
enum class Op {
  literal, variable, element, member, swizzle, address, advance, assign,
  convert, reinterpret, vector, choose, logical_and, logical_or, logical_not, negate,
  add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right,
  equal, unequal, less, less_equal, greater, greater_equal,
  min, max, rotate, mul_hi, popcount, clz, fabs, floor, fma, select, any, vload, vstore,
  atomic_add, atomic_sub, atomic_and, atomic_or, atomic_xor, atomic_min, atomic_max, atomic_inc,
  global_id, local_id, group_id, global_size, local_size, num_groups, global_offset,
};
// clang-format on

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }
constexpr bool is_atomic(Op op) { return op >= Op::atomic_add && op <= Op::atomic_inc; }
constexpr bool is_work_item_query(Op op) { return op >= Op::global_id; }

struct Node;
struct Variable;
using Expr = std::shared_ptr<const Node>;

struct Node {
  Op op;
  Type type;
  std::vector<Expr> operands;
  Lane immediate = 0;  // a literal's value, a member's position or a query's dimension
  const Variable* variable = nullptr;
  std::vector<int> components;  // of a swizzle
};

struct Variable {
  int id = 0;
  std::string name;
  Type type;
  int count = 0;  // of an array or a buffer; 0 for a single value
  Space space = Space::in_private;
  bool read_only = false;
  bool restricted = false;
  std::vector<Expr> initializer;  // an expression per element; elements past the last are zero
  std::string contents;           // what the host passes for a kernel argument

  [[nodiscard]] int size() const { return type.size() * (count ? count : 1); }
};

struct Function;
struct Stmt;
using Block = std::vector<Stmt>;

// clang-format off
enum class Kind {
  evaluate, call, block, branch, multiway, for_loop, while_loop, do_loop, barrier,
  label, case_label, default_label, go_to, break_out, continue_loop, return_now,
};
// clang-format on

struct Stmt {
  Kind kind;
  Expr value;  // what is evaluated, tested or returned; where a call's result goes
  Block body, otherwise;
  int number = 0;                      // of a label or a case
  Expr step;                           // of a for loop
  const Variable* declared = nullptr;  // at the head of a block
  const Function* callee = nullptr;
  std::vector<Expr> arguments;
  bool fences_global = false;  // a barrier always fences local memory
  bool entered_sideways = false;
  bool removed = false;

  /// Whether the kernel still compiles without it.
  [[nodiscard]] bool removable() const {
    return !entered_sideways && kind != Kind::label && kind != Kind::case_label && kind != Kind::default_label;
  }
};

struct Function {
  std::string name;
  std::vector<const Variable*> parameters, variables;
  Block body;
  Expr result;  // returned at the end; null for the kernel
};

struct Range {
  int dimensions = 1;
  std::array<size_t, 3> offset{0, 0, 0}, global{1, 1, 1}, local{1, 1, 1};
  bool driver_picks_local = false;

  [[nodiscard]] int group_size() const { return static_cast<int>(local[0] * local[1] * local[2]); }
  [[nodiscard]] int item_count() const { return static_cast<int>(global[0] * global[1] * global[2]); }
};

/// A kernel with its launch. Nodes point into it, so it stays where it was made.
struct Program {
  Program() = default;
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;

  Struct layout;
  std::deque<Variable> variables;
  std::deque<Function> helpers;  // a helper calls only later ones
  Function kernel;
  Range range;
};

/// The statements that are still there and could be removed, each before those it contains.
std::vector<Stmt*> removable_statements(Program& program);

}  // namespace claro::differential
