#pragma once

#include <functional>
#include <string_view>

#include "differential/build.h"
#include "differential/generator/random.h"
#include "differential/generator/scope.h"

namespace claro::differential {

/// Each kernel draws its own mix: a feature that is always present hides faults that only show without it.
struct Features {
  bool groups, barriers, loops, switches, jumps, gotos, helpers, pointers, private_arrays, casts, structs, vectors,
      floats, atomics, division, built_ins;
  int uniform_percent;  // of the conditions that are free to be either
};

/// Writes one kernel. It aims for defined behaviour, and the reference catches the rest.
class Generator {
 public:
  Generator(Random& random, Program& program) : random_(random), program_(program) {}

  void write_kernel();

 private:
  static constexpr int kMostTrips = 6;

  // kernel.cpp
  void choose_features();
  void choose_range();
  void declare_ids(Scope& scope);
  void declare_inputs(Scope& scope);
  void declare_output(Scope& scope);
  Block declare_variables(Scope& scope, int count);
  Block fold_into_trail(const Scope& scope);

  // declarations.cpp
  Type fresh_type();
  Type number_type();
  Type element_type();
  Lane random_lane(Type type);
  Variable& new_variable(std::string_view stem, Type type, int count = 0, Space space = Space::in_private);
  Expr declare(const Scope& scope, std::string_view stem, const Expr& initial);
  Variable& argument(std::string_view stem, Type type, int count = 0, Space space = Space::in_private);
  Expr size_argument(std::string_view stem, int64_t value);
  Expr table_argument(std::string_view stem, const std::vector<int>& values);
  Stmt for_each_element(const Scope& scope, const Array& array, const std::function<Stmt(const Expr&)>& visit);

  // expressions.cpp
  Expr constant(Type type);
  Expr expression(const Scope& scope, Type type, int depth = 2);
  Expr leaf(const Scope& scope, int depth);
  Expr adapt(Type type, Expr value);
  Expr integer_operation(const Scope& scope, const Expr& left, int depth);
  Expr division(const Scope& scope, const Expr& left, const Expr& right);
  Expr float_operation(const Scope& scope, const Expr& left, int depth);
  Expr vector_operation(const Scope& scope, Type type, int depth);
  Expr update(const Scope& scope, const Expr& old);
  Expr test(const Scope& scope, int depth);
  Expr condition(const Scope& scope);
  Expr disguised_uniform(const Scope& scope);

  // addresses.cpp
  Type index_type();
  Bounded bounded(const Scope& scope, int depth);
  Expr index(const Scope& scope, int64_t count, int depth = 2);
  Array view(const Array& array);
  Expr number_within(const Scope& scope, const Expr& place, int depth);
  Expr load(const Scope& scope, int depth);
  Expr any_record(const Scope& scope);
  Expr whole_value(const Scope& scope, Type type, int depth = 2);
  Expr guarded_load(const Scope& scope, const Array& array, int depth);
  Stmt write(const Scope& scope, const Expr& place);
  Stmt array_store(Scope& scope);
  Stmt slot_store(Scope& scope);
  Op commutative_atomic();
  Stmt atomic(Scope& scope);
  Stmt pointer_choice(Scope& scope);
  Stmt pointer_walk(Scope& scope);

  // statements.cpp
  Block block(Scope scope, int most = 3);
  Stmt statement(Scope& scope);
  Stmt assignment(Scope& scope);
  Stmt scoped_variable(Scope& scope);
  Stmt branch(Scope& scope);
  Stmt multiway(Scope& scope);
  Stmt jump(Scope& scope);
  Stmt forward_goto(Scope& scope);
  Stmt loop(Scope& scope);
  Stmt loop_starting_with(Scope& scope, Block first);
  static Scope loop_scope(const Scope& scope, const Bounded& counter);

  // barriers.cpp
  Stmt barrier(Scope& scope);
  Stmt diverge(Scope& scope);
  Stmt uniform_assignment(Scope& scope);
  Stmt ragged_loop(Scope& scope);
  Array new_tile(const Scope& scope);
  Stmt exchange(Scope& scope);
  Block share_slots(const Scope& scope, const Array& tile, const Stmt& fence);
  Stmt reduce_tile(const Scope& scope, const Array& tile, const Stmt& fence);

  // helpers.cpp
  Stmt call(Scope& scope);
  Callable write_helper(const Scope& caller);

  Random& random_;
  Program& program_;
  Features features_{};
  std::vector<Type> palette_;  // few types per kernel, so that values and arrays often match
  int budget_ = 0;             // statements still to write
  int labels_ = 0;
  int64_t id_limit_ = 1;  // of the flattened global id
  Expr result_;           // this work-item's element of the result buffer
  Expr group_id_;         // flattened
  Expr group_constant_;   // a table indexed by global id that is constant within each group
};

}  // namespace claro::differential
