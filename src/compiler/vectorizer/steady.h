#pragma once

// `if (id < n)` and `id / n` come out the same in all lanes of nearly every vector. Code that counts on that needs no
// masks and no gathers. It runs where a test of the first and the last lane shows that it may.

#include <optional>

#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// Whether a test may compute it ahead of time, given its operands.
bool is_testable(const llvm::Instruction& instruction);

/// The shape that it has if it is steady over `width` lanes; empty if it is not of such a kind.
std::optional<Shape> steady_shape(const llvm::Instruction& instruction, unsigned width,
                                  llvm::function_ref<Shape(const llvm::Value*)> shape_of);

/// What a select picks if its condition is among `assumed` and asks for equality, which then holds in no lane; or null.
const llvm::Value* steady_choice(const llvm::Instruction& instruction, llvm::ArrayRef<const llvm::Instruction*> assumed,
                                 llvm::function_ref<Shape(const llvm::Value*)> shape_of);

/// Another value, with an exact shape, that it equals by what `shapes` assumes; or null. A quotient and a remainder can
/// then come from one division.
llvm::Value* steady_stand_in(llvm::Value& value, const ShapeAnalysis& shapes);

/// A function with the parameters of `scalar`. It returns whether all that `shapes` assumes holds for the vector.
llvm::Function* make_steadiness_test(llvm::Function& scalar, const ShapeAnalysis& shapes);

}  // namespace claro::compiler
