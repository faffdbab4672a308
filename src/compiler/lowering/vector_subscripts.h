#pragma once

namespace llvm {
class Function;
}  // namespace llvm

namespace claro::compiler {

/// Clang leaves the index of `v[i]` in its own type, which for a `bool` cannot even count the components, and which an
/// address would take for signed.  Guarantees: it has at least 32 bits.  Order: before any pass that reads it.
void widen_vector_subscripts(llvm::Function& function);

/// For `v[i]`, Clang reads the whole vector and picks from the value, where no check would see the index.
/// Expects: code as the front end wrote it.  Guarantees: a subscript that may be past its vector's end leads to a load
/// or a store of that component, as an array's does.  Order: before accesses are marked or narrowed.
void subscript_vectors_in_memory(llvm::Function& function);

}  // namespace claro::compiler
