#pragma once

// The variables of a kernel that is to be stepped through. They stay in the work-item's private memory, where they
// last across barriers and a debugger can change them.

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/IRBuilder.h>

#include <map>

#include "compiler/lowering/debug_lines.h"

namespace claro::compiler {

/// Passes the address of each variable, and that of a new one for the work-item's ids, to a mark. Checks follow values
/// and not memory, so in a checked kernel the variables are only written, and the code reads their values directly.
/// Expects: the kernel and its functions, with Clang's description of their variables.
void pin_variables(llvm::Module& module, bool is_checked);

/// Whether the use of an address only lets a debugger see it, so that no code can reach memory through it.
bool is_only_for_debugger(const llvm::Use& use);

/// What the addresses of variables are counted from.
enum class Base : uint8_t { private_memory, local_memory, program_variables, frame };
using BaseValues = std::array<llvm::Value*, 4>;

/// Those of a function with roles. Its frame, if it has one, is its first instruction.
BaseValues bases_of(llvm::Function& function);

struct Home {
  Base base = Base::private_memory;
  uint64_t offset = 0;
  uint64_t lane_stride = 0;  ///< 0 if a vector's work-items share it
};

class Variables {
 public:
  /// Notes the program's variables, before their kernel is isolated.
  explicit Variables(llvm::Module& module);

  /// Erases the marks, once local and private memory are laid out.
  void locate(llvm::Module& module, unsigned width);

  [[nodiscard]] const Home& work_item() const { return work_item_; }
  [[nodiscard]] unsigned width() const { return width_; }

  /// Describes the variables of one function.
  class Declarations {
   public:
    /// `slots` point to the values of the bases.
    Declarations(const Variables& variables, FunctionScopes& scopes, const BaseValues& slots);

    void begin_copy() { seen_.clear(); }
    /// Those that are in scope at `location`, which has not been moved yet.
    void add(llvm::DILocation* location);

   private:
    void add(llvm::DILocalScope* scope, llvm::DILocation* inlined_at);
    void declare(llvm::DILocalVariable* variable, const Home& home, llvm::ArrayRef<uint64_t> operations,
                 llvm::DILocation* inlined_at);

    const Variables& variables_;
    FunctionScopes& scopes_;
    BaseValues slots_;
    llvm::DenseSet<std::pair<llvm::DILocalScope*, llvm::DILocation*>> seen_;
    bool has_outermost_ = false;
  };

  /// Describes the constants, and defines get_global_id and its kin as macros.
  void complete_unit(llvm::Module& module, SourceFiles& files) const;

 private:
  struct Variable {
    llvm::DIVariable* description;
    Home home;
    llvm::ArrayRef<uint64_t> operations;  ///< from there to a variable that a block captures
  };
  using Instance = std::pair<llvm::DILocalScope*, llvm::DILocation*>;

  void add(const Variable& variable, llvm::DILocation* inlined_at);
  [[nodiscard]] llvm::StringRef work_item_name() const;

  llvm::Module& module_;
  std::map<Instance, std::vector<Variable>> by_instance_;
  /// Those that are the same in every call of their function; under null, those of the program.
  std::map<llvm::DILocalScope*, std::vector<Variable>> lasting_;
  std::vector<std::pair<llvm::WeakVH, llvm::DIGlobalVariable*>> constants_;
  llvm::StringSet<> names_;
  Home work_item_;
  llvm::DIType* work_item_type_ = nullptr;
  unsigned width_ = 1;
};

}  // namespace claro::compiler
