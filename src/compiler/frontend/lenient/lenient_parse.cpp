#include "compiler/frontend/lenient/lenient_parse.h"

#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Scope.h>
#include <clang/Sema/Sema.h>

#include "compiler/frontend/table_limit.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

namespace tok = clang::tok;
using clang::LangAS, clang::QualType;
using enum Allowance;

constexpr std::string_view kConstSampler = "__const_sampler_t";

/// The allowances that Clang has a switch for.
constexpr std::pair<Allowance, std::string_view> kExtensions[] = {
    {storage_classes, "cl_clang_storage_class_specifiers"},
    {bit_fields, "__cl_clang_bitfields"},
    {half_arithmetic, "cl_khr_fp16"}};

/// Clang declares a built-in if certain macros are defined, and for that it asks only a flag of their names. The
/// program's own tests need a definition too, so it does not see a macro that has only the flag.
struct Macros {
  std::string text;  ///< follows the base header
  std::vector<std::string> for_builtins;
};

Macros macros_for(const Allowances& allowed, const abi::Target& target, int version) {
  Macros macros{"#undef __SIZEOF_INT128__\n"};
  if (allowed.has(newer_language)) {
    macros.text += cat("#undef __OPENCL_C_VERSION__\n#define __OPENCL_C_VERSION__ ", version, '\n');
    for (const std::string& feature : target.features) {
      if (!feature.starts_with("__opencl_c_") || feature.starts_with("__opencl_c_int")) continue;  // every version's
      macros.text += cat("#undef ", feature, '\n');
      macros.for_builtins.push_back(feature);
    }
  }
  if (allowed.widens_pointers()) {
    macros.text += "#undef __opencl_c_named_address_space_builtins\n";
    macros.for_builtins.emplace_back("__opencl_c_generic_address_space");
  }
  if (allowed.has(amd_media))
    macros.for_builtins.insert(macros.for_builtins.end(), {"cl_amd_media_ops", "cl_amd_media_ops2"});
  for (const auto& [allowance, extension] : kExtensions)
    if (allowed.has(allowance)) macros.text += cat("#pragma OPENCL EXTENSION ", extension, " : enable\n");
  if (allowed.has(const_samplers)) macros.text += cat("typedef const sampler_t ", kConstSampler, ";\n");
  return macros;
}

/// While this lives, a variable is declared as if in OpenCL C 3.0 and, if in a function, at the top of a kernel.
class FreeDeclaration {
 public:
  explicit FreeDeclaration(clang::CompilerInstance& clang)
      : clang_(clang), version_(clang.getLangOpts().OpenCLVersion) {
    clang::Sema& sema = clang.getSema();
    if (version_ < 200 && !clang.getLangOpts().CPlusPlus) clang.getLangOpts().OpenCLVersion = 300;
    clang::FunctionDecl* function = sema.getCurFunctionDecl();
    if (!function) return;
    scope_ = sema.getCurScope();
    flags_ = scope_->getFlags();
    if (!scope_->isFunctionScope()) scope_->setFlags(flags_ | clang::Scope::FnScope);
    if (function->hasAttr<clang::DeviceKernelAttr>()) return;
    helper_ = function;
    helper_->addAttr(clang::DeviceKernelAttr::CreateImplicit(sema.Context));
  }
  FreeDeclaration(const FreeDeclaration&) = delete;
  FreeDeclaration& operator=(const FreeDeclaration&) = delete;
  ~FreeDeclaration() = default;

  /// False once the parser is past the declarator, and everything is as before.
  bool goes_on(const clang::Token& token) {
    if (has_ended_) {
      clang_.getLangOpts().OpenCLVersion = version_;
      if (helper_) helper_->dropAttr<clang::DeviceKernelAttr>();
      if (scope_ == clang_.getSema().getCurScope() && scope_->getFlags() != flags_) scope_->setFlags(flags_);
      return false;
    }
    depth_ += int{token.isOneOf(tok::l_paren, tok::l_square)} - int{token.isOneOf(tok::r_paren, tok::r_square)};
    has_ended_ = token.is(tok::semi) || (depth_ <= 0 && token.isOneOf(tok::equal, tok::comma, tok::l_brace));
    return true;
  }

 private:
  clang::CompilerInstance& clang_;
  unsigned version_, flags_ = 0;
  clang::Scope* scope_ = nullptr;
  clang::FunctionDecl* helper_ = nullptr;
  int depth_ = 0;
  bool has_ended_ = false;
};

/// Clang makes an array parameter private even where a pointer would be generic.
void make_array_generic(clang::ParmVarDecl& parameter) {
  const QualType written = parameter.getOriginalType();
  if (!written->isArrayType() || written.hasAddressSpace()) return;
  const clang::ASTContext& context = parameter.getASTContext();
  const QualType array(context.getAsArrayType(context.getAddrSpaceQualType(written, LangAS::opencl_generic)), 0);
  parameter.setType(context.getAddrSpaceQualType(context.getDecayedType(array), LangAS::opencl_private));
}

