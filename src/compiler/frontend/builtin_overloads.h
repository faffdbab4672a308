#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/StringRef.h>

#include <vector>

namespace clang {
class CodeGenerator;
class CompilerInstance;
class Diagnostic;
class FunctionDecl;
class IdentifierInfo;
class NamedDecl;
class Token;
}  // namespace clang

namespace llvm {
class Module;
}  // namespace llvm

namespace claro::compiler {

/// Where calls begin. The same source has the same locations each time that it is parsed.
using CallSites = llvm::DenseSet<clang::SourceLocation>;

/// The calls that had no best match in an earlier parse.
struct UnresolvedCalls {
  CallSites own;        ///< of a function without `overloadable`; C says that they mean it, and no built-in
  CallSites of_double;  ///< where `long double` is a type of its own; they mean the built-in for `double`

  [[nodiscard]] size_t size() const { return own.size() + of_double.size(); }
};

/// Lets a call choose among the program's functions and the built-ins of the same name. Clang looks into its table of
/// built-ins only for a name that is not declared, and declaring all of them would take longer than most builds.
///
/// The parser looks a name up while it holds the next token. So the built-ins are in scope from the parenthesis after
/// a function's name until the token after that, and declarations never meet them. C++ parses some
/// tokens long after it gets them, so there the built-ins of a name are declared for good when it is first met.
class BuiltinOverloads {
 public:
  /// If `unresolved` grows, the source must be parsed again. `has_generic_atomics` adds forms of `atomic_add` and
  /// its kin for generic pointers.
  BuiltinOverloads(clang::CompilerInstance& clang, UnresolvedCalls& unresolved, bool has_generic_atomics)
      : clang_(clang), unresolved_(unresolved), has_generic_atomics_(has_generic_atomics) {}

  /// Takes each token that is about to reach the parser.
  void see(const clang::Token& token);
  void see(const clang::Diagnostic& diagnostic);

  /// Notes, for `bind_prototypes`, the functions that are declared just like a built-in and have no body here.
  void mark_prototypes(clang::CodeGenerator& generator) const;

  /// The calls that turned out to mean `atomic_add` or one of its kin on 64 bits, which only some drivers have.
  [[nodiscard]] std::vector<std::pair<clang::SourceLocation, llvm::StringRef>> wide_atomic_calls() const;

 private:
  void declare(clang::IdentifierInfo& name);
  [[nodiscard]] llvm::SmallVector<clang::FunctionDecl*> forms_of(clang::IdentifierInfo& name,
                                                                 clang::SourceLocation call) const;
  void add_wide_atomics(clang::IdentifierInfo& name, clang::SourceLocation call,
                        llvm::SmallVectorImpl<clang::FunctionDecl*>& builtins);
  void offer(clang::IdentifierInfo& name, clang::SourceLocation call);
  void withdraw();

  clang::CompilerInstance& clang_;
  UnresolvedCalls& unresolved_;
  bool has_generic_atomics_;
  CallSites plain_calls_;  ///< those that could join `unresolved_.own`

  clang::IdentifierInfo* name_ = nullptr;  ///< the previous token, if it is an identifier
  clang::SourceLocation previous_, open_parenthesis_;
  bool follows_member_access_ = false;

  std::vector<clang::NamedDecl*> offered_;
  std::vector<std::pair<clang::SourceLocation, const clang::FunctionDecl*>> wide_atomics_;
  llvm::DenseSet<const clang::IdentifierInfo*> declared_;
  clang::NamedDecl* hidden_kernel_ = nullptr;
  llvm::DenseMap<const clang::IdentifierInfo*, const clang::FunctionDecl*> replaced_;  ///< by a plain function
};

/// In a whole program, a prototype such as `float sqrt(float);` that nothing defines means the built-in.
void bind_prototypes(llvm::Module& module);

}  // namespace claro::compiler
