#include "compiler/frontend/builtin_overloads.h"

#include <clang/AST/Attr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/DiagnosticSema.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>
#include <llvm/IR/Module.h>

#include "compiler/lowering/spir.h"

namespace claro::compiler {
namespace {

namespace tok = clang::tok;
using clang::FunctionDecl;

constexpr llvm::StringLiteral kPrototypeOf = "claro-prototype-of";

/// The program's functions that `name` now stands for. There are none if a variable hides them.
llvm::SmallVector<FunctionDecl*> functions_named(clang::IdentifierInfo& name, clang::Sema& sema) {
  llvm::SmallVector<FunctionDecl*> functions;
  for (clang::NamedDecl* declaration : sema.IdResolver.decls(&name)) {
    auto* function = llvm::dyn_cast<FunctionDecl>(declaration);
    if (!function) break;
    functions.push_back(function);
  }
  return functions;
}

/// Such as `enqueue_kernel`, which has no overloads and which a lookup would declare for good.
bool is_part_of_language(const clang::IdentifierInfo& name, const clang::ASTContext& context) {
  return name.getBuiltinID() != 0 && !context.BuiltinInfo.isPredefinedLibFunction(name.getBuiltinID());
}

bool have_same_parameters(const FunctionDecl& one, const FunctionDecl& other) {
  return std::ranges::equal(one.parameters(), other.parameters(), [&](const auto* left, const auto* right) {
    return one.getASTContext().hasSameUnqualifiedType(left->getType(), right->getType());
  });
}

bool is_overloadable(const FunctionDecl* function) { return function->hasAttr<clang::OverloadableAttr>(); }

/// As in C, a plain function takes integers of any size for its integers, and likewise real numbers.
bool takes_arguments_of(const FunctionDecl& function, const FunctionDecl& builtin) {
  return std::ranges::equal(function.parameters(), builtin.parameters(), [&](const auto* own, const auto* other) {
    const clang::QualType left = own->getType(), right = other->getType();
    return (left->isIntegerType() && right->isIntegerType()) ||
           (left->isRealFloatingType() && right->isRealFloatingType()) ||
           function.getASTContext().hasSameUnqualifiedType(left, right);
  });
}

}  // namespace

void BuiltinOverloads::see(const clang::Token& token) {
  if (token.isAnnotation()) return;
  withdraw();
  // The parser holds one of these while it declares something, which Clang would take for redeclaring a built-in.
  clang_.getLangOpts().DeclareOpenCLBuiltins = !token.isOneOf(tok::l_brace, tok::semi, tok::comma, tok::equal);
  if (name_ && token.is(tok::l_paren)) offer(*name_, previous_);
  if (name_ && token.is(tok::r_paren) && open_parenthesis_.isValid()) offer(*name_, open_parenthesis_);  // (max)(a, b)

  if (name_ || !token.is(tok::identifier)) open_parenthesis_ = {};
  if (token.is(tok::l_paren)) open_parenthesis_ = token.getLocation();
  name_ = token.is(tok::identifier) ? token.getIdentifierInfo() : nullptr;
  previous_ = token.getLocation();
}

void BuiltinOverloads::see(const clang::Diagnostic& diagnostic) {
  const bool is_unresolved = diagnostic.getID() == clang::diag::err_ovl_ambiguous_call ||
                             diagnostic.getID() == clang::diag::err_ovl_no_viable_function_in_call;
  if (!is_unresolved || !plain_calls_.contains(diagnostic.getLocation())) return;
  own_calls_.insert(diagnostic.getLocation());
  clang_.getDiagnostics().setErrorLimit(0);  // this parse only serves to find the others
}

void BuiltinOverloads::offer(clang::IdentifierInfo& name, clang::SourceLocation call) {
  clang::Sema& sema = clang_.getSema();
  const llvm::SmallVector<FunctionDecl*> own = functions_named(name, sema);
  if (own.empty() || own_calls_.contains(call) || is_part_of_language(name, sema.Context)) return;
  clang::LookupResult builtins(sema, &name, call, clang::Sema::LookupOrdinaryName);
  if (!sema.LookupBuiltin(builtins) || builtins.empty()) return;

  // A function replaces the built-in whose parameters it has. A kernel is only named after it, and never calls itself.
  for (clang::NamedDecl* declaration : builtins) {
    FunctionDecl* builtin = declaration->getAsFunction();
    const auto* found =
        llvm::find_if(own, [&](const FunctionDecl* function) { return have_same_parameters(*function, *builtin); });
    FunctionDecl* twin = found != own.end() ? *found : nullptr;
    if (twin && twin->hasAttr<clang::DeviceKernelAttr>()) hidden_kernel_ = std::exchange(twin, nullptr);
    const bool is_taken = llvm::any_of(own, [&](const FunctionDecl* function) {
      return !is_overloadable(function) && !function->hasAttr<clang::DeviceKernelAttr>() && function->hasBody() &&
             takes_arguments_of(*function, *builtin);
    });
    if (!twin && is_taken) continue;
    if (!twin)
      offered_.push_back(builtin);
    else if (!is_overloadable(twin) && sema.Context.hasSameType(twin->getReturnType(), builtin->getReturnType()))
      replaced_[&name] = builtin;
  }
  for (FunctionDecl* function : own)
    if (function->hasAttr<clang::DeviceKernelAttr>() && function->Equals(sema.CurContext)) hidden_kernel_ = function;

  if (hidden_kernel_) sema.IdResolver.RemoveDecl(hidden_kernel_);
  for (clang::NamedDecl* builtin : offered_) sema.IdResolver.AddDecl(builtin);
  if (llvm::none_of(own, is_overloadable)) plain_calls_.insert(call);
}

void BuiltinOverloads::withdraw() {
  if (offered_.empty()) return;
  clang::IdentifierResolver& scope = clang_.getSema().IdResolver;
  for (clang::NamedDecl* builtin : llvm::reverse(offered_)) scope.RemoveDecl(builtin);
  offered_.clear();
  if (hidden_kernel_) scope.AddDecl(std::exchange(hidden_kernel_, nullptr));
}

void BuiltinOverloads::mark_prototypes(clang::CodeGenerator& generator) const {
  for (const auto& [name, builtin] : replaced_) {
    llvm::Function* function = generator.GetModule()->getFunction(name->getName());
    if (function && function->isDeclaration()) function->addFnAttr(kPrototypeOf, generator.GetMangledName(builtin));
  }
}

void bind_prototypes(llvm::Module& module) {
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    if (!function.isDeclaration() || !function.hasFnAttribute(kPrototypeOf)) continue;
    const llvm::StringRef symbol = function.getFnAttribute(kPrototypeOf).getValueAsString();
    function.replaceAllUsesWith(&declare_builtin(module, symbol, *function.getFunctionType()));
    function.eraseFromParent();
  }
}

}  // namespace claro::compiler
