#pragma once

#include <string>
#include <vector>

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// One module of the packed library.
struct Piece {
  std::vector<std::string> symbols;  ///< those it defines
  std::string bitcode;
};

/// Cuts `module` into pieces that each hold overloads of one name, or one table. They keep no metadata of the module
/// and no attribute that names a target.
std::vector<Piece> split(const llvm::Module& module);

}  // namespace claro::compiler
