#pragma once

// What a module says about its ids: decorations, names, entry points and sets of extended instructions.

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>

#include <optional>
#include <vector>

#include "compiler/spirv/instruction.h"

namespace claro::compiler::spirv {

enum class InstructionSet : uint8_t {
  opencl,
  debug_with_literals,  ///< OpenCL.DebugInfo.100
  debug_with_ids,       ///< NonSemantic.Shader.DebugInfo.*
  without_effect,
  unknown,
};

struct EntryPoint {
  const Instruction* instruction;
  Id function;
  std::string name;
};

struct Linkage {
  std::string name;
  spv::LinkageType type;
};

class Annotations {
 public:
  /// False if `instruction` is no annotation. It must outlive this.
  bool read(const Instruction& instruction);

  /// Its operands. Only decorations that have an effect are kept.
  [[nodiscard]] std::optional<Operands> decoration(Id target, spv::Decoration kind) const;
  [[nodiscard]] bool has(Id target, spv::Decoration kind) const { return decoration(target, kind).has_value(); }
  [[nodiscard]] bool has(Id target, spv::FunctionParameterAttribute attribute) const;
  [[nodiscard]] std::optional<Linkage> linkage(Id target) const;
  /// By which the host asks for it, if it may.
  [[nodiscard]] std::optional<std::string> host_name(Id variable) const;

  /// From OpName; empty without one.
  [[nodiscard]] llvm::StringRef name(Id target) const;
  /// From OpString; empty if `id` is none.
  [[nodiscard]] llvm::StringRef string(Id id) const;
  /// Khronos's translator keeps a kernel's argument types in a string, "kernel_arg_type.KERNEL.int*,float,", and
  /// their qualifiers likewise. `key` is what precedes the second dot, and the result what follows it.
  [[nodiscard]] std::optional<llvm::StringRef> kernel_note(llvm::StringRef key) const;

  [[nodiscard]] InstructionSet instruction_set(Id id) const;
  [[nodiscard]] std::span<const EntryPoint> entry_points() const { return entry_points_; }
  [[nodiscard]] bool is_kernel_name(llvm::StringRef name) const { return kernel_names_.contains(name); }
  [[nodiscard]] llvm::ArrayRef<const Instruction*> execution_modes(Id function) const;

 private:
  struct Decorations {
    llvm::SmallVector<std::pair<spv::Decoration, Operands>, 2> list;
    uint32_t parameter_attributes = 0;  ///< a bit for each

    void add(spv::Decoration kind, Operands operands);
  };

  void decorate(Operands operands);
  void decorate_group(Operands operands);
  void add_string(Operands operands);
  void add_entry_point(const Instruction& instruction);

  llvm::DenseMap<Id, Decorations> decorations_;
  llvm::DenseMap<Id, std::string> names_, strings_;
  llvm::StringMap<std::string> kernel_notes_;
  llvm::DenseMap<Id, InstructionSet> sets_;
  std::vector<EntryPoint> entry_points_;
  llvm::StringSet<> kernel_names_;
  llvm::DenseMap<Id, llvm::SmallVector<const Instruction*, 2>> modes_;
};

}  // namespace claro::compiler::spirv
