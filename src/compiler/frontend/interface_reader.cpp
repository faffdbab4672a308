#include "compiler/frontend/interface_reader.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/Expr.h>
#include <clang/Lex/Preprocessor.h>

#include <map>
#include <set>

#include "abi/interface.h"
#include "compiler/frontend/optional_builtins.h"
#include "compiler/frontend/shared_headers.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using clang::LangAS, clang::QualType, clang::SourceLocation;
using llvm::dyn_cast;

/// Describes types, and gathers the structs and unions that they lead to.
class TypeReader {
 public:
  TypeReader(const clang::ASTContext& context, clang::Preprocessor& preprocessor, std::vector<abi::RecordType>& records)
      : context_(context), preprocessor_(preprocessor), records_(records) {}

  abi::DataType read(QualType type) {
    abi::DataType result;
    if (!type->isIncompleteType()) {
      const clang::TypeInfoChars size = context_.getTypeInfoInChars(type.getCanonicalType());
      result.bytes = size.Width.getQuantity();
      result.alignment = size.Align.getQuantity();
    }
    type = read_layers(type, result.layers).getAtomicUnqualifiedType();
    if (const clang::RecordDecl* record = type->getAsRecordDecl()) {
      const auto* alias = type->getAs<clang::TypedefType>();
      result.record = index_of(*record, alias != nullptr ? alias->getDecl() : record->getTypedefNameForAnonDecl());
      return result;
    }
    if (const auto* vector = type->getAs<clang::VectorType>()) {
      result.lanes = vector->getNumElements();
      type = vector->getElementType();
    }
    result.scalar = scalar_name(type);
    return result;
  }

 private:
  QualType read_layers(QualType type, std::vector<abi::TypeLayer>& layers) const {
    if (const clang::ArrayType* array = context_.getAsArrayType(type)) {
      const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
      layers.push_back({.extent = sized != nullptr ? sized->getZExtSize() : 0});
      return read_layers(array->getElementType(), layers);
    }
    if (!type->isPointerType()) return type;
    const QualType target = type->getPointeeType();
    layers.push_back({.points_to_const = target.isConstant(context_)});
    return read_layers(target, layers);
  }

  [[nodiscard]] std::string scalar_name(QualType type) const {
    if (type->isBooleanType()) return "bool";
    if (!type->isIntegerType() && !type->isRealFloatingType()) return "void";
    const uint64_t bits = context_.getTypeSize(type);
    if (type->isRealFloatingType()) return bits == 16 ? "half" : bits == 32 ? "float" : "double";
    const char* name = bits == 8 ? "char" : bits == 16 ? "short" : bits == 32 ? "int" : "long";
    return cat(type->isUnsignedIntegerOrEnumerationType() ? "u" : "", name);
  }

  [[nodiscard]] std::string name_in_own_file(const clang::RecordDecl& record, const clang::NamedDecl* alias) const {
    const clang::SourceManager& sources = context_.getSourceManager();
    if (alias == nullptr || sources.isInMainFile(alias->getLocation())) alias = record.getTypedefNameForAnonDecl();
    if (alias != nullptr) return alias->getNameAsString();
    return record.getName().empty() ? "" : cat(record.getKindName().str(), ' ', record.getNameAsString());
  }

  uint32_t index_of(const clang::RecordDecl& record, const clang::NamedDecl* alias) {
    const auto [entry, is_new] = indices_.try_emplace(record.getCanonicalDecl(), records_.size());
    if (!is_new) return entry->second;
    records_.emplace_back();  // members may point back to it
    abi::RecordType described{.name = (alias != nullptr ? alias : &record)->getName().str(),
                              .is_union = record.isUnion(),
                              .is_anonymous_member = record.isAnonymousStructOrUnion()};
    if (const clang::RecordDecl* definition = record.getDefinition()) {
      const clang::TypeInfoChars size = context_.getTypeInfoInChars(context_.getCanonicalTagType(definition));
      described.is_defined = true;
      described.name_in_header = name_in_own_file(*definition, alias);
      if (!described.name_in_header.empty()) described.header = describe_header_of(*definition, preprocessor_);
      described.bytes = size.Width.getQuantity();
      described.alignment = size.Align.getQuantity();
      for (const clang::FieldDecl* field : definition->fields())
        described.members.push_back(
            {field->getName().str(), read(field->getType()), context_.getFieldOffset(field) / CHAR_BIT});
    }
    records_[entry->second] = std::move(described);
    return entry->second;
  }

  const clang::ASTContext& context_;
  clang::Preprocessor& preprocessor_;
  std::vector<abi::RecordType>& records_;
  std::map<const clang::TagDecl*, uint32_t> indices_;
};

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

/// Finds the optional features and the memory that one kernel relies on.
class UseFinder {
 public:
  explicit UseFinder(const clang::SourceManager& sources) : sources_(sources) {}

  void find(const clang::FunctionDecl& kernel, abi::KernelSignature& signature) && {
    visit_function(kernel);
    signature.uses = std::move(uses_);
    signature.follows_pointers = follows_pointers_;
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
  bool follows_pointers_ = false;
};

/// Puts each included file in place of its directive, and leaves the rest of the text for another compiler to judge.
class IncludeSplicer : public clang::PPCallbacks {
 public:
  explicit IncludeSplicer(const clang::SourceManager& sources) : sources_(sources) {}

