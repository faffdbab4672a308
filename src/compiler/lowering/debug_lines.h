#pragma once

// Source lines in native code. The back ends copy code between functions and make functions of their own, so no
// function has a subprogram meanwhile: instructions keep their locations, and each function that is left gets one back.

#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/DebugInfoMetadata.h>

#include "abi/debug_tables.h"

namespace claro::compiler {

enum class DebugLevel : uint8_t { none, lines, stepping };

/// A linked program has the highest of its objects' levels.
void set_debug_level(llvm::Module& module, DebugLevel level);
/// `none` for a module that has no locations.
DebugLevel debug_level(const llvm::Module& module);

/// A front end's kernel only calls a function that has its body. Without the former's locations, the two are one frame.
void drop_wrapper_locations(llvm::Module& module);

/// Expects: an isolated kernel whose built-ins are not yet linked.
/// Guarantees: one compile unit, and no description of a variable.
void prepare_lines(llvm::Module& module, llvm::DICompileUnit::DebugEmissionKind kind);
llvm::DICompileUnit& debug_unit(const llvm::Module& module);

/// Drops all debug information, or if the module's level asks for lines, only the functions' subprograms.
void detach_debug_info(llvm::Module& module);

/// The files that native code refers to.
class SourceFiles {
 public:
  /// Gives `scope` a file that has an abi::path_placeholder for its name, and returns that file's number.
  uint32_t add(llvm::DIScope& scope);
  [[nodiscard]] const std::vector<abi::SourceFile>& list() const { return list_; }
  [[nodiscard]] llvm::ArrayRef<llvm::DIFile*> renamed() const { return renamed_; }

 private:
  llvm::DenseMap<const llvm::DIFile*, uint32_t> numbers_;
  std::vector<abi::SourceFile> list_;
  std::vector<llvm::DIFile*> renamed_;
};

/// Gives a function a subprogram of its own, like the one that its code came from, and moves locations into that.
class FunctionScopes {
 public:
  /// The subprogram that the code of `function` came from. Null if it has no locations.
  static const llvm::DISubprogram* origin_of(const llvm::Function& function);

  /// `function` has an origin.
  FunctionScopes(llvm::Function& function, SourceFiles& files);

  /// What is moved from now on is another copy of the code, and gets a block of its own. A debugger sets a line's
  /// breakpoint once in each block that has variables.
  void begin_copy();
  void move(llvm::Instruction& instruction);
  llvm::DILocation* moved(llvm::DILocation* location);
  llvm::DILocalScope* moved(llvm::DILocalScope* scope, bool is_inlined);

  [[nodiscard]] llvm::DISubprogram* subprogram() const { return subprogram_; }
  /// The block of the current copy, or else the subprogram.
  [[nodiscard]] llvm::DILocalScope& outermost() const { return *outermost_; }

 private:
  SourceFiles& files_;
  llvm::DISubprogram* subprogram_;
  llvm::DILocalScope* outermost_;
  llvm::DenseMap<const llvm::MDNode*, llvm::MDNode*> moved_;
};

/// Undoes `detach_debug_info` for code that has lines only.
void attach_lines(llvm::Module& module, SourceFiles& files);

}  // namespace claro::compiler
