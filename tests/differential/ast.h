#pragma once

// A typed syntax tree for OpenCL C. Every conversion is explicit, so a node's meaning depends on its own type alone.

#include <array>
#include <deque>
#include <memory>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "differential/type.h"

namespace claro::differential {

// clang-format off
enum class Op {
  literal, variable, element, member, swizzle, address, advance, assign,
  convert, reinterpret, vector, choose, logical_and, logical_or, logical_not, negate,
  add, subtract, multiply, divide, remainder, bit_and, bit_or, bit_xor, shift_left, shift_right,
  equal, unequal, less, less_equal, greater, greater_equal,
  min, max, rotate, mul_hi, popcount, clz, fabs, floor, fma, select, any, vload, vstore, volatile_load, formula,
  atomic_add, atomic_sub, atomic_and, atomic_or, atomic_xor, atomic_min, atomic_max, atomic_inc, atomic_dec,
  atomic_cmpxchg, atomic_peek, try_lock, unlock,
  global_id, local_id, group_id, global_size, local_size, num_groups, global_offset,
  sub_group_local_id, sub_group_id, sub_group_size, num_sub_groups,
};
// clang-format on

constexpr bool is_comparison(Op op) { return op >= Op::equal && op <= Op::greater_equal; }
constexpr bool is_atomic(Op op) { return op >= Op::atomic_add && op <= Op::unlock; }
constexpr bool is_work_item_query(Op op) { return op >= Op::global_id; }
constexpr bool is_sub_group_query(Op op) { return op >= Op::sub_group_local_id; }

struct Node;
struct Variable;
using Expr = std::shared_ptr<const Node>;

struct Node {
  Op op;
  Type type;
  std::vector<Expr> operands;
  Component immediate = 0;  // a literal's value, a member's position or a query's dimension
  const Variable* variable = nullptr;
  std::vector<int> components;  // of a swizzle
  std::string_view text;        // of a formula: source with $0, $1 and $2 for the operands and $T for the type
};

struct Variable {
  int id = 0;
  std::string name;
  Type type;
  int count = 0;  // of an array or a buffer; 0 for a single value
  Space space = Space::in_private;
  bool read_only = false;
  bool restricted = false;
  bool is_volatile = false;
  bool under_lock = false;            // a work-item that holds a lock has it to itself
  const Variable* part_of = nullptr;  // another argument, whose last `count` elements this one points to
  std::vector<Expr> initializer;      // an expression per element; elements past the last are zero
  std::string contents;               // what the host passes for a kernel argument

  [[nodiscard]] int size() const { return type.size() * (count ? count : 1); }
};

/// Who calls a group function together. `active` is those of a sub-group that took the same branch.
enum class Reach { active, sub_group, work_group };

// clang-format off
enum class GroupOp {
  converge,  // has no source: it tells the reference where a sub-group is whole before it splits
  barrier, all, any, all_equal, elect, reduce, scan_inclusive, scan_exclusive,
  broadcast, broadcast_first, shuffle, shuffle_xor, shuffle_up, shuffle_down,
  ballot, inverse_ballot, bit_extract, bit_count, count_inclusive, count_exclusive, find_lsb, find_msb,
  eq_mask, ge_mask, gt_mask, le_mask, lt_mask,
};
// clang-format on

/// A sub-group or work-group function. Those that take a ballot get that of their first argument, and masks are cut
/// to the active work-items.
struct GroupFunction {
  Reach reach = Reach::work_group;
  GroupOp op = GroupOp::barrier;
  Op combine = Op::add;  // of a reduction or a scan
};

struct Function;
struct Stmt;
using Block = std::vector<Stmt>;

// clang-format off
enum class Kind {
  evaluate, call, block, branch, multiway, for_loop, while_loop, do_loop, group_call, fence,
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
  GroupFunction function;      // of a group call, which is a barrier unless this says otherwise
  bool fences_global = false;  // a barrier or a fence always orders local memory
  bool essential = false;      // the kernel needs it to compile, or for a reason that the reference cannot see
  bool removed = false;

  [[nodiscard]] bool removable() const {
    return !essential && kind != Kind::label && kind != Kind::case_label && kind != Kind::default_label;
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

  static auto fields(auto& self) {
    return std::tie(self.dimensions, self.offset, self.global, self.local, self.driver_picks_local);
  }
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
  int sub_group_size = 0;  // 0 if it uses no group function but barriers
  std::string options;
  bool c11_atomics = false;
};

/// The statements that are still there and could be removed, each before those it contains.
std::vector<Stmt*> removable_statements(Program& program);

}  // namespace claro::differential
