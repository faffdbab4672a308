#pragma once

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// A pointer without an address space may be generic in one object and private in another. This converts at the calls
/// between them, and notes in the module if a private pointer may then point anywhere.
/// Expects: a whole program.
void convert_pointers_between_objects(llvm::Module& module);

}  // namespace claro::compiler
