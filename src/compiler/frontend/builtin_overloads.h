#pragma once

#include <clang/Basic/SourceLocation.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>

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

/// Lets a call choose among the program's functions and the built-ins of the same name. Clang looks into its table of
/// built-ins only for a name that is not declared, and declaring all of them would take longer than most builds.
///
/// The parser looks a name up while it holds the next token. So the built-ins are in scope from the parenthesis after
/// a function's name until the token after that, and declarations never meet them.
class BuiltinOverloads {
 public:
  /// `own_calls` are offered no built-ins. A call of a function without `overloadable` joins them if it turns out to
  /// have no best match: C says that it means that function. The source must then be parsed again.
  BuiltinOverloads(clang::CompilerInstance& clang, CallSites& own_calls) : clang_(clang), own_calls_(own_calls) {}

  /// Takes each token that is about to reach the parser.
  void see(const clang::Token& token);
  void see(const clang::Diagnostic& diagnostic);

  /// Notes, for `bind_prototypes`, the functions that are declared just like a built-in and have no body here.
  void mark_prototypes(clang::CodeGenerator& generator) const;

 private:
  void offer(clang::IdentifierInfo& name, clang::SourceLocation call);
  void withdraw();

  clang::CompilerInstance& clang_;
  CallSites& own_calls_;
  CallSites plain_calls_;  ///< those that could join `own_calls_`

  clang::IdentifierInfo* name_ = nullptr;  ///< the previous token, if it is an identifier
  clang::SourceLocation previous_, open_parenthesis_;

  std::vector<clang::NamedDecl*> offered_;
  clang::NamedDecl* hidden_kernel_ = nullptr;
  llvm::DenseMap<const clang::IdentifierInfo*, const clang::FunctionDecl*> replaced_;  ///< by a plain function
};

/// In a whole program, a prototype such as `float sqrt(float);` that nothing defines means the built-in.
void bind_prototypes(llvm::Module& module);

}  // namespace claro::compiler
