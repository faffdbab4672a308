#include "compiler/spirv/argument_info.h"

#include "compiler/spirv/operation.h"

namespace claro::compiler::spirv {
namespace {

using Attribute = spv::FunctionParameterAttribute;
using Parameter = FunctionDefinition::Parameter;
using Texts = std::vector<std::string>;

std::string plain_type_name(const Translation& translation, Id id, Sign sign) {
  Type* type = translation.definitions.type(id).type;
  if (const auto* handle = llvm::dyn_cast<llvm::TargetExtType>(type)) return source_name_of(*handle);
  if (type->isIntOrIntVectorTy(1)) return "bool";
  const unsigned bits = type->getScalarSizeInBits();
  if (bits >= 8 && llvm::isPowerOf2_32(bits)) return number_type_name(*type, sign);
  if (!type->isStructTy()) return "void";
  // LLVM's names are like "struct.Ball" and "class.sycl::range".
  const auto [keyword, name] = translation.annotations.name(id).split('.');
  if (keyword.empty()) return "struct";
  return name.empty() ? cat("struct ", keyword) : cat(keyword, ' ', name.split('.').first);
}

std::string type_name(const Translation& translation, const Parameter& parameter) {
  const Annotations& annotations = translation.annotations;
  const Id pointee = translation.definitions.type(parameter.type).pointee;
  if (pointee == 0)
    return plain_type_name(translation, parameter.type,
                           annotations.has(parameter.id, Attribute::Zext) ? Sign::none : Sign::with);
  return plain_type_name(translation, pointee, Sign::with) +
         (annotations.has(parameter.id, Attribute::ByVal) ? "" : "*");
}

std::string qualifiers(const Translation& translation, const Parameter& parameter) {
  const Annotations& annotations = translation.annotations;
  const Type* type = translation.definitions.type(parameter.type).type;
  if (!type->isPointerTy() || annotations.has(parameter.id, Attribute::ByVal)) return "";
  const bool is_const = annotations.has(parameter.id, Attribute::NoWrite) ||
                        type == translation.pointer_type(abi::AddressSpace::constant);
  const bool is_restrict =
      annotations.has(parameter.id, Attribute::NoAlias) || annotations.has(parameter.id, spv::Decoration::Restrict);
  return cat(is_const ? "const " : "", is_restrict ? "restrict " : "",
             annotations.has(parameter.id, spv::Decoration::Volatile) ? "volatile" : "");
}

std::string access(const Translation& translation, const Parameter& parameter) {
  constexpr const char* kNames[] = {"read_only", "write_only", "read_write"};
  const Type& type = *translation.definitions.type(parameter.type).type;
  if (!is_handle(type, Handle::image) && !is_handle(type, Handle::pipe)) return "none";
  return kNames[static_cast<size_t>(access_of(type))];
}

std::string name(const Translation& translation, const Parameter& parameter) {
  return translation.annotations.name(parameter.id).str();
}

/// Each entry ends in a comma, and a template's own commas are within its brackets.
Texts split_note(llvm::StringRef note) {
  Texts entries(1);
  for (int depth = 0; const char character : note) {
    depth += character == '<' ? 1 : character == '>' ? -1 : 0;
    if (character == ',' && depth == 0)
      entries.emplace_back();
    else
      entries.back() += character;
  }
  entries.pop_back();
  return entries;
}

}  // namespace

void describe_arguments(const Translation& translation, const FunctionDefinition& code, llvm::Function& kernel) {
  constexpr size_t kLongestText = 1024;
  llvm::LLVMContext& context = kernel.getContext();
  const auto list = [&](llvm::StringRef kind, const auto& describe) {
    const Texts noted = split_note(translation.annotations.kernel_note(cat(kind, '.', kernel.getName())).value_or(""));
    llvm::SmallVector<llvm::Metadata*> texts;
    for (const auto& [index, parameter] : llvm::enumerate(code.parameters)) {
      const std::string text = noted.size() == code.parameters.size() ? noted[index] : describe(translation, parameter);
      texts.push_back(llvm::MDString::get(context, llvm::StringRef(text).take_front(kLongestText)));
    }
    kernel.setMetadata(kind, llvm::MDNode::get(context, texts));
  };
  list("kernel_arg_name", name);
  list("kernel_arg_type", type_name);
  list("kernel_arg_type_qual", qualifiers);
  list("kernel_arg_access_qual", access);
}

}  // namespace claro::compiler::spirv
