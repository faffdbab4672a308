#pragma once

// What a function tells the vectorizer about itself. Parameters are uniform unless marked.

#include <llvm/ADT/StringRef.h>

namespace claro::compiler::annotation {

/// Function: the number of lanes.
constexpr llvm::StringLiteral kWidth = "claro-width";
/// Function: its lanes will come to take turns at its waiting loops, and so load different values from one address.
constexpr llvm::StringLiteral kTakesTurns = "claro-takes-turns";
/// Function: other code runs the vectors in which its guards let all lanes through.
constexpr llvm::StringLiteral kSeldomFull = "claro-seldom-full";

/// Parameter: lane i holds the argument plus i.
constexpr llvm::StringLiteral kConsecutive = "claro-consecutive";
/// Parameter: lane i holds the argument plus i times the attribute's value.
constexpr llvm::StringLiteral kStride = "claro-stride";
/// Parameter: the lanes hold unrelated values, so the argument becomes a vector.
constexpr llvm::StringLiteral kVarying = "claro-varying";
/// Parameter: the same in all lanes of a vector, but not in all vectors of a work-group.
constexpr llvm::StringLiteral kPerVector = "claro-per-vector";
/// Parameter: a test of steadiness does not know it.
constexpr llvm::StringLiteral kUntested = "claro-untested";
/// Parameter: the argument is a multiple of the width.
constexpr llvm::StringLiteral kAligned = "claro-aligned";
/// Parameter: points to the start of an object of at most abi::kSmallBufferBytes.
constexpr llvm::StringLiteral kSmall = "claro-small";
/// Parameter: points into memory that only this thread uses, with abi::kScratchMargin spare bytes on either side.
constexpr llvm::StringLiteral kScratch = "claro-scratch";
/// Parameter: nothing that it reaches is reached through another parameter that has this.
constexpr llvm::StringLiteral kSeparate = "claro-separate";

/// Load: !{i64 stride, i64 exact_bits}, the shape of the value that was stored there.
constexpr llvm::StringLiteral kShape = "claro.shape";
/// Load: from one address, it gives every work-item of the group the same value.
constexpr llvm::StringLiteral kStable = "claro.stable";
/// Store: the vector store that it becomes, if that is a single one, has this too.
constexpr llvm::StringLiteral kStreamed = "claro.streamed";
/// Instruction: !{i32 line}, for remarks.
constexpr llvm::StringLiteral kLine = "claro.line";

}  // namespace claro::compiler::annotation
