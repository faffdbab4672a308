#include "compiler/frontend/feature_uses.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

#include <set>

#include "compiler/frontend/optional_builtins.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using clang::LangAS, clang::QualType, clang::SourceLocation;
using llvm::dyn_cast;

/// Whether `statement` itself, apart from its operands, may take a pointer out of memory or make one of an integer.
bool may_make_pointer(const clang::Stmt& statement) {
  if (llvm::isa<clang::AsmStmt>(statement)) return true;
  const auto* expression = dyn_cast<clang::Expr>(&statement);
  if (expression == nullptr || !expression->getType()->isPointerType()) return false;
  if (const auto* cast = dyn_cast<clang::CastExpr>(expression))
    return cast->getCastKind() == clang::CK_IntegralToPointer;
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(expression)) {
    const auto* variable = dyn_cast<clang::VarDecl>(reference->getDecl());
    return variable == nullptr || variable->hasGlobalStorage();
  }
  // Anything may be stored in a pointer whose address is taken.
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(expression))
    return unary->getOpcode() == clang::UO_Deref ||
           (unary->getOpcode() == clang::UO_AddrOf && unary->getSubExpr()->getType()->isPointerType());
  return llvm::isa<clang::MemberExpr, clang::ArraySubscriptExpr, clang::AsTypeExpr, clang::AtomicExpr>(expression);
}

/// Of the type, or of its components; 0 unless they are floating point.
uint32_t real_bits_of(QualType type) {
  if (const auto* vector = type->getAs<clang::VectorType>()) type = vector->getElementType();
  return !type->isRealFloatingType() ? 0 : type->isDoubleType() ? 64 : type->isFloat32Type() ? 32 : 16;
}

class UseFinder {
 public:
  explicit UseFinder(const clang::SourceManager& sources) : sources_(sources) {}

  void find(const clang::FunctionDecl& kernel, abi::KernelSignature& signature) && {
    visit_function(kernel);
    signature.uses = std::move(uses_);
    for (const auto& [name, real_bits] : operations_) signature.operations.push_back({name, real_bits});
    // C++ has references, and calls that the source does not spell out.
    signature.follows_pointers = follows_pointers_ || kernel.getASTContext().getLangOpts().CPlusPlus;
  }

 private:
  void add(std::string_view feature, std::string_view what, SourceLocation where) {
    where = sources_.getExpansionLoc(where);
    const clang::PresumedLoc place = sources_.getPresumedLoc(where);
    if (place.isInvalid() || !lines_.emplace(feature, place.getFilename(), place.getLine()).second) return;
    const char* line = sources_.getCharacterData(where) - (place.getColumn() - 1);
    uses_.push_back({std::string(feature), std::string(what), place.getFilename(), place.getLine(), place.getColumn(),
                     std::string(line, std::strcspn(line, "\r\n"))});
  }

  void visit_type(QualType type, SourceLocation where) {
    const clang::Type* element = type->getPointeeOrArrayElementType();
    if (const auto* vector = element->getAs<clang::VectorType>()) element = vector->getElementType().getTypePtr();
    if (element->isSpecificBuiltinType(clang::BuiltinType::Double)) add("cl_khr_fp64", "double precision", where);
    if (element->isPipeType()) add("__opencl_c_pipes", "a pipe", where);
    if (element->isImageType()) add("__opencl_c_images", "an image", where);
    if (element->isSamplerT()) add("__opencl_c_images", "a sampler", where);
    if (element->isOCLImage3dWOType() || element->isOCLImage3dRWType())
      add("__opencl_c_3d_image_writes", "a 3-D image that is written", where);
    if (element->isOCLImage1dRWType() || element->isOCLImage1dArrayRWType() || element->isOCLImage1dBufferRWType() ||
        element->isOCLImage2dRWType() || element->isOCLImage2dArrayRWType() || element->isOCLImage2dDepthRWType() ||
        element->isOCLImage2dArrayDepthRWType() || element->isOCLImage3dRWType())
      add("__opencl_c_read_write_images", "a read_write image", where);
    if (element->isQueueT()) add("__opencl_c_device_enqueue", "a device queue", where);
  }

  void visit_function(const clang::FunctionDecl& function) {
    if (!visited_.insert(&function).second) return;
    for (const clang::ParmVarDecl* parameter : function.parameters())
      visit_type(parameter->getType(), parameter->getLocation());
    visit(function.getBody());
  }

