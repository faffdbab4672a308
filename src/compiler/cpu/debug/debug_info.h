#pragma once

#include "abi/program_info.h"
#include "compiler/cpu/debug/variables.h"
#include "compiler/cpu/regions.h"
#include "compiler/cpu/remarks.h"

namespace claro::compiler {

/// Whether the module's kernel is to be stepped through. All its regions must then be inlined into the entry.
inline bool is_steppable(const llvm::Module& module) { return debug_level(module) == DebugLevel::stepping; }

/// Takes a kernel's debug information through the back end, which calls these in their order. They do nothing for a
/// program that was built without it.
///
/// To a debugger the entry is the kernel, and its loops over work-items have no lines. So the kernel's breakpoint is
/// hit by each work-item, and a step from the end of one leads to the start of the next.
class DebugInfo {
 public:
  /// Before the kernel is isolated.
  DebugInfo(llvm::Module& module, const abi::KernelInfo& kernel);

  /// For Extras::before_linking.
  using Preparation = void (*)(llvm::Module&);
  static Preparation preparation(bool is_checked);

  /// When local and private memory are laid out, and callees still have all their roles.
  void locate_variables(llvm::Function& item, unsigned width);
  void mark_regions(const Regions& regions) const;
  /// When the code is final. `summary` has the remarks on the kernel as a whole. The result has one row, which is
  /// the kernel's own line.
  std::optional<abi::LineTable> complete(llvm::Function& entry, const Remarks& remarks, llvm::StringRef summary);

 private:
  std::optional<Variables> variables_;  ///< only of a kernel that is to be stepped through
};

}  // namespace claro::compiler