void make_table_constant(clang::VarDecl& table) {
  const clang::ASTContext& context = table.getASTContext();
  const QualType written = table.getTypeSourceInfo()->getType();
  if (!table.hasGlobalStorage() || written.hasAddressSpace() || !written.isConstant(context)) return;
  // Without `const`, which pointers to constant memory seldom have.
  table.setType(context.getAddrSpaceQualType(context.getUnqualifiedArrayType(written), LangAS::opencl_constant));
}

class LenientParse {
 public:
  LenientParse(clang::CompilerInstance& clang, const Allowances& allowed, const Macros& macros)
      : clang_(clang), allowed_(allowed), see_table_(table_watcher(clang, make_table_constant)) {
    clang::Preprocessor& preprocessor = clang.getPreprocessor();
    preprocessor.setPredefines(preprocessor.getPredefines() + macros.text);
    for (const std::string& name : macros.for_builtins) builtin_macros_.push_back(preprocessor.getIdentifierInfo(name));
  }

  void see(clang::Token& token) {
    if (token.isAnnotation()) return;
    if (!std::exchange(has_started_, true)) switch_on_features();
    if (token.is(tok::l_paren))
      for (clang::IdentifierInfo* macro : builtin_macros_) macro->setHasMacroDefinition(true);
    if (declaration_ && !declaration_->goes_on(token)) declaration_.reset();
    if (std::exchange(follows_parenthesis_, token.is(tok::r_paren))) retype_parameters();
    depth_ += int{token.isOneOf(tok::l_paren, tok::l_brace)} - int{token.isOneOf(tok::r_paren, tok::r_brace)};
    if (const clang::IdentifierInfo* name = token.getIdentifierInfo()) see_word(token, name->getName());
    if (allowed_.has(constant_tables)) see_table_(token);
  }

 private:
  /// Only now, so that the program has no macro and no keyword for them.
  void switch_on_features() {
    clang::LangOptions& language = clang_.getLangOpts();
    clang::OpenCLOptions& options = clang_.getSema().getOpenCLOptions();
    for (const auto& [allowance, extension] : kExtensions)
      if (allowed_.has(allowance)) options.support(extension);
    if (language.getOpenCLCompatibleVersion() < 200)  // these count only in a FreeDeclaration
      for (const char* feature : {"__opencl_c_program_scope_global_variables", "__opencl_c_fp64"})
        options.support(feature);
    if (allowed_.has(generic_pointers)) language.OpenCLGenericAddressSpace = true;
    if (allowed_.has(float_literals)) language.SinglePrecisionConstants = true;
  }

  void see_word(clang::Token& token, llvm::StringRef word) {
    if (allowed_.has(keyword_as_name, word)) token.setKind(tok::identifier);
    if (allowed_.has(gnu_keyword, word)) token.setKind(word == "asm" ? tok::kw_asm : tok::kw_typeof);
    if (allowed_.has(const_samplers) && depth_ == 0 && word == "sampler_t" && is_in_program(token))
      token.setIdentifierInfo(clang_.getPreprocessor().getIdentifierInfo(kConstSampler));
    if (!declaration_ && allowed_.has(variable, word) && is_allowed(variable, token.getLocation()))
      declaration_.emplace(clang_);
  }

  /// A function gets its type only after the parser has asked for the token that follows its parameters.
  void retype_parameters() {
    const clang::Scope* scope = clang_.getSema().getCurScope();
    if (!scope->isFunctionPrototypeScope()) return;
    for (clang::Decl* declaration : scope->decls()) {
      auto* parameter = llvm::dyn_cast<clang::ParmVarDecl>(declaration);
      if (!parameter) continue;
      if (allowed_.widens_pointers()) make_array_generic(*parameter);
      if (allowed_.has(size_parameter) && is_allowed(size_parameter, parameter->getLocation()))
        parameter->setType(parameter->getType().getCanonicalType());
    }
  }

  [[nodiscard]] bool is_allowed(Allowance allowance, clang::SourceLocation where) const {
    return allowed_.has(allowance, place_of(where, clang_.getSourceManager()));
  }
  [[nodiscard]] bool is_in_program(const clang::Token& token) const {
    const clang::SourceManager& sources = clang_.getSourceManager();
    return sources.getFileID(token.getLocation()) != clang_.getPreprocessor().getPredefinesFileID();
  }

  clang::CompilerInstance& clang_;
  const Allowances& allowed_;
  std::function<void(const clang::Token&)> see_table_;
  std::vector<clang::IdentifierInfo*> builtin_macros_;
  std::optional<FreeDeclaration> declaration_;
  int depth_ = 0;
  bool has_started_ = false, follows_parenthesis_ = false;
};

}  // namespace

std::function<void(clang::Token&)> parse_leniently(clang::CompilerInstance& clang, const Allowances& allowed,
                                                   const abi::Target& target, int version) {
  return [parse = std::make_shared<LenientParse>(clang, allowed, macros_for(allowed, target, version))](
             clang::Token& token) { parse->see(token); };
}

}  // namespace claro::compiler
