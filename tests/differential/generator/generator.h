#pragma once

#include <functional>
#include <string_view>

#include "differential/build.h"
#include "differential/generator/generate.h"
#include "differential/generator/random.h"
#include "differential/generator/scope.h"

namespace claro::differential {

/// Each kernel draws its own mix: a feature that is always present hides faults that only show without it.
struct Features {
  bool groups, barriers, loops, switches, jumps, gotos, helpers, pointers, private_arrays, casts, structs, vectors,
      floats, atomics, division, built_ins;
  bool sub_group_functions, work_group_functions, retries, locks, overwrites, aliases, rounding, relaxed_math;
  bool histograms, many_sums, runs;
  bool is_small;        // as the kernels are whose guards and rows get code of their own
  int uniform_percent;  // of the conditions that are free to be either
};

/// Writes one kernel. It aims for defined behaviour, and the reference catches the rest.
class Generator {
 public:
  Generator(Random& random, const Language& language, Program& program)
      : random_(random), language_(language), program_(program) {}

  void write_kernel();

 private:
  static constexpr int kMostTrips = 6;
  using Writer = Stmt (Generator::*)(Scope&);

  // features.cpp
  void choose_features();
  void choose_options();
  void choose_types();
  void choose_range();

  // kernel.cpp
  void declare_ids(Scope& scope);
  void declare_inputs(Scope& scope);
  std::vector<Writer> rare_statements(const Scope& scope) const;
  void declare_output(Scope& scope);
  Block declare_variables(Scope& scope, int count);
  Block fold_into_trail(const Scope& scope);

  // declarations.cpp
  Type fresh_type();
  Type number_type();
  Type element_type();
  Component random_lane(Type type);
  Variable& new_variable(std::string_view stem, Type type, int count = 0, Space space = Space::in_private);
  Expr declare(const Scope& scope, std::string_view stem, const Expr& initial);
  Variable& argument(std::string_view stem, Type type, int count = 0, Space space = Space::in_private);
  Variable& zeroed_argument(std::string_view stem, Type type, int count);
  Variable& local_array(std::string_view stem, Type type, int count);
  Variable& local_variable(std::string_view stem, Type type, int count);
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

  // atomics.cpp
  Counters counters_in(const Expr& base, int count);
  void declare_atomics(Scope& scope);
  Stmt atomic(Scope& scope);
  Stmt histogram(Scope& scope);
  Stmt retry_loop(const Scope& scope, const Counters& counters);
  Stmt critical_section(const Scope& scope, const Locks& locks, const Expr& seen);
  Stmt global_lock(Scope& scope);
  Stmt local_lock(Scope& scope);
  Stmt leader_loop(Scope& scope);
  Stmt volatile_walk(Scope& scope);

  // group_functions.cpp
  Stmt divergence(Scope& scope);
  Stmt group_function(Scope& scope);
  Type group_type(Reach reach);
  Stmt vote(const Scope& scope, Reach reach);
  Stmt reduction(const Scope& scope, Reach reach);
  Stmt broadcast(const Scope& scope, Reach reach);
  Stmt ballot(const Scope& scope, Reach reach);
  Stmt shuffle(const Scope& scope, Reach reach);
  Stmt group_call_for(const Scope& scope, Reach reach);
  Stmt non_uniform_branch(const Scope& scope, int depth);
  Stmt sub_group_section(Scope& scope);
  Stmt sub_group_exchange(const Scope& scope);

  // overwrites.cpp
  Stmt guarded_read(const Scope& scope, const Expr& kept, const Expr& base, const Expr& own, int owners);
  Stmt overwrite_in_group(Scope& scope);
  Stmt overwrite_alone(Scope& scope);
  void declare_alias(Scope& scope);
  Stmt through_alias(Scope& scope);

  // rounding.cpp
  Block declare_rounded(Scope& scope);
  Expr launch_fact(const Scope& scope);
  Expr rounded_leaf(const Scope& scope, Type type);
  Expr rounded_expression(const Scope& scope, Type type, int depth);
  Stmt store_rounded(const Expr& place, const Expr& value) const;
  Stmt rounded_assignment(Scope& scope);

  // products.cpp
  Block small_kernel(Scope& scope);
  Expr bound_test(const Expr& id, int64_t limit);
  Stmt matrix_product(Scope& scope);
  Stmt sweep(Scope& scope);
  Stmt many_sums(Scope& scope);
  Stmt run_of_positions(Scope& scope);

  // helpers.cpp
  Stmt call(Scope& scope);
  Callable write_helper(const Scope& caller);

  Random& random_;
  const Language& language_;
  Program& program_;
  Features features_{};
  std::vector<Type> palette_;  // few types per kernel, so that values and arrays often match
  int budget_ = 0;             // statements still to write
  int labels_ = 0;
  int64_t id_limit_ = 1;         // of the flattened global id
  Expr result_;                  // this work-item's element of the result buffer
  Expr group_id_;                // flattened
  Expr group_constant_;          // a table indexed by global id that is constant within each group
  std::array<Expr, 2> aliased_;  // one element of this work-item's own, through two arguments
  Expr factors_;                 // a table of rounded values
};

}  // namespace claro::differential
