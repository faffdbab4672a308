#pragma once

// Loads and stores whose address moves by the same step in each iteration of a loop.

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/PassManager.h>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// A load or store that is neither atomic, volatile nor of a private variable.
bool is_plain_access(const llvm::Instruction& instruction);

/// The offset into its object in 32 bits, or null unless those reach all of it. An unsigned index, which is allowed to
/// wrap, is linear in no other form.
const llvm::SCEV* short_offset_of(llvm::Value* pointer, llvm::ScalarEvolution& evolution);

/// The recurrence in `loop` of the address or of its short offset, or null.
const llvm::SCEVAddRecExpr* walk_of(llvm::Instruction& access, const llvm::Loop& loop,
                                    llvm::ScalarEvolution& evolution);

/// Whether each iteration accesses the element after the last one's, or each the one before.
bool walks_row(llvm::Instruction& access, const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

/// In `a[i] += a[i - 1]`, an iteration gets from the last one in a register what it would load. So it does
/// in `a[i] += a[i + 1]`, if it would gather. Expects canonical control flow.
void carry_stored_values(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Where each work-item walks a row of its own, as in `a[i * n + j]`, every iteration would gather. Such loops,
/// forwards or backwards, are marked for unrolling, with addresses whose distances are plain to see. Merged, the
/// accesses then move 16 bytes for each lane, and a transpose makes vectors of them. Returns whether there was such a
/// loop. Expects canonical control flow.
bool prepare_row_walks(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

/// Whether in an innermost loop each lane goes, in either direction, through cache lines of its own.
bool walks_own_rows(llvm::Function& item, const ShapeAnalysis& shapes, llvm::FunctionAnalysisManager& analyses);

/// Makes one access of those to neighbouring addresses.
void merge_accesses(llvm::Function& item, llvm::FunctionAnalysisManager& analyses);

}  // namespace claro::compiler
