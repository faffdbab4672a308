#pragma once

// The reference: an interpreter of the syntax tree that also proves a kernel has exactly one right result.

#include <stdexcept>
#include <string>
#include <vector>

#include "differential/ast.h"

namespace claro::differential {

/// The kernel's result is undefined, depends on timing or rounding, or takes too long to work out.
struct Undefined : std::runtime_error {
  using std::runtime_error::runtime_error;
  const Stmt* culprit = nullptr;  // the innermost statement at fault, if there is one
};

struct ExpectedBuffer {
  const Variable* buffer;
  std::string bytes;
  std::vector<bool> specified;  // false where a store may leave anything in padding

  bool operator==(const ExpectedBuffer&) const = default;
};

/// What the kernel's buffers hold after the launch, in the order of its parameters. An argument that is part of
/// another is left out, and the bytes of a buffer of rounded values mean nothing. Throws Undefined.
std::vector<ExpectedBuffer> interpret(const Program& program);

}  // namespace claro::differential
