#pragma once

#include <llvm/IR/Function.h>

#include "abi/cpu_kernel.h"
#include "abi/program_info.h"

namespace claro::compiler {

/// What the entry function passes for a parameter of an item function. The IR spells it "claro-role"="local_id.0".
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
  };

  Kind kind;
  unsigned index = 0;

  static Role of(const llvm::Argument& parameter);
};

/// Whether it is an item function, or a region of one.
bool has_roles(const llvm::Function& function);
llvm::Argument* parameter_for(llvm::Function& item, Role role);

/// Makes the item function, which runs one work-item and gets all that it can ask about as parameters.
/// Expects: a kernel with everything inlined that calls a primitive. The kernel is erased.
/// Guarantees: parameters have roles and the vectorizer's annotations; the primitives that only read one are gone.
llvm::Function* make_item_function(llvm::Function& kernel, const abi::KernelInfo& info, const abi::CpuVariant& variant);

/// Replaces `local` variables by places in the group's local memory.
/// Order: after scalar optimisation, which gains from knowing that they are distinct.
void place_local_variables(llvm::Function& item);

}  // namespace claro::compiler
