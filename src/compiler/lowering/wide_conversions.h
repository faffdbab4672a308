#pragma once

// Conversions between floating point and integers of 65 to 128 bits: `long long` and `_BitInt`.

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace claro::compiler {

/// Computes the same value, without branches, in front of `instruction`. Null if that is no such conversion.
llvm::Value* expand_wide_conversion(llvm::Instruction& instruction);

}  // namespace claro::compiler
