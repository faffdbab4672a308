#pragma once

#include <llvm/IR/Function.h>

#include "abi/cpu_kernel.h"

namespace claro::compiler {

/// What the entry function passes for a parameter of an item function, and that to its callees. The IR spells it
/// "claro-role"="local_id.0".
struct Role {
  enum class Kind : uint8_t {
    // The index is an offset into the argument block.
    argument,
    argument_address,
    local_argument,
    image_pixels,  ///< from the descriptor that is there
    // The index is a dimension.
    global_size,
    global_offset,
    group_count,
    enqueued_size,
    group_id,
    origin,
    local_size,
    local_id,
    // No index.
    dimensions,
    printf_buffer,
    program_variables,
    outbox,
    local_bytes,
    sub_group_id,
    local_memory,
    private_memory,  ///< this vector's part of the arena
    lane,
    carried_in,  ///< what is the same for the whole group and crosses a barrier
    carried_out,
    stack_limit,
    stack_start,  ///< every frame of a function that stays a call is below it
    sums,         ///< see abi::CpuSums
    sum_bytes,
  };

  Kind kind;
  unsigned index = 0;

  static Role of(const llvm::Argument& parameter);
};

struct RoleParameter {
  Role role;
  llvm::Type* type;
  llvm::SmallVector<llvm::StringRef, 3> annotations;  ///< the vectorizer's
};

/// All that a work-item can ask about, apart from its kernel's arguments.
llvm::SmallVector<RoleParameter, 48> launch_parameters(llvm::LLVMContext& context, const abi::CpuVariant& variant);

/// Moves the body of `source` into a new function. Its parameters are `roles` and then `others`, and it uses none yet.
llvm::Function* move_body(llvm::Function& source, const llvm::Twine& name, llvm::ArrayRef<RoleParameter> roles,
                          llvm::ArrayRef<llvm::Type*> others = {});

bool has_role(const llvm::Argument& parameter);
llvm::Argument* parameter_for(llvm::Function& function, Role role);

}  // namespace claro::compiler