  void visit_reference(const clang::ValueDecl& declaration, SourceLocation where) {
    const std::string name = declaration.getNameAsString();
    const auto* function = dyn_cast<clang::FunctionDecl>(&declaration);
    if (function != nullptr && function->hasBody(function)) return visit_function(*function);
    if (const auto* variable = dyn_cast<clang::VarDecl>(&declaration)) {
      if (!variable->hasGlobalStorage()) return;
      if (variable->getType().getAddressSpace() == LangAS::opencl_global)
        add("__opencl_c_program_scope_global_variables", cat("the variable '", name, '\''), where);
      if (visited_.insert(variable).second) visit(variable->getAnyInitializer());
    } else if (function != nullptr || sources_.isInSystemHeader(declaration.getLocation())) {
      for (const std::string_view feature : features_of_builtin(name)) add(feature, cat('\'', name, '\''), where);
    }
  }

  void visit_builtin_call(const clang::CallExpr& call, const clang::FunctionDecl& builtin) {
    const std::string name = builtin.getNameAsString();
    if (name.starts_with("atom_") && builtin.getASTContext().getTypeSize(call.getType()) == 64)
      add("cl_khr_int64_base_atomics", cat('\'', name, "' on 64 bits"), call.getBeginLoc());
    operations_.emplace(name, real_bits_of(call.getType()));
    visit(call.getCallee());
    // Where there are no generic pointers, a built-in has an overload for each address space.
    for (const clang::Expr* argument : call.arguments()) {
      visit_type(argument->getType(), argument->getExprLoc());
      visit(argument->IgnoreImpCasts());
    }
  }

  /// Without generic pointers, a pointer that names no address space is private.
  static bool needs_generic_pointers(const clang::CastExpr& cast) {
    const QualType from = cast.getSubExpr()->getType()->getPointeeType(), to = cast.getType()->getPointeeType();
    return !from.isNull() && !to.isNull() && to.getAddressSpace() == LangAS::opencl_generic &&
           (from.getAddressSpace() == LangAS::opencl_global || from.getAddressSpace() == LangAS::opencl_local);
  }

  void visit(const clang::Stmt* statement) {
    if (statement == nullptr) return;
    follows_pointers_ |= may_make_pointer(*statement);
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(statement))
      if (const uint32_t bits = real_bits_of(binary->getType());
          bits != 0 && has_word("* *= / /=", binary->getOpcodeStr()))
        operations_.emplace(binary->getOpcodeStr().take_front(), bits);
    const auto* call = dyn_cast<clang::CallExpr>(statement);
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee != nullptr && !callee->hasBody()) {
      visit_builtin_call(*call, *callee);
    } else if (const auto* reference = dyn_cast<clang::DeclRefExpr>(statement)) {
      visit_reference(*reference->getDecl(), reference->getLocation());
    } else if (const auto* block = dyn_cast<clang::BlockExpr>(statement)) {
      add("__opencl_c_device_enqueue", "a block", block->getCaretLocation());
      visit(block->getBody());
    } else {
      if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(statement))
        callee = construction->getConstructor();
      if (callee != nullptr && callee->hasBody(callee)) visit_function(*callee);
      for (const clang::Stmt* child : statement->children()) visit(child);
    }
    if (const auto* cast = dyn_cast<clang::CastExpr>(statement); cast != nullptr && needs_generic_pointers(*cast))
      add("__opencl_c_generic_address_space", "a generic pointer", cast->getExprLoc());
    if (const auto* expression = dyn_cast<clang::Expr>(statement))
      visit_type(expression->getType(), expression->getExprLoc());
  }

  const clang::SourceManager& sources_;
  std::set<const clang::Decl*> visited_;
  std::set<std::tuple<std::string_view, std::string_view, unsigned>> lines_;
  std::vector<abi::FeatureUse> uses_;
  std::set<std::pair<std::string, uint32_t>> operations_;
  bool follows_pointers_ = false;
};

}  // namespace

void find_uses(const clang::FunctionDecl& kernel, abi::KernelSignature& signature) {
  UseFinder(kernel.getASTContext().getSourceManager()).find(kernel, signature);
}

}  // namespace claro::compiler