  void InclusionDirective(SourceLocation hash, const clang::Token&, llvm::StringRef, bool, clang::CharSourceRange name,
                          clang::OptionalFileEntryRef, llvm::StringRef, llvm::StringRef, const clang::Module*, bool,
                          clang::SrcMgr::CharacteristicKind) override {
    latest_ = &directives_[sources_.getFileID(hash)].emplace_back(hash, sources_.getExpansionLoc(name.getBegin()));
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason, clang::SrcMgr::CharacteristicKind,
                        clang::FileID, SourceLocation) override {
    if (latest_ != nullptr && reason == LexedFileChangeReason::EnterFile) latest_->entered = file;
    latest_ = nullptr;
  }

  [[nodiscard]] std::string text_of(clang::FileID file) const {
    const llvm::StringRef text = sources_.getBufferData(file);
    std::string result = line_marker(sources_.getLocForStartOfFile(file));
    size_t copied = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
    if (const auto found = directives_.find(file); found != directives_.end()) {
      for (const Directive& directive : found->second) {
        result += text.slice(copied, sources_.getFileOffset(directive.hash));
        // A comment that starts on the directive's line may go on, so the rest of the line stays.
        copied = end_of_name(text, sources_.getFileOffset(directive.name));
        if (directive.entered.isValid()) result += cat('\n', text_of(directive.entered));
        result += cat("\n\n", line_marker(directive.name));
      }
    }
    return result += text.substr(copied);
  }

 private:
  static constexpr llvm::StringLiteral kByteOrderMark = "\xef\xbb\xbf";

  struct Directive {
    SourceLocation hash, name;
    clang::FileID entered;  ///< invalid if a guard kept the file out
  };

  static size_t end_of_name(llvm::StringRef text, size_t start) {
    if (text[start] == '"' || text[start] == '<') return text.find(text[start] == '<' ? '>' : '"', start + 1) + 1;
    return std::min(text.find('\n', start), text.size());
  }

  [[nodiscard]] std::string line_marker(SourceLocation where) const {
    const clang::PresumedLoc place = sources_.getPresumedLoc(where);
    std::string marker = cat("#line ", place.getLine(), " \"");
    llvm::raw_string_ostream(marker).write_escaped(place.getFilename()) << "\"\n";
    return marker;
  }

  const clang::SourceManager& sources_;
  std::map<clang::FileID, std::vector<Directive>> directives_;
  Directive* latest_ = nullptr;
};

abi::ParameterKind kind_of(QualType type) {
  using enum abi::ParameterKind;
  if (type->isPointerType())
    return type->getPointeeType().getAddressSpace() == LangAS::opencl_local ? local_pointer : pointer;
  if (type->isPipeType()) return pipe;
  if (type->isQueueT()) return queue;
  if (type->isImageType()) return image;
  if (type->isSamplerT()) return sampler;
  return type->isOpenCLSpecificType() ? other : value;
}

abi::Parameter describe(const clang::ParmVarDecl& parameter, TypeReader& types) {
  const clang::ASTContext& context = parameter.getASTContext();
  const QualType type = parameter.getType().getUnqualifiedType();
  abi::Parameter result{.name = parameter.getName().str(), .kind = kind_of(type)};
  llvm::raw_string_ostream declaration(result.declaration);
  type.print(declaration, context.getPrintingPolicy(), result.name);
  result.type = types.read(result.kind == abi::ParameterKind::local_pointer ? type->getPointeeType() : type);
  return result;
}

class InterfaceReader : public clang::ASTConsumer {
 public:
  InterfaceReader(clang::Preprocessor& preprocessor, const IncludeSplicer& includes, Bytes& result)
      : preprocessor_(preprocessor), includes_(includes), result_(result) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (context.getDiagnostics().hasErrorOccurred()) return;
    const clang::SourceManager& sources = context.getSourceManager();
    abi::Interface interface{.whole_source = includes_.text_of(sources.getMainFileID())};
    TypeReader types(context, preprocessor_, interface.records);
    for (const clang::Decl* declaration : context.getTranslationUnitDecl()->decls()) {
      const auto* kernel = dyn_cast<clang::FunctionDecl>(declaration);
      if (kernel == nullptr || !kernel->hasAttr<clang::DeviceKernelAttr>() || !kernel->doesThisDeclarationHaveABody())
        continue;
      abi::KernelSignature signature{.name = kernel->getNameAsString(),
                                     .place = sources.getExpansionLoc(kernel->getLocation()).printToString(sources)};
      UseFinder(sources).find(*kernel, signature);
      for (const clang::ParmVarDecl* parameter : kernel->parameters())
        signature.parameters.push_back(describe(*parameter, types));
      interface.kernels.push_back(std::move(signature));
    }
    result_ = encode(interface);
  }

 private:
  clang::Preprocessor& preprocessor_;
  const IncludeSplicer& includes_;
  Bytes& result_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_interface_reader(clang::Preprocessor& preprocessor, Bytes& result) {
  auto includes = std::make_unique<IncludeSplicer>(preprocessor.getSourceManager());
  auto reader = std::make_unique<InterfaceReader>(preprocessor, *includes, result);
  preprocessor.addPPCallbacks(std::move(includes));
  return reader;
}

}  // namespace claro::compiler
