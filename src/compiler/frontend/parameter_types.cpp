#include "compiler/frontend/parameter_types.h"

#include <clang/AST/ASTContext.h>
#include <clang/Lex/Preprocessor.h>

#include <map>

#include "compiler/common/scalar_names.h"
#include "compiler/frontend/shared_headers.h"
#include "support/text.h"

namespace claro::compiler {
namespace {

using clang::LangAS, clang::QualType;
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
    // Hosts have no common name for the 128 bits of a `long long`.
    if (type->isRealType() && context_.getTypeSize(type) == 128) {
      result.lanes *= 2;
      type = context_.UnsignedLongTy;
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
    if (!type->isPointerOrReferenceType()) return type;
    const QualType target = type->getPointeeType();
    layers.push_back({.points_to_const = target.isConstant(context_)});
    return read_layers(target, layers);
  }

  [[nodiscard]] std::string scalar_name(QualType type) const {
    if (type->isBooleanType()) return "bool";
    if (!type->isIntegerType() && !type->isRealFloatingType()) return "void";
    const uint64_t bits = context_.getTypeSize(type);
    return type->isRealFloatingType() ? real_name(bits)
                                      : integer_name(bits, !type->isUnsignedIntegerOrEnumerationType());
  }

  [[nodiscard]] std::string name_in_own_file(const clang::RecordDecl& record, const clang::NamedDecl* alias) const {
    const clang::SourceManager& sources = context_.getSourceManager();
    if (alias == nullptr || sources.isInMainFile(alias->getLocation())) alias = record.getTypedefNameForAnonDecl();
    if (alias != nullptr) return alias->getNameAsString();
    return record.getName().empty() ? "" : cat(record.getKindName().str(), ' ', record.getNameAsString());
  }

  abi::Field read_member(const clang::FieldDecl& field) {
    const uint64_t bit = context_.getFieldOffset(&field);
    if (!field.isBitField()) return {field.getName().str(), read(field.getType()), bit / CHAR_BIT};
    const uint64_t type_bits = std::min<uint64_t>(context_.getTypeSize(field.getType()), 64);
    const abi::DataType type{
        .scalar = scalar_name(field.getType()), .bytes = type_bits / CHAR_BIT, .alignment = type_bits / CHAR_BIT};
    return {field.getName().str(), type, bit / CHAR_BIT, abi::BitField{bit % CHAR_BIT, field.getBitWidthValue()}};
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
        if (!field->isUnnamedBitField()) described.members.push_back(read_member(*field));
    }
    records_[entry->second] = std::move(described);
    return entry->second;
  }

  const clang::ASTContext& context_;
  clang::Preprocessor& preprocessor_;
  std::vector<abi::RecordType>& records_;
  std::map<const clang::TagDecl*, uint32_t> indices_;
};

abi::ParameterKind kind_of(QualType type) {
  using enum abi::ParameterKind;
  if (type->isPointerOrReferenceType())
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

}  // namespace

void describe_parameters(std::span<const clang::FunctionDecl* const> kernels, clang::Preprocessor& preprocessor,
                         abi::Interface& interface) {
  if (kernels.empty()) return;
  TypeReader types(kernels.front()->getASTContext(), preprocessor, interface.records);
  for (const auto [kernel, signature] : llvm::zip_equal(kernels, interface.kernels))
    for (const clang::ParmVarDecl* parameter : kernel->parameters())
      signature.parameters.push_back(describe(*parameter, types));
}

}  // namespace claro::compiler
