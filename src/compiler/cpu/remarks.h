#pragma once

#include <set>
#include <string>

#include "compiler/cpu/plan/plan.h"
#include "compiler/vectorizer/shape_analysis.h"

namespace claro::compiler {

/// Tells a kernel's author what the vectorizer could not make fast.
class Remarks {
 public:
  /// Keeps the source lines that remarks need as annotations, and drops the debug information unless it is wanted.
  static void keep_lines(llvm::Module& module);

  void add_slow_operations(llvm::Function& region, const ShapeAnalysis& shapes);
  [[nodiscard]] std::string text(std::string_view kernel, const Plan& plan, unsigned rows) const;
  /// Those about single lines, in a module that keeps its debug information.
  [[nodiscard]] const auto& located() const { return located_; }

 private:
  std::set<std::pair<unsigned, std::string_view>> by_line_;
  std::vector<std::pair<const llvm::DILocation*, std::string_view>> located_;
};

}  // namespace claro::compiler
