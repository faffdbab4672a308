#pragma once

// Source lines, from OpLine and from the DebugInfo sets. As with OpenCL C they serve errors, remarks and checks.

#include <llvm/IR/DIBuilder.h>

#include "compiler/spirv/translation.h"

namespace claro::compiler::spirv {

class Lines {
 public:
  Lines(Translation& translation, Instructions module);

  /// False unless `instruction` is debug information, or anything else without an effect.
  bool read(const Instruction& instruction);

  /// The builder's instructions belong to `function` from here on.
  void enter(llvm::Function& function);
  /// A line lasts to the end of its block.
  void forget();

  void finish();

 private:
  struct Source {
    std::string text;
    llvm::DIFile* file = nullptr;
  };

  void read_source(Operands operands);
  void read_extended(Id result, InstructionSet set, Operands operands);
  void move_to(Id source, uint32_t line, uint32_t column);
  llvm::DIFile* file_of(Id source);
  [[nodiscard]] uint32_t number(Id constant) const;

  Translation& translation_;
  std::optional<llvm::DIBuilder> builder_;  ///< empty if the module has no lines
  llvm::DICompileUnit* unit_ = nullptr;
  llvm::DISubprogram* function_ = nullptr;
  llvm::DenseMap<Id, Source> sources_;       ///< by the OpString of their names
  llvm::DenseMap<Id, Id> names_of_sources_;  ///< by DebugSource
  Id last_source_ = 0;
};

}  // namespace claro::compiler::spirv
