#pragma once

#include <clang/Lex/Token.h>

#include <vector>

#include "compiler/frontend/lenient/allowances.h"

namespace clang {
class CompilerInstance;
class Diagnostic;
}  // namespace clang

namespace claro::compiler {

/// Watches one parse, and tells from its tokens and errors which allowances the next one needs.
class FormFinder {
 public:
  /// `version` is the one that the program asked for, as __OPENCL_C_VERSION__.
  FormFinder(clang::CompilerInstance& clang, const Allowances& allowed, int version)
      : clang_(clang), allowed_(allowed), version_(version) {
    previous_.startToken();
  }

  /// Takes each token as it was written.
  void see(const clang::Token& token);
  void see_error(const clang::Diagnostic& error);
  void see_note(const clang::Diagnostic& note);

  /// For a parse that failed. False if nothing is left to try.
  bool extend(Allowances& allowances);

  [[nodiscard]] const std::vector<SourcePlace>& errors() const { return errors_; }

 private:
  void add(Allowance allowance, clang::SourceLocation where, std::string advice);
  void see_pointer_mismatch(const clang::Diagnostic& error);
  void see_newer_form(const clang::Diagnostic& error);
  [[nodiscard]] std::string word_at(clang::SourceLocation where) const;
  [[nodiscard]] std::string language() const;

  clang::CompilerInstance& clang_;
  const Allowances& allowed_;
  int version_;

  std::vector<LooseForm> found_;
  std::vector<SourcePlace> errors_;
  clang::Token previous_;
  clang::SourceLocation unmatched_call_;  ///< valid if that was the last error
  bool names_double_ = false, names_long_double_ = false;
};

/// For a call of `atomic_add` or one of its kin on 64 bits.
LooseForm wide_atomic_form(const SourcePlace& call, std::string_view name);

}  // namespace claro::compiler
