#pragma once

// Marks say what a checked kernel's source does, from before any optimisation until the checks are made. They are
// calls, so that they survive inlining with their source lines, and no pass can reason from an access being in bounds.

#include <llvm/IR/Instructions.h>

#include <string>
#include <vector>

#include "abi/kernel_fault.h"

namespace claro::compiler {

namespace mark {
/// ptr (ptr, i64 bytes, i8 abi::Act, i64 alignment): gives its pointer to the access. The name ends in the address
/// space.
constexpr llvm::StringLiteral kAccess = "__claro_mark_access";
/// ptr (ptr, i64 bytes): gives the address of the program-scope variable that the call's kName attribute names.
constexpr llvm::StringLiteral kVariable = "__claro_mark_variable";
/// void (image, int4 at, i32 axes)
constexpr llvm::StringLiteral kImageWrite = "__claro_mark_image_write";
/// float4 (float4): gives its argument, which counts as written from there on.
constexpr llvm::StringLiteral kWritten = "__claro_mark_written";
/// void (i32 flags): stands just before a barrier that fences only what its flags say.
constexpr llvm::StringLiteral kFences = "__claro_mark_fences";
/// event_t (i64 to, i64 from, i64 count, i64 stride, event_t): gives the event of the asynchronous copy that follows.
constexpr llvm::StringLiteral kAsyncCopy = "__claro_mark_async_copy";
/// void (event_t): stands before wait_group_events, for each of its events.
constexpr llvm::StringLiteral kWait = "__claro_mark_wait";
/// void (): stands where a kernel that has asynchronous copies returns.
constexpr llvm::StringLiteral kEnd = "__claro_mark_end";

/// The kind of the metadata on a branch of the source, which those of built-ins lack.
constexpr llvm::StringLiteral kDecision = "claro.decision";
/// The kind of the metadata on a load or store that stands for the copy of a struct.
constexpr llvm::StringLiteral kCopy = "claro.copy";
/// Also the kind of the metadata that names a private variable.
constexpr llvm::StringLiteral kName = "claro.name";
}  // namespace mark

bool is_mark(const llvm::Function& function);
/// Null unless `value` calls a mark of that kind.
llvm::CallInst* as_mark(llvm::Value* value, llvm::StringRef kind);
llvm::SmallVector<llvm::CallInst*> marks_in(llvm::Function& function, llvm::StringRef kind);
/// Empty if the program was not built for checks.
llvm::StringRef name_of(const llvm::AllocaInst& variable);

/// Whether `bytes` at `pointer` are certainly within a private variable, and aligned.
bool is_within_private_variable(const llvm::Value* pointer, const llvm::Value* bytes, uint64_t alignment,
                                const llvm::DataLayout& layout);

llvm::CallInst* call_access_mark(llvm::Instruction& before, llvm::Value* pointer, llvm::Value* bytes, abi::Act act,
                                 uint64_t alignment);

/// Order: before the variables are lowered.
void mark_variables(llvm::ArrayRef<llvm::GlobalVariable*> variables);

/// Marks the program's own accesses, each as wide as the source has it, its branches and its asynchronous copies.
/// Returns the built-ins that it calls.
/// Order: before anything adds code to the program.
std::vector<std::string> mark_program(llvm::Module& module);

/// Marks what `builtins` do with their pointers and with pixels, and the barriers.
/// Order: after linking, while images and pipes still have types of their own.
void mark_builtins(llvm::Module& module, llvm::ArrayRef<std::string> builtins);

}  // namespace claro::compiler
