#pragma once

// Blocks, and Clang's calls that enqueue them or ask about them.

#include <llvm/ADT/StringRef.h>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace claro::compiler {

/// One of Clang's __enqueue_kernel_* and __get_kernel_* functions, which the built-in library defines.
bool takes_block(llvm::StringRef builtin);

/// The kernel that Clang wraps around an enqueued block. It takes a generic pointer to the block literal.
bool is_block_wrapper(const llvm::Function& function);

/// What `lower_blocks` makes of a wrapper.
bool is_block_kernel(const llvm::Function& function);

/// Repairs Clang's output, so that it passes the verifier and links with other programs.
/// Guarantees: wrappers are internal and have the program's rule on uneven groups, and queues and events are compared
/// by a built-in.
void make_linkable(llvm::Module& module, bool uniform_groups_only);

/// Makes `enqueue_kernel` and `enqueue_marker` give CLK_ENQUEUE_FAILURE for every cause, as they must without -g.
void generalize_enqueue_errors(llvm::Module& module);

/// Cuts the ties between an enqueuing function and its blocks, so that each is compiled alone and recursion through
/// the queue is no cycle.
/// Expects: a whole program, which may have been through this before.
/// Guarantees: a block kernel takes its literal by value, padded to 8 bytes; calls name it by its position among the
/// module's block kernels; no literal holds the address of a function, since Clang calls blocks directly.
void lower_blocks(llvm::Module& module);

}  // namespace claro::compiler
