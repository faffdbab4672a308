#pragma once

// What the code at one point of a kernel may use without a race, a stray access or a missed barrier.

#include <optional>
#include <vector>

#include "differential/ast.h"

namespace claro::differential {

/// An integer in [0, limit). Addresses and trip counts are built from these.
struct Bounded {
  Expr value;
  int64_t limit = 1;
  bool uniform = false;
};

/// Memory of which any element may be read.
struct Array {
  Expr base;
  int count = 1;
  bool writable = false;
  bool uniform = false;  // every work-item sees the same elements

  [[nodiscard]] Type type() const { return base->type.pointee(); }
};

/// The elements of shared memory that belong to this work-item: base[first + k * step] for k < count, if `guard` holds.
struct Slots {
  Expr base, first, step;
  int count = 1;
  Expr guard;
};

/// Cells that only one kind of atomic updates. Two more cells follow them: a ticket counter and the sum of the tickets.
struct Counters {
  Expr base;
  int count = 1;
  Op op = Op::atomic_add;
  Op combine = Op::add;   // what a compare-and-swap loop does to a cell
  bool as_float = false;  // the loop adds to the float whose bits the cell holds
};

/// Locks, and for each a count of its holders and a sum, which only a holder may touch.
struct Locks {
  Expr words, tallies;
  int count = 1;
};

/// A helper with the arguments it must get. The null ones may be any value.
struct Callable {
  const Function* function;
  std::vector<Expr> arguments;
  bool has_barriers = false;
};

struct Scope {
  Function* function = nullptr;
  std::vector<Expr> variables;  // may be assigned anything
  std::vector<Expr> uniforms;   // may be assigned uniform values, and only while `together`
  std::vector<Expr> values;     // may only be read
  std::vector<Expr> rounded;    // places that hold rounded values
  std::vector<Bounded> bounded;
  std::vector<Array> arrays;
  std::vector<Slots> slots;
  std::vector<Counters> counters;
  std::optional<Locks> locks;  // in global memory; the last word is the sum of the counts that holders saw
  std::vector<Callable> helpers;
  Block exits;                // the jumps that may be taken from here
  Expr global_id, local_id;   // flattened
  Expr trail;                 // a hash of the path taken, which ends up in the result
  std::optional<Array> tile;  // the local memory that a helper was lent
  bool together = false;      // the whole group gets here, so a barrier may follow and conditions must be uniform
  int depth = 0, loops = 0;

  /// Only what is the same for every work-item of a group.
  [[nodiscard]] Scope uniform_part() const;
  /// For code in which work-items may part ways, and which they must therefore leave by its end.
  [[nodiscard]] Scope apart() const;
  [[nodiscard]] Scope nested() const;
  /// Makes `jump` an exit, in place of any other that it hides.
  void allow(const Stmt& jump);
  void add(const Slots& own);
};

}  // namespace claro::differential
