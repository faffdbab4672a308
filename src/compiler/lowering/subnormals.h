#pragma once

// -cl-denorms-are-zero. A program's bitcode records which functions allow it, and a kernel flushes as a whole or not
// at all.

#include <llvm/IR/Module.h>

#include <cstdint>

namespace claro::compiler {

enum class Subnormals : uint8_t { kept, flushed };

/// Records it for the functions that have no record yet.
void record_subnormals(llvm::Module& program, Subnormals wanted);

/// The kernel flushes if that is recorded for all of its functions that have real numbers.
/// Expects: one kernel and what it reaches, without the built-ins.
void decide_on_subnormals(llvm::Module& module);
Subnormals subnormals_of(const llvm::Module& module);

/// The types that a device flushes, if it does.
enum class FlushedTypes : uint8_t { only_float, float_and_double };

/// Tells LLVM what the instructions will do. It does nothing where subnormal numbers are kept.
void declare_flushing(llvm::Function& function, FlushedTypes types);

/// LLVM would turn x * 1 into x, which flushes nothing, in just those variants that know the factor. So a result is
/// flushed by name where it leaves arithmetic. Order: before the code learns anything of its launches.
void flush_results(llvm::Function& function, FlushedTypes types);
/// Removes each of those flushes whose operation is still there. Order: after LLVM's last simplification.
void drop_needless_flushes(llvm::Function& function);

}  // namespace claro::compiler
