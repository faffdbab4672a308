#pragma once

// Constructors for the syntax tree. They work out result types and add the conversions that C leaves implicit.

#include "differential/ast.h"

namespace claro::differential {

Expr node(Op op, Type type, std::vector<Expr> operands);
Expr integer(Type type, int64_t value);
Expr real(Type type, double value);
Expr query(Op op, int dimension = 0);
Expr formula(std::string_view text, std::vector<Expr> operands);

/// The variable as a place, or a pointer to the first element of an array.
Expr name(const Variable& variable);
Expr element(const Expr& pointer, const Expr& index);
Expr member(const Expr& place, int position);
Expr swizzle(const Expr& vector, std::vector<int> components);
Expr address(const Expr& place);
Expr advance(const Expr& pointer, const Expr& elements);

/// Converts by value; a scalar fills every lane of a vector.
Expr convert(Type type, const Expr& value);
/// `right` is converted to the type of `left`.
Expr binary(Op op, const Expr& left, const Expr& right);
Expr binary(Op op, const Expr& left, int64_t right);
Expr both(const Expr& first, const Expr& second);
Expr choose(const Expr& condition, const Expr& yes, const Expr& no);
Expr assign(const Expr& place, const Expr& value);

Stmt evaluate(const Expr& value);
Stmt store(const Expr& place, const Expr& value);
/// `body` under `condition`, or on its own if that is null.
Stmt when(const Expr& condition, Block body);
/// `for (; condition; ++counter) body`.
Stmt count_while(const Expr& counter, const Expr& condition, Block body);
Stmt group_call(GroupFunction function, const Expr& result = nullptr, std::vector<Expr> arguments = {});
Stmt group_barrier(Space fenced, Reach reach = Reach::work_group);
Stmt essential(Stmt statement);
/// Mixes every bit of `value` into `trail`.
Stmt fold(const Expr& trail, const Expr& value);
Stmt numbered(Kind kind, int number);
void append(Block& block, Block more);

}  // namespace claro::differential
