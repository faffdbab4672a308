#pragma once

// The functions that stay calls.

#include <llvm/ADT/SmallPtrSet.h>

#include "compiler/cpu/roles.h"

namespace claro::compiler {

/// What follows each pointer among a callee's own parameters in checked code: the members of its Reach.
constexpr unsigned kReachParameters = 6;

/// Each callee gets `roles` from its callers, before its own parameters. It makes its own copy of a `byval` one.
void give_roles_to_callees(llvm::Function& item, llvm::ArrayRef<RoleParameter> roles, bool is_checked);

/// Callers come before their callees, unless they call each other.
llvm::SmallVector<llvm::Function*> item_and_callees(llvm::Function& item);

/// Those that can be entered again before they return.
llvm::SmallPtrSet<llvm::Function*, 4> recursive_callees(llvm::Function& item);

/// Replaces the callees by others. Order: when nothing more will ask for a role.
void drop_unused_parameters(llvm::Function& item);

}  // namespace claro::compiler
