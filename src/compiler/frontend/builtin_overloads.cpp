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
#include "support/text.h"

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

llvm::SmallVector<FunctionDecl*> builtins_named(clang::IdentifierInfo& name, clang::SourceLocation call,
                                                clang::Sema& sema) {
  llvm::SmallVector<FunctionDecl*> builtins;
  if (is_part_of_language(name, sema.Context)) return builtins;
  clang::LookupResult found(sema, &name, call, clang::Sema::LookupOrdinaryName);
  if (!sema.LookupBuiltin(found)) return builtins;
  for (clang::NamedDecl* declaration : found) builtins.push_back(declaration->getAsFunction());
  return builtins;
}

bool is_old_atomic(llvm::StringRef name) {
  return (name.consume_front("atomic_") || name.consume_front("atom_")) &&
         has_word("add sub xchg inc dec cmpxchg min max and or xor", name);
}

bool updates_64_bits(const FunctionDecl* function) {
  if (function->param_empty()) return false;
  const clang::QualType object = function->getParamDecl(0)->getType()->getPointeeType();
  return !object.isNull() && object->isIntegerType() && function->getASTContext().getTypeSize(object) == 64;
}

/// False, with no change, unless the function's first parameter points to global memory.
bool make_generic(FunctionDecl& atomic) {
  const clang::ASTContext& context = atomic.getASTContext();
  clang::ParmVarDecl& pointer = *atomic.getParamDecl(0);
  const clang::QualType object = pointer.getType()->getPointeeType();
  if (object.getAddressSpace() != clang::LangAS::opencl_global) return false;
  pointer.setType(context.getPointerType(
      context.getAddrSpaceQualType(context.removeAddrSpaceQualType(object), clang::LangAS::opencl_generic)));
  const auto* old = atomic.getType()->castAs<clang::FunctionProtoType>();
  llvm::SmallVector<clang::QualType> parameters(old->param_types());
  parameters.front() = pointer.getType();
  atomic.setType(context.getFunctionType(old->getReturnType(), parameters, old->getExtProtoInfo()));
  return true;
}

bool takes_narrow_real(const FunctionDecl* function) {
  return llvm::any_of(function->parameters(), [](const clang::ParmVarDecl* parameter) {
    return parameter->getType()->isHalfType() || parameter->getType()->isFloat32Type();
  });
}

}  // namespace

void BuiltinOverloads::see(const clang::Token& token) {
  if (token.isAnnotation()) return;
  // The parser holds one of these while it declares something, which Clang would take for redeclaring a built-in.
  clang_.getLangOpts().DeclareOpenCLBuiltins = !token.isOneOf(tok::l_brace, tok::semi, tok::comma, tok::equal);
  if (clang_.getLangOpts().CPlusPlus) {
    if (name_ && token.is(tok::l_paren) && declared_.insert(name_).second) declare(*name_);
    name_ = token.is(tok::identifier) && !follows_member_access_ ? token.getIdentifierInfo() : nullptr;
    follows_member_access_ = token.isOneOf(tok::period, tok::arrow);
    return;
  }
  withdraw();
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
  if (!is_unresolved) return;
  const clang::ASTContext& context = clang_.getASTContext();
  const bool is_plain = plain_calls_.contains(diagnostic.getLocation());
  if (!is_plain && context.LongDoubleTy == context.DoubleTy) return;
  if ((is_plain ? unresolved_.own : unresolved_.of_double).insert(diagnostic.getLocation()).second)
    clang_.getDiagnostics().setErrorLimit(0);  // this parse only serves to find the others
}

void BuiltinOverloads::declare(clang::IdentifierInfo& name) {
  clang::TranslationUnitDecl& file = *clang_.getASTContext().getTranslationUnitDecl();
  if (!file.lookup(&name).empty()) return;
  for (FunctionDecl* builtin : builtins_named(name, {}, clang_.getSema()))
    if (builtin->getDeclContext() == &file) file.addDecl(builtin);
}

llvm::SmallVector<FunctionDecl*> BuiltinOverloads::forms_of(clang::IdentifierInfo& name,
                                                            clang::SourceLocation call) const {
  llvm::SmallVector<FunctionDecl*> forms = builtins_named(name, call, clang_.getSema());
  if (!has_generic_atomics_ || !is_old_atomic(name.getName())) return forms;
  for (FunctionDecl* copy : builtins_named(name, call, clang_.getSema()))  // each lookup declares them anew
    if (make_generic(*copy)) forms.push_back(copy);
  return forms;
}

/// They are those of `atom_add` and its kin.
void BuiltinOverloads::add_wide_atomics(clang::IdentifierInfo& name, clang::SourceLocation call,
                                        llvm::SmallVectorImpl<FunctionDecl*>& builtins) {
  clang::IdentifierInfo& short_name =
      clang_.getASTContext().Idents.get(cat("atom_", name.getName().split('_').second.str()));
  for (FunctionDecl* builtin : forms_of(short_name, call)) {
    if (!updates_64_bits(builtin)) continue;
    builtin->setDeclName(&name);
    builtins.push_back(builtin);
    wide_atomics_.emplace_back(call, builtin);
  }
}

std::vector<std::pair<clang::SourceLocation, llvm::StringRef>> BuiltinOverloads::wide_atomic_calls() const {
  std::vector<std::pair<clang::SourceLocation, llvm::StringRef>> calls;
  for (const auto& [call, builtin] : wide_atomics_)
    if (builtin->isReferenced()) calls.emplace_back(call, builtin->getName());
  return calls;
}

void BuiltinOverloads::offer(clang::IdentifierInfo& name, clang::SourceLocation call) {
  clang::Sema& sema = clang_.getSema();
  const llvm::SmallVector<FunctionDecl*> own = functions_named(name, sema);
  const bool is_atomic = is_old_atomic(name.getName());
  const bool may_be_wide = is_atomic && name.getName().starts_with("atomic_") && llvm::none_of(own, updates_64_bits);
  const bool is_of_double = unresolved_.of_double.contains(call);
  const bool differs_from_clang = may_be_wide || is_of_double || (is_atomic && has_generic_atomics_);
  if ((own.empty() && !(differs_from_clang && sema.IdResolver.decls(&name).empty())) || unresolved_.own.contains(call))
    return;
  llvm::SmallVector<FunctionDecl*> builtins = forms_of(name, call);
  if (builtins.empty()) return;
  if (may_be_wide) add_wide_atomics(name, call, builtins);
  if (is_of_double) llvm::erase_if(builtins, takes_narrow_real);

  // A function replaces the built-in whose parameters it has. A kernel is only named after it, and never calls itself.
  for (FunctionDecl* builtin : builtins) {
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
  if (!own.empty() && llvm::none_of(own, is_overloadable)) plain_calls_.insert(call);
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
